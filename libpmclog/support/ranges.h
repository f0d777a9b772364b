/* Sets of numbers, such as 0-3,8. */
#ifndef LIBPMCLOG_SUPPORT_RANGES_H
#define LIBPMCLOG_SUPPORT_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct range {
	uint64_t first, last;
};

/* All zero is an empty set. Free its array at the end. */
struct ranges {
	struct range *all;
	size_t count;
};

/* Returns false when memory runs out. */
bool ranges_add(struct ranges *, struct range);

/* Call it between an addition and a look-up. */
void ranges_finish(struct ranges *);

/* Adds the numbers up to most that a finished set lacks. It may fail too. */
bool ranges_add_others(struct ranges *, const struct ranges *, uint32_t most);

bool ranges_have(const struct ranges *, uint64_t number);

#endif
