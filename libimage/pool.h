/* Blocks of memory that are freed together. */
#ifndef LIBIMAGE_POOL_H
#define LIBIMAGE_POOL_H

#include "compat/array.h"

/* All zero is an empty one. */
struct pool {
	void **all;
	size_t count;
};

/* Takes a block and returns it; NULL if that is NULL or memory runs out. */
static inline void *
pool_keep(struct pool *pool, void *block)
{
	void **all = block == NULL ?
	    NULL :
	    array_room(pool->all, pool->count, sizeof(void *));

	if (all == NULL) {
		free(block);
		return (NULL);
	}
	pool->all = all;
	all[pool->count++] = block;
	return (block);
}

static inline void
pool_release(struct pool *pool)
{
	for (size_t i = 0; i < pool->count; i++)
		free(pool->all[i]);
	free(pool->all);
	*pool = (struct pool){ NULL };
}

#endif
