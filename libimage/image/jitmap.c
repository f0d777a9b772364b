/* Reads a perf-PID.map: on each line a start and a size in hex, and a name. */
#include <ctype.h>
#include <errno.h>

#include "jitcode.h"

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Steps over a number and the blanks around it. */
static bool
scan_hex(char **text, uint64_t *number)
{
	*text += strspn(*text, BLANKS);
	if (!isxdigit((unsigned char)**text))
		return (false);
	errno = 0;
	*number = strtoull(*text, text, 16);
	if (errno != 0 || strspn(*text, BLANKS) == 0)
		return (false);
	*text += strspn(*text, BLANKS);
	return (true);
}

static bool
take_line(const struct jit_reading *reading, char *line, size_t length,
    uint64_t number)
{
	struct jit_load load = { 0 };
	bool has_nul;

	while (length > 0 && isspace((unsigned char)line[length - 1]))
		length--;
	line[length] = '\0';
	has_nul = strlen(line) < length;
	if (length == 0 || line[0] == '#')
		return (true);
	if (has_nul || !scan_hex(&line, &load.start) ||
	    !scan_hex(&line, &load.size) || load.size > JIT_SIZE_MAX ||
	    load.start + load.size < load.start)
		return (image_add_flaw(reading->image, PMCIMAGE_FLAW_JIT_LINE,
		    reading->image->blob.name, number));
	return (load.size == 0 || jit_add_function(reading, load, line));
}

bool
jit_read_map(const struct jit_reading *reading, char *text, size_t size)
{
	size_t at = 0, length;
	bool ok = true;

	if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		at = strlen(BYTE_ORDER_MARK);
	for (uint64_t number = 1; ok && at < size; number++, at += length + 1) {
		const char *end = memchr(text + at, '\n', size - at);

		length = end == NULL ? size - at : (size_t)(end - text) - at;
		ok = take_line(reading, text + at, length, number);
	}
	return (ok);
}
