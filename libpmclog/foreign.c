/* Recognises other kinds of file by their first bytes. */
#include <string.h>

#include "compat/array.h"

#include "foreign.h"

static const struct {
	const char *prefix;
	const char *kind;
} kinds[] = {
	{ "\177ELF", "an ELF file" },
	{ "PERFILE2", "a perf.data file of Linux" },
	{ "2ELIFREP", "a perf.data file of Linux" },
	{ "@ ", "a call graph as pmcstat -G writes it" },
	{ "initlog ", "a listing as pmcstat -R writes it" },
	{ "{\"type\": ", "a listing as JSON" },
};

const char *
foreign_kind(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		size_t length = strlen(kinds[i].prefix);

		if (size >= length &&
		    memcmp(bytes, kinds[i].prefix, length) == 0)
			return (kinds[i].kind);
	}
	return (NULL);
}
