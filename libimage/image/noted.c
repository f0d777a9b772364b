/* SPDX-License-Identifier: BSD-2-Clause */
/* Gathers noted symbols by image. */
#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

#include "libpmclog/support/hash.h"

#include "names.h"
#include "noted.h"

struct noted {
	char path[PMCLOG_NAME_MAX + 1];
	struct symbols symbols; /* not finished */
	uint32_t crc;		/* of them all */
	UT_hash_handle hh;
};

static bool
add_copy(struct symbols *symbols, struct symbol symbol)
{
	symbol.name = pool_keep(&symbols->strings, strdup(symbol.name));
	return (symbol.name != NULL && symbols_add(symbols, symbol));
}

static struct noted *
noted_in(struct noted **table, const char path[PMCLOG_NAME_MAX + 1])
{
	struct noted *noted;

	HASH_FIND_STR(*table, path, noted);
	if (noted != NULL || (noted = calloc(1, sizeof(*noted))) == NULL)
		return (noted);
	memcpy(noted->path, path, sizeof(noted->path));
	HASH_ADD_STR(*table, path, noted);
	if (HASH_ADDED(noted))
		return (noted);
	free(noted);
	return (NULL);
}

bool
noted_learn(struct noted **table, const struct pmclog_note *note)
{
	const uint64_t range[] = { note->start, note->end };
	struct noted *noted;

	if (note->start == note->end || note->text[0] == '\0')
		return (true);
	if ((noted = noted_in(table, note->word)) == NULL)
		return (false);
	noted->crc = crc32(crc32(noted->crc, (const Bytef *)range,
			       sizeof(range)),
	    (const Bytef *)note->text, strlen(note->text) + 1);
	return (add_copy(&noted->symbols,
	    (struct symbol){ .name = note->text,
		.start = note->start,
		.size = note->end - note->start }));
}

const struct noted *
noted_want(const struct noted *table, const char *path,
    struct image_constraints *wanted)
{
	const struct noted *noted;

	HASH_FIND_STR(table, path, noted);
	*wanted = (struct image_constraints){ .in_kernel = wanted->in_kernel,
		.is_noted = true };
	if (noted != NULL)
		snprintf(wanted->build_id, sizeof(wanted->build_id),
		    "%08" PRIx32 "%zx", noted->crc, noted->symbols.count);
	return (noted);
}

bool
noted_give(struct pmcimage *image, const struct noted *noted)
{
	struct names *names = calloc(1, sizeof(*names));

	if (names == NULL)
		return (false);
	image->names = names;
	names->has_read_dwarf = true;
	image->info.is_noted = true;
	for (size_t i = 0; noted != NULL && i < noted->symbols.count; i++)
		if (!add_copy(&names->symbols, noted->symbols.all[i]))
			return (false);
	return (symbols_finish(&names->symbols, &names->functions) &&
	    image_set_status(image, PMCIMAGE_FOUND, 0, image->info.path));
}

bool
noted_make_marker(struct pmcimage *image)
{
	struct symbol symbol = { .name = image->info.path, .size = 1 };

	image->info.is_marker = true;
	return (noted_give(image,
	    &(struct noted){ .symbols = { .all = &symbol, .count = 1 } }));
}

static void
free_noted(struct noted *noted)
{
	symbols_release(&noted->symbols);
	free(noted);
}

void
noted_release(struct noted **table)
{
	HASH_RELEASE(*table, free_noted);
}
