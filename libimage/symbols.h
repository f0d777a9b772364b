/* The functions of one image, by address. Every source of names adds to it. */
#ifndef LIBIMAGE_SYMBOLS_H
#define LIBIMAGE_SYMBOLS_H

#include "pmcimage.h"

/* Of two names for one function, the earlier here is shown. */
enum visibility {
	SYMBOL_GLOBAL,
	SYMBOL_WEAK,
	SYMBOL_LOCAL
};

/* All zero is an empty table. */
struct symbols {
	struct symbol *all;
	size_t count;
};

/* Copies the name. Fails only when memory runs out. */
bool symbols_add(struct symbols *, const char *name, uint64_t start,
    uint64_t size, enum visibility);

/* Call it between the last addition and the first look-up. */
void symbols_finish(struct symbols *);

/* The innermost function that covers vaddr, or NULL. */
const struct pmcimage_symbol *symbols_find(const struct symbols *,
    uint64_t vaddr);

void symbols_release(struct symbols *);

#endif
