/* SPDX-License-Identifier: BSD-2-Clause */
/* Blocks of memory that are freed together. */
#pragma once

#include "array.h"

/* All zero is an empty pool. */
struct pool {
	void **all;
	size_t count;
};

/* Adds block and returns it. If out of memory, frees it and returns NULL. */
static inline void *
pool_keep(struct pool *pool, void *block)
{
	if (block != NULL && ARRAY_ADD(pool->all, pool->count, &block))
		return (block);
	free(block);
	return (NULL);
}

static inline void
pool_release(struct pool *pool)
{
	for (size_t i = 0; i < pool->count; i++)
		free(pool->all[i]);
	free(pool->all);
	*pool = (struct pool){ 0 };
}
