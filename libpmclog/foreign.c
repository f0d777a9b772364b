/* Recognises other kinds of file by their first bytes. */
#include <string.h>

#include "compat/array.h"

#include "codec.h"
#include "foreign.h"
#include "parser.h"

/* So many records in a row are no accident. */
#define RUN_LENGTH 4

static const struct {
	size_t offset;
	const char *mark;
	const char *kind;
} kinds[] = {
	{ 0, "\177ELF", "an ELF file" },
	{ 0, "PERFILE2", "a perf.data file of Linux" },
	{ 0, "2ELIFREP", "a perf.data file of Linux" },
	{ 0, "@ ", "a call graph as pmcstat -G writes it" },
	{ 0, "CONVERSION STATISTICS", "the statistics that pmcstat prints" },
	{ 0, "version: 1\ncreator: ", "a calltree as pmcstat -F writes it" },
	{ 0, "initlog ", "a listing as pmcstat -R writes it" },
	{ 0, "{\"type\": ", "a listing as JSON" },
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
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		size_t length = strlen(kinds[i].mark);

		if (size >= kinds[i].offset + length &&
		    memcmp(bytes + kinds[i].offset, kinds[i].mark, length) == 0)
			return (kinds[i].kind);
	}
	return (codec_of(bytes, size) == NULL ? NULL : "compressed twice");
}

struct pmclog_error
foreign_check(const uint8_t *bytes, size_t size)
{
	struct pmclog_error error = { PMCLOG_FAULT_NOT_A_LOG };
	static const struct parser_state fresh;

	size = LEAST(size, FOREIGN_WINDOW);
	if (size >= 4 && parser_could_start(&fresh, bytes, size))
		return ((struct pmclog_error){ PMCLOG_FAULT_NONE });
	if ((error.detail = kind_of(bytes, size)) != NULL)
		return (error);
	if (parser_find_log(bytes, size, 0) < size)
		return ((struct pmclog_error){ PMCLOG_FAULT_NONE });
	for (size_t at = 0; at < size && error.detail == NULL; at++)
		if (starts_run(bytes + at, size - at))
			error.detail = "the rest of one whose first record, "
				       "which gives its version, is lost";
	return (error);
}
