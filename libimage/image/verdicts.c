/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the keys checked, in_place, changed and flaw of a manifest's image. */
#include <stdlib.h>
#include <string.h>

#include "compat/clock.h"
#include "libpmclog/input/manifest.h"

#include "verdicts.h"

/* The flaws that explain why a file was left out. */
static const char *const flaw_words[PMCIMAGE_FLAW_KINDS] = {
	[PMCIMAGE_FLAW_UNREADABLE] = "unreadable",
	[PMCIMAGE_FLAW_DEBUG_BUILD_ID] = "debug-build-id",
	[PMCIMAGE_FLAW_DEBUG_CRC] = "debug-crc",
	[PMCIMAGE_FLAW_DEBUG_LAYOUT] = "debug-layout",
	[PMCIMAGE_FLAW_DEBUG_DAMAGED] = "debug-damaged",
	[PMCIMAGE_FLAW_LINKED_WRONG] = "linked-wrong",
	[PMCIMAGE_FLAW_JIT_LINE] = "jit-line",
	[PMCIMAGE_FLAW_JIT_RECORD] = "jit-record",
	[PMCIMAGE_FLAW_JIT_REUSE] = "jit-reuse",
	[PMCIMAGE_FLAW_JIT_OWNER] = "jit-owner",
	[PMCIMAGE_FLAW_JIT_TOO_OLD] = "jit-too-old",
	[PMCIMAGE_FLAW_JIT_TOO_NEW] = "jit-too-new",
	[PMCIMAGE_FLAW_JIT_AMBIGUOUS] = "jit-ambiguous",
};

const char *
verdicts_flaw_word(enum pmcimage_flaw_kind kind)
{
	return (flaw_words[kind]);
}

/* As in jit-owner,1001,/tmp/perf-7.map. Any other text is skipped. */
static bool
take_flaw(struct pmcimage *image, const char *text)
{
	size_t length = strcspn(text, ",");
	uint64_t value;
	char *file;

	if (text[length] != ',')
		return (true);
	value = strtoull(text + length + 1, &file, 10);
	for (int kind = 0; *file == ',' && kind < PMCIMAGE_FLAW_KINDS; kind++)
		if (flaw_words[kind] != NULL &&
		    strlen(flaw_words[kind]) == length &&
		    memcmp(flaw_words[kind], text, length) == 0)
			return (image_add_flaw(image, kind, file + 1, value));
	return (true);
}

bool
verdicts_read(struct pmcimage *image, const char *const *line)
{
	uint64_t changed = manifest_number(line, "changed");
	const char *text;

	image->is_checked = manifest_number(line, "checked") != 0;
	image->is_in_place = manifest_number(line, "in_place") != 0;
	image->changed = (struct timespec){
		.tv_sec = (time_t)(changed / NANOSECONDS),
		.tv_nsec = (long)(changed % NANOSECONDS),
	};
	while (*++line != NULL)
		if ((text = manifest_field_value(*line, "flaw")) != NULL &&
		    !take_flaw(image, text))
			return (false);
	return (true);
}

bool
verdicts_has_flaw(struct pmcimage *image)
{
	struct pmcimage_flaw flaw;

	for (int kind = 0; kind < PMCIMAGE_FLAW_KINDS; kind++)
		if (flaw_words[kind] != NULL &&
		    pmcimage_flaw_of(image, kind, &flaw))
			return (true);
	return (false);
}
