/* SPDX-License-Identifier: BSD-2-Clause */
/* Parses the values of options, and explains the wrong ones. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/hex.h"
#include "pmclog.h"

#include "message.h"
#include "values.h"

struct suffix {
	const char *suffix;
	long double worth;
};

int
parse_flag(void *member, const struct option_row *row, char *text)
{
	(void)row, (void)text;
	*(bool *)member = true;
	return (EX_OK);
}

static int
fail_twice(const struct option_row *row)
{
	return (fail_usage("%s may be given only once",
	    option_spelling(row).text));
}

int
parse_text(void *member, const struct option_row *row, char *text)
{
	if (*(const char **)member != NULL)
		return (fail_twice(row));
	*(const char **)member = text;
	return (EX_OK);
}

int
parse_word(void *member, const struct option_row *row, char *text)
{
	struct words *words = member;
	const char *word = text;

	(void)row;
	return (ARRAY_ADD(words->all, words->count, &word) ? EX_OK :
							     fail_memory());
}

int
parse_place(void *member, const struct option_row *row, char *text)
{
	struct words *places = member;
	int status = text[0] == '\0' ? EX_OK : parse_word(member, row, text);

	if (text[0] == '\0' || status != EX_OK)
		return (status);
	memmove(places->all + 1, places->all,
	    (places->count - 1) * sizeof(*places->all));
	places->all[0] = text;
	return (EX_OK);
}

int
parse_path_pair(void *member, const struct option_row *row, char *text)
{
	const char *sign = strchr(text, '=');

	if (text[0] != '/' || sign == NULL || sign[1] == '\0')
		return (
		    fail_usage("%s takes FROM=TO, as in /jails/www=/, not '%s'",
			option_spelling(row).text, text));
	return (parse_word(member, row, text));
}

static char *
trimmed(char *text)
{
	size_t length = strlen(text);

	while (length > 0 && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return (text);
}

/* Line ends part items too, so that the output of pgrep is a list. */
static int
parse_each(void *member, const struct option_row *row, char *list,
    parse_function *take)
{
	int status = EX_OK;

	for (list = trimmed(list); list != NULL && status == EX_OK;) {
		char *item = trimmed(strsep(&list, ",\n"));

		if (item[0] == '\0')
			return (fail_usage("%s has an empty item in its list",
			    option_spelling(row).text));
		status = take(member, row, item);
	}
	return (status);
}

int
parse_words(void *member, const struct option_row *row, char *text)
{
	return (parse_each(member, row, text, parse_word));
}

/* Steps over a number within the row's bounds, or returns false. */
static bool
scan_number(char **text, const struct option_row *row, uint64_t *number)
{
	if (!isdigit((unsigned char)**text))
		return (false);
	*number = strtoull(*text, text, 10);
	return (*number >= row->least && *number <= row->most);
}

int
parse_number(void *member, const struct option_row *row, char *text)
{
	char *end = text;
	uint64_t number;

	if (!scan_number(&end, row, &number) || *end != '\0')
		return (fail_usage("%s takes a number from %u to %u, not '%s'",
		    option_spelling(row).text, row->least, row->most, text));
	*(unsigned *)member = number;
	return (EX_OK);
}

static int
parse_range(void *member, const struct option_row *row, char *text)
{
	struct range range = { 0 };
	char *end = text;
	bool ok = scan_number(&end, row, &range.first);

	range.last = range.first;
	if (ok && *end == '-') {
		end++;
		ok = scan_number(&end, row, &range.last);
	}
	if (!ok || *end != '\0' || range.last < range.first)
		return (fail_usage(
		    "%s takes numbers up to %u, as in 0-3,8, not '%s'",
		    option_spelling(row).text, row->most, text));
	return (ranges_add(member, range) ? EX_OK : fail_memory());
}

int
parse_ranges(void *member, const struct option_row *row, char *text)
{
	int status = parse_each(member, row, text, parse_range);

	ranges_finish(member);
	return (status);
}

/* The unit of an amount such as 1.5ms, or NULL. The last has no suffix. */
static const struct suffix *
scan_amount(const char *text, const struct suffix *unit, long double *amount)
{
	char *end;

	if (!isdigit((unsigned char)text[text[0] == '.']))
		return (NULL);
	*amount = strtold(text, &end);
	end += strspn(end, " ");
	while (unit->suffix[0] != '\0' && strcasecmp(end, unit->suffix) != 0)
		unit++;
	*amount *= unit->worth;
	if (strcasecmp(end, unit->suffix) != 0 || *amount >= 0x1p63L)
		return (NULL);
	return (unit);
}

static const struct suffix time_units[] = { { "t", 1 }, { "ticks", 1 },
	{ "ns", 1e-9L }, { "us", 1e-6L }, { "ms", 1e-3L }, { "s", 1 },
	{ "m", 60 }, { "min", 60 }, { "h", 3600 }, { "", 1 } };

