/* Tells by the instruction before it whether an address can be returned to. */
#ifndef LIBIMAGE_CALLS_H
#define LIBIMAGE_CALLS_H

#include "image.h"

/* Whether this machine's calls can be told. */
bool calls_are_known(const struct elf_layout *);

/*
 * Calls take for each vaddr that follows a call, in rising order, until that
 * fails. An image that cannot be read has none. Fails for want of memory.
 */
bool calls_list(struct pmcimage *, bool (*take)(void *context, uint64_t vaddr),
    void *context);

#endif
