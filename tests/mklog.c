/*
 * mklog < STORY > LOG: writes the log that a story tells, for tests.
 *
 * A line is a record's type and KEY=VALUE words, named as in struct
 * pmclog_record. A number is a sum, such as 0x1000+main-1, whose names come
 * from earlier "let NAME=NUMBER" lines. "pcs" takes numbers with commas between
 * them. "text" takes the rest of the line, where \xNN is a byte. "count"
 * repeats the record, and "stride" then adds to its start, pmcid or leaf. Each
 * "payload" is a type and words, with commas. Each record comes "step" ticks
 * after the last, unless it has a "time". An "initialize" may set "abi",
 * "word_size" and "big_endian".
 */
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/array.h"

#include "pmclog.h"

#define VARIABLES_MAX 256

struct line {
	struct pmclog_record record;
	uint64_t abi, word_size, big_endian, count, step, stride;
	uint64_t pcs[PMCLOG_DEPTH_MAX];
	struct pmclog_payload payloads[PMCLOG_PAYLOADS_MAX];
	uint64_t words[PMCLOG_PAYLOADS_MAX][UINT8_MAX];
};

static const char *const types[] = { "", "closelog", "dropnotify", "initialize",
	"pcsample", "pmcallocate", "pmcattach", "pmcdetach", "proccsw",
	"procexec", "procexit", "procfork", "sysexit", "userdata", "map_in",
	"map_out", "callchain", "pmcallocatedyn", "thr_create", "thr_exit",
	"proc_create" };

/* clang-format off */
#define KEY(name, member) { #name, offsetof(struct line, member), \
	sizeof(((struct line *)NULL)->member) }
#define OWN(name)	KEY(name, name)
#define MEMBER(name)	KEY(name, record.name)
/* clang-format on */

static const struct {
	const char *name;
	size_t offset, size;
} keys[] = { OWN(abi), OWN(word_size), OWN(big_endian), OWN(count), OWN(step),
	OWN(stride), MEMBER(time), MEMBER(pid), MEMBER(tid), MEMBER(child),
	MEMBER(pmcid), MEMBER(flags), MEMBER(cpu), MEMBER(start), MEMBER(end),
	MEMBER(baseaddr), MEMBER(dynaddr), MEMBER(entryaddr), MEMBER(value),
	MEMBER(rate), MEMBER(event), MEMBER(data), MEMBER(dropped),
	MEMBER(page_shift), MEMBER(version), MEMBER(cputype), MEMBER(tsc_freq),
	MEMBER(sec), MEMBER(nsec) };

static struct {
	char name[128];
	uint64_t value;
} variables[VARIABLES_MAX];
static size_t variable_count;

static uint64_t
term(const char *text, size_t length)
{
	char *end;
	uint64_t value = strtoull(text, &end, 0);

	if (length == 0)
		return (0);
	if (isdigit((unsigned char)text[0]) && end == text + length)
		return (value);
	for (size_t i = variable_count; i-- > 0;)
		if (strlen(variables[i].name) == length &&
		    memcmp(variables[i].name, text, length) == 0)
			return (variables[i].value);
	errx(1, "not a number: %.*s", (int)length, text);
}

static uint64_t
sum(const char *text)
{
	uint64_t total = 0;

	for (char sign = '+'; sign != '\0'; sign = *text++) {
		size_t length = strcspn(text, "+-");

		total += sign == '+' ? term(text, length) : -term(text, length);
		text += length;
	}
	return (total);
}

static void
define(char *word)
{
	const char *name = strsep(&word, "=");

	if (word == NULL || variable_count == VARIABLES_MAX)
		errx(1, "cannot define %s", name);
	variables[variable_count].value = sum(word);
	snprintf(variables[variable_count++].name, sizeof(variables->name),
	    "%s", name);
}

