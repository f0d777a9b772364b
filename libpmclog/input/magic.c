/* SPDX-License-Identifier: BSD-2-Clause */
/* Recognizes other kinds of file by their first bytes. */
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "libpmclog/wire/preamble.h"

#include "codec.h"
#include "magic.h"
#include "textmode.h"

/* This many records in a row are no accident. */
#define RUN_LENGTH 4

static const struct {
	size_t offset;
	const char *mark;
	const char *kind;
} kinds[] = {
	{ 0, "\177ELF", "an ELF file" },
	{ 0, "PERFILE2", "a Linux perf.data file" },
	{ 0, "2ELIFREP", "a Linux perf.data file" },
	{ 0, "@ ", "a call graph written by pmcstat -G" },
	{ 0, "CONVERSION STATISTICS", "the statistics that pmcstat prints" },
	{ 0, "version: 1\ncreator: ", "a calltree written by pmcstat -F" },
	{ 0, "initlog ", "a text listing written by pmcstat -R" },
	{ 0, "{\"type\": ", "a JSON listing" },
	{ 257, "ustar", "a tar archive; extract the log" },
	{ 0, "PK\3\4", "a zip archive; extract the log" },
	{ 0, "\4\"M\30", "compressed with lz4; pipe it through lz4cat" },
};

static bool
starts_run(const uint8_t *bytes, size_t size)
{
	for (int i = 0; i < RUN_LENGTH; i++) {
		size_t length = parser_claimed_length(bytes, size);

		if (length == 0 || length > size)
			return (false);
		bytes += length;
		size -= length;
	}
	return (true);
}

static const char *
kind_of(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < nitems(kinds); i++) {
		size_t length = strlen(kinds[i].mark);

		if (size >= kinds[i].offset + length &&
		    memcmp(bytes + kinds[i].offset, kinds[i].mark, length) == 0)
			return (kinds[i].kind);
	}
	return (codec_of(bytes, size) == NULL ? NULL : "compressed twice");
}

/* What bytes with no INITIALIZE once were, or NULL. */
static const char *
origin_of(const uint8_t *bytes, size_t size)
{
	const char *cause = textmode_encoded(bytes, size);

	if (memchr(bytes, 0, size) == NULL) /* as in any text, and in no log */
		return (NULL);
	for (size_t at = 0; at < size && cause == NULL; at++)
		cause = starts_run(bytes + at, size - at) ?
		    "a fragment of a log: the first record, which gives the "
		    "version, is missing" :
		    textmode_encoded(bytes + at, size - at);
	return (cause);
}

static bool
has_preamble(const uint8_t *bytes, size_t size)
{
	for (size_t at = 0; at + 4 <= size; at++)
		if (preamble_starts(bytes + at, size - at))
			return (true);
	return (false);
}

static enum answer
refuse(struct pmclog_error *error, const char *kind)
{
	*error = (struct pmclog_error){ .fault = PMCLOG_FAULT_NOT_A_LOG,
		.detail = kind };
	return (ANSWER_NO);
}

enum answer
magic_is_log(const uint8_t *bytes, size_t size, bool at_end,
    struct pmclog_error *error)
{
	static const struct parser_state fresh;
	const char *kind = NULL;
	enum answer is_spoiled;
	size_t start = 0;

	at_end |= size >= MAGIC_WINDOW;
	size = MIN(size, MAGIC_WINDOW);
	if (parser_claimed_length(bytes, size) == 0 ||
	    !parser_could_start(&fresh, bytes, size))
		start = parser_find_start(bytes, size);
	if (start == size && !at_end)
		return (ANSWER_UNSURE);
	if ((kind = kind_of(bytes, start)) != NULL)
		return (refuse(error, kind));
	if (start == size) {
		kind = origin_of(bytes, size);
		return (kind == NULL && has_preamble(bytes, size) ?
			ANSWER_YES :
			refuse(error, kind));
	}
	is_spoiled = textmode_shifted(bytes + start, size - start, at_end,
	    &kind);
	if (is_spoiled == ANSWER_YES)
		return (refuse(error, kind));
	return (is_spoiled == ANSWER_NO ? ANSWER_YES : ANSWER_UNSURE);
}

struct pmclog_error
magic_check(const uint8_t *bytes, size_t size)
{
	struct pmclog_error error = no_error();

	magic_is_log(bytes, size, true, &error);
	return (error);
}
