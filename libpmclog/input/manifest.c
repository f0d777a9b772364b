/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks a manifest, and cuts it into lines and fields. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "libpmclog/support/array.h"

#include "manifest.h"

#define FIRST_FIELDS ARCHIVE_FOLDER "\tversion="

void
manifest_last_line(char line[MANIFEST_LAST_SIZE + 1], const char *text,
    size_t size)
{
	snprintf(line, MANIFEST_LAST_SIZE + 1, "end\tcrc32=0x%08" PRIx32 "\n",
	    (uint32_t)crc32_z(0, (const Bytef *)text, size));
}

static bool
is_whole(const char *text, size_t size)
{
	char last[MANIFEST_LAST_SIZE + 1];

	if (size < MANIFEST_LAST_SIZE)
		return (false);
	size -= MANIFEST_LAST_SIZE;
	manifest_last_line(last, text, size);
	return (strcmp(text + size, last) == 0);
}

static char *
unescape(char *field)
{
	char *to = field;

	for (const char *from = field; *from != '\0'; from++) {
		if (from[0] == '%' && isxdigit((unsigned char)from[1]) &&
		    isxdigit((unsigned char)from[2])) {
			*to++ = (char)strtoul((char[]){ from[1], from[2], 0 },
			    NULL, 16);
			from += 2;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return (field);
}

static bool
cut_up(struct manifest *manifest)
{
	size_t lines = 1, tabs = 0, count = 0;

	for (const char *at = manifest->text; *at != '\0'; at++) {
		lines += *at == '\n';
		tabs += *at == '\t';
	}
	manifest->lines = array_new(lines, sizeof(size_t));
	manifest->fields = array_new(tabs + 2 * lines, sizeof(char *));
	if (manifest->lines == NULL || manifest->fields == NULL)
		return (false);
	for (char *rest = manifest->text; rest != NULL && *rest != '\0';) {
		manifest->lines[manifest->line_count++] = count;
		for (char *line = strsep(&rest, "\n"); line != NULL;)
			manifest->fields[count++] = unescape(strsep(&line,
			    "\t"));
		count++;
	}
	return (true);
}

struct pmclog_error
manifest_parse(struct manifest *manifest, char *text, size_t size)
{
	struct pmclog_error error = { .fault = PMCLOG_FAULT_ARCHIVE,
		.detail = "its manifest is damaged" };

	manifest->text = text;
	text[size] = '\0';
	if (strncmp(text, FIRST_FIELDS, strlen(FIRST_FIELDS)) != 0)
		return (error);
	error.value = strtoull(text + strlen(FIRST_FIELDS), NULL, 10);
	if (error.value != ARCHIVE_VERSION)
		error.fault = PMCLOG_FAULT_ARCHIVE_VERSION;
	else if (is_whole(text, size))
		error.fault = cut_up(manifest) ? PMCLOG_FAULT_NONE :
						 PMCLOG_FAULT_MEMORY;
	return (error);
}

const char *const *
manifest_line(const struct manifest *manifest, size_t index)
{
	if (index >= manifest->line_count)
		return (NULL);
	return ((const char *const *)&manifest->fields[manifest->lines[index]]);
}

void
manifest_release(struct manifest *manifest)
{
	free(manifest->text);
	free(manifest->fields);
	free(manifest->lines);
}

const char *
manifest_field_value(const char *field, const char *key)
{
	size_t length = strlen(key);

	if (strncmp(field, key, length) != 0 || field[length] != '=')
		return (NULL);
	return (field + length + 1);
}

const char *
manifest_value(const char *const *line, const char *key)
{
	const char *value = NULL;

	while (value == NULL && *++line != NULL)
		value = manifest_field_value(*line, key);
	return (value);
}

uint64_t
manifest_number(const char *const *line, const char *key)
{
	const char *value = manifest_value(line, key);

	return (value == NULL ? 0 : strtoull(value, NULL, 0));
}
