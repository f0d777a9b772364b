/* The functions of one image, by address. Every source of names adds to it. */
#ifndef LIBIMAGE_SYMTAB_SYMBOLS_H
#define LIBIMAGE_SYMTAB_SYMBOLS_H

#include "libpmclog/support/pool.h"
#include "spans.h"

/* In both, of two names for one function the earlier here is preferred. */
enum visibility {
	SYMBOL_GLOBAL,
	SYMBOL_WEAK,
	SYMBOL_OBSOLETE, /* a version that only old programs use */
	SYMBOL_LOCAL
};

enum symbol_type {
	SYMBOL_FUNCTION,
	SYMBOL_IFUNC, /* it lies at the code that chooses the function */
	SYMBOL_LABEL
};

struct symbol {
	const char *name;
	uint64_t start, size;
	enum visibility visibility;
	enum symbol_type type;
	uint32_t source; /* the same for the locals of one file */
	bool is_thumb;

	/* With no size. */
	bool lacks_siblings; /* its table has only what is exported */
	uint64_t limit;	     /* the end of its section */

	const struct symbol *whole; /* of which it is the cold part */
	const char *demangled;	    /* once that was needed */
};

/* All zero is an empty table. */
struct symbols {
	struct symbol *all;
	size_t count;
	struct spans spans;
	struct pool strings; /* for those that names point into */
};

/* These two fail only when memory runs out. The name is not copied. */
bool symbols_add(struct symbols *, struct symbol);

/*
 * Call it between the last addition and the first look-up. The extents of
 * functions that are known from elsewhere bound the symbols with no size.
 */
bool symbols_finish(struct symbols *, const struct spans *functions);

/* The innermost function that covers vaddr, or NULL. */
struct symbol *symbols_find(const struct symbols *, uint64_t vaddr);

void symbols_release(struct symbols *);

#endif
