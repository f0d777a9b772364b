/* SPDX-License-Identifier: BSD-2-Clause */
/* Sets of numbers, such as 0-3,8. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct range {
	uint64_t first, last;
};

/* All zero is an empty set. Free `all` at the end. */
struct ranges {
	struct range *all;
	size_t count;
};

/* Returns false if out of memory. */
bool ranges_add(struct ranges *ranges, struct range range);

/* Sorts the set. Call it after adding, before either function below. */
void ranges_finish(struct ranges *ranges);

/* Adds to others the numbers up to max that ranges lacks. False: no memory. */
bool ranges_add_others(struct ranges *others, const struct ranges *ranges,
    uint32_t max);

bool ranges_have(const struct ranges *ranges, uint64_t number);
