/* Writes the archive of a log, and says what went into it. */
#ifndef CLI_PACK_H
#define CLI_PACK_H

#include "input.h"
#include "pmcimage.h"

/* Returns an exit status. */
int pack_archive(const struct input *, struct pmcimage_set *,
    const struct options *);

#endif