int
parse_time(void *member, const struct option_row *row, char *text)
{
	struct offset_in_time *time = member;
	const struct suffix *unit;

	if (time->text != NULL)
		return (fail_twice(row));
	if ((unit = scan_amount(text, time_units, &time->amount)) == NULL)
		return (fail_usage(
		    "%s takes a time such as 1.5s, 200ms or 5000t, not '%s'",
		    option_spelling(row).text, text));
	time->text = text;
	time->unit = unit->suffix[0] == '\0' ? TIME_BARE :
	    unit->suffix[0] == 't'	     ? TIME_TICKS :
					       TIME_SECONDS;
	return (EX_OK);
}

int
parse_seconds(void *member, const struct option_row *row, char *text)
{
	long double seconds;
	const struct suffix *unit = scan_amount(text, time_units, &seconds);

	if (unit == NULL || unit->suffix[0] == 't' ||
	    (row->least > 0 && seconds <= 0))
		return (fail_usage(
		    "%s takes a time such as 2, 1.5s or 200ms, not '%s'",
		    option_spelling(row).text, text));
	*(double *)member = (double)seconds;
	return (EX_OK);
}

int
parse_size(void *member, const struct option_row *row, char *text)
{
	static const struct suffix units[] = { { "k", 0x1p10 },
		{ "kB", 0x1p10 }, { "KiB", 0x1p10 }, { "M", 0x1p20 },
		{ "MB", 0x1p20 }, { "MiB", 0x1p20 }, { "G", 0x1p30 },
		{ "GB", 0x1p30 }, { "GiB", 0x1p30 }, { "", 1 } };
	long double bytes;

	if (*(uint64_t *)member != 0)
		return (fail_twice(row));
	if (scan_amount(text, units, &bytes) == NULL || bytes < row->least ||
	    bytes > MIN(SIZE_MAX / 2, 0x1p36L))
		return (fail_usage(
		    "%s takes a size from %uK to 64G, such as 64M, not '%s'",
		    option_spelling(row).text, row->least >> 10, text));
	*(uint64_t *)member = (uint64_t)bytes;
	return (EX_OK);
}

int
parse_frequency(void *member, const struct option_row *row, char *text)
{
	static const struct suffix units[] = { { "k", 1e3 }, { "kHz", 1e3 },
		{ "M", 1e6 }, { "MHz", 1e6 }, { "G", 1e9 }, { "GHz", 1e9 },
		{ "Hz", 1 }, { "", 1 } };
	long double hertz;

	if (*(uint64_t *)member != 0)
		return (fail_twice(row));
	if (scan_amount(text, units, &hertz) == NULL || hertz < 1)
		return (fail_usage(
		    "%s takes a frequency such as 997, 4kHz or 1.5GHz, not '%s'",
		    option_spelling(row).text, text));
	*(uint64_t *)member = (uint64_t)(hertz + 0.5L);
	return (EX_OK);
}

static bool
scan_share(struct amount *amount, const char *text)
{
	static const struct suffix units[] = { { .suffix = "%", .worth = 1 },
		{ .suffix = "", .worth = 1 } };
	long double value = 0;
	const struct suffix *unit = scan_amount(text, units, &value);

	*amount = (struct amount){ .is_given = true,
		.has_percent_sign = unit == units,
		.value = (double)value };
	return (unit != NULL && (value <= 100 || unit != units));
}

int
parse_percent(void *member, const struct option_row *row, char *text)
{
	struct amount *amount = member;

	if (amount->is_given)
		return (fail_twice(row));
	if (!scan_share(amount, text) || amount->value > 100)
		return (fail_usage(
		    "%s takes a percentage from 0 to 100, as in 2.5, not '%s'",
		    option_spelling(row).text, text));
	return (EX_OK);
}

int
parse_width(void *member, const struct option_row *row, char *text)
{
	if (((struct amount *)member)->is_given)
		return (fail_twice(row));
	if (!scan_share(member, text))
		return (fail_usage(
		    "%s takes pixels or a percentage, as in 2 or 0.5%%, not '%s'",
		    option_spelling(row).text, text));
	return (EX_OK);
}

int
parse_event_name(void *member, const struct option_row *row, char *text)
{
	struct event_names *names = member;
	struct event_name given;
	const char *end = scan_hex_or_decimal(text, &given.number);

	if (end == NULL || end[0] != '=' || end[1] == '\0' ||
	    strlen(end + 1) > PMCLOG_NAME_MAX)
		return (fail_usage(
		    "%s takes NUMBER=NAME, as in 0x6a=cycles, with at most %d "
		    "bytes of name, not '%s'",
		    option_spelling(row).text, PMCLOG_NAME_MAX, text));
	given.name = end + 1;
	return (ARRAY_ADD(names->all, names->count, &given) ? EX_OK :
							      fail_memory());
}
