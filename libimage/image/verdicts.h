/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The results of checking a file when it was packed. An archive lacks the
 * evidence, such as owners, dates and rejected files, so its manifest has the
 * results.
 */
#pragma once

#include "image.h"

/* The manifest's word for a flaw that it stores, or NULL for any other. */
const char *verdicts_flaw_word(enum pmcimage_flaw_kind kind);

/*
 * Gives `image` the results and the flaws in its manifest `line`. Fails only if
 * out of memory.
 */
bool verdicts_read(struct pmcimage *image, const char *const *line);

/* Whether `image` has such a flaw. The caller must not hold its lock. */
bool verdicts_has_flaw(struct pmcimage *image);