static const char *
unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from != '\0'; from++) {
		if (strncmp(from, "\\x", 2) == 0 && strnlen(from, 4) == 4) {
			*to++ = (char)strtoul((char[]){ from[2], from[3], 0 },
			    NULL, 16);
			from += 3;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return (text);
}

static void
set_chain(struct line *line, char *list)
{
	while (list != NULL) {
		if (line->record.depth == PMCLOG_DEPTH_MAX)
			errx(1, "too many pcs");
		line->pcs[line->record.depth++] = sum(strsep(&list, ","));
	}
	line->record.pcs = line->pcs;
}

static void
add_payload(struct line *line, char *list)
{
	uint32_t index = line->record.payload_count++;
	struct pmclog_payload *payload;

	if (index == PMCLOG_PAYLOADS_MAX)
		errx(1, "too many payloads");
	payload = &line->payloads[index];
	*payload = (struct pmclog_payload){ sum(strsep(&list, ",")), 0,
		line->words[index] };
	while (list != NULL && payload->count < UINT8_MAX)
		line->words[index][payload->count++] = sum(strsep(&list, ","));
	line->record.payloads = line->payloads;
}

static void
set_number(struct line *line, const char *name, uint64_t value)
{
	uint32_t narrow = value;

	for (size_t i = 0; i < nitems(keys); i++) {
		if (strcmp(keys[i].name, name) != 0)
			continue;
		memcpy((char *)line + keys[i].offset,
		    keys[i].size == sizeof(value) ? (void *)&value : &narrow,
		    keys[i].size);
		return;
	}
	errx(1, "unknown key: %s", name);
}

static void
set_words(struct line *line, char *words)
{
	while (words != NULL && *(words += strspn(words, " ")) != '\0') {
		const char *name = strsep(&words, "=");

		if (words == NULL)
			errx(1, "no value: %s", name);
		if (strcmp(name, "text") == 0)
			line->record.text = unescape(strsep(&words, ""));
		else if (strcmp(name, "pcs") == 0)
			set_chain(line, strsep(&words, " "));
		else if (strcmp(name, "payload") == 0)
			add_payload(line, strsep(&words, " "));
		else
			set_number(line, name, sum(strsep(&words, " ")));
	}
}

static enum pmclog_type
type_called(const char *name)
{
	for (size_t type = 1; type < nitems(types); type++)
		if (strcmp(types[type], name) == 0)
			return (type);
	errx(1, "unknown type: %s", name);
}

static void
finish(struct pmclog_writer *writer)
{
	if (writer != NULL && pmclog_writer_close(writer) != 0)
		err(1, "standard output");
}

static void
advance(struct line *line)
{
	line->record.time += line->step;
	if (line->record.depth > 0) {
		line->pcs[0] += line->stride;
	} else {
		line->record.start += line->stride;
		line->record.pmcid += line->stride;
	}
}

static struct pmclog_writer *
put(struct pmclog_writer *writer, struct line *line)
{
	struct pmclog_format format = { line->abi, line->word_size,
		line->big_endian };

	if (line->record.type == PMCLOG_TYPE_INITIALIZE) {
		finish(writer);
		writer = pmclog_writer_new(STDOUT_FILENO, format);
	}
	for (; line->count > 0; line->count--, advance(line))
		if (writer == NULL ||
		    pmclog_writer_put(writer, &line->record) != 0)
			errx(1, "cannot write this %s",
			    types[line->record.type]);
	return (writer);
}

int
main(void)
{
	struct pmclog_writer *writer = NULL;
	struct line line = { .record.time = 1000, .step = 1000 };
	char *text = NULL;
	size_t room = 0;

	while (getline(&text, &room, stdin) > 0) {
		char *rest = text + strspn(text, " \t");
		char *words = strsep(&rest, "\n");
		const char *first = strsep(&words, " ");

		if (first[0] == '\0' || first[0] == '#')
			continue;
		if (strcmp(first, "let") == 0 && words != NULL) {
			define(words);
			continue;
		}
		line = (struct line){ { type_called(first), line.record.time },
			.abi = 10, .word_size = 8, .count = 1,
			.step = line.step };
		set_words(&line, words);
		writer = put(writer, &line);
	}
	finish(writer);
	free(text);
	return (0);
}
