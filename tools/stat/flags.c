/* Parses those values. */
#include <string.h>

#include "tools/cli/message.h"

#include "flags.h"

#define SEPARATORS ", \t\n"

int
take_last_text(void *member, const struct option_row *row, char *text)
{
	(void)row;
	*(const char **)member = text;
	return (EX_OK);
}

int
take_last_words(void *member, const struct option_row *row, char *text)
{
	((struct words *)member)->count = 0;
	return (take_words(member, row, text));
}

/* Steps over a number in decimal or hex, or returns false. */
static bool
scan_id(const char **text, const struct option_row *row, uint64_t *id)
{
	uint32_t number;

	*text = scan_hex_or_decimal(*text, &number);
	*id = number;
	return (*text != NULL && number <= row->most);
}

static bool
scan_range(const char **text, const struct option_row *row, struct range *range)
{
	if (!scan_id(text, row, &range->first))
		return (false);
	range->last = range->first;
	if (**text != '-')
		return (true);
	++*text;
	return (scan_id(text, row, &range->last) &&
	    range->last >= range->first);
}

int
take_last_ids(void *member, const struct option_row *row, char *text)
{
	const char *at = text + strspn(text, SEPARATORS);
	struct ranges *ids = member;
	struct range range;

	ids->count = 0;
	do {
		if (!scan_range(&at, row, &range) ||
		    strchr(SEPARATORS, *at) == NULL)
			return (fail_usage(
			    "%s takes numbers up to %u, as in 0,1,2, not '%s'",
			    option_spelling(row).text, row->most, text));
		if (!ranges_add(ids, range))
			return (fail_memory());
		at += strspn(at, SEPARATORS);
	} while (*at != '\0');
	ranges_finish(ids);
	return (EX_OK);
}
