/*
 * What was found out about a file while it was packed. The archive lacks the
 * evidence, such as owners, dates and refused files, so its manifest says it.
 */
#ifndef LIBIMAGE_IMAGE_VERDICTS_H
#define LIBIMAGE_IMAGE_VERDICTS_H

#include "image.h"

/* The manifest's word for a flaw that it stores, or NULL for any other. */
const char *verdicts_flaw_word(enum pmcimage_flaw_kind kind);

/*
 * Gives `image` the verdicts and the flaws in its manifest `line`. Fails only
 * when memory runs out.
 */
bool verdicts_take(struct pmcimage *image, const char *const *line);

/* Whether `image` has such a flaw. The caller must not hold its lock. */
bool verdicts_has_flaw(struct pmcimage *image);

#endif
