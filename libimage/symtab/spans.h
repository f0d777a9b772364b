/* Ranges of addresses that may nest, each with a number, found by address. */
#ifndef LIBIMAGE_SYMTAB_SPANS_H
#define LIBIMAGE_SYMTAB_SPANS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
	uint64_t start, end;
	uint32_t item;
	uint32_t outer; /* 1 + the nearest earlier span that ends later */
};

/* All zero is an empty table. */
struct spans {
	struct span *all;
	size_t count;
};

/* An empty range is left out. Fails only when memory runs out. */
bool spans_add(struct spans *, uint64_t start, uint64_t end, uint32_t item);

/* Call it between the last addition and the first look-up. */
void spans_finish(struct spans *);

/*
 * The innermost that covers an address, or NULL. Of equals, the greatest item.
 */
const struct span *spans_find(const struct spans *, uint64_t address);

/* The first start past an address, or UINT64_MAX. */
uint64_t spans_next_start(const struct spans *, uint64_t address);

void spans_release(struct spans *);

#endif
