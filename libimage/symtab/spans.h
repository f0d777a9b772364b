/* SPDX-License-Identifier: BSD-2-Clause */
/* A table of address ranges that may nest, searched by address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
	uint64_t start, end;
	uint32_t item;	/* the caller's number for it */
	uint32_t outer; /* 1 + the nearest earlier span that ends later */
};

/* All zero is an empty table. */
struct spans {
	struct span *all;
	size_t count;
};

/* Ignores an empty range. Fails only if out of memory. */
bool spans_add(struct spans *spans, uint64_t start, uint64_t end,
    uint32_t item);

/* Call this between the last addition and the first look-up. */
void spans_finish(struct spans *spans);

/* The innermost span at `address`, or NULL. The greatest item breaks a tie. */
const struct span *spans_find(const struct spans *spans, uint64_t address);

/* The first start after `address`, or UINT64_MAX. */
uint64_t spans_next_start(const struct spans *spans, uint64_t address);

void spans_release(struct spans *spans);
