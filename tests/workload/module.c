/* A library for server.c to open. Its function NAME allocates. */
#include <stdlib.h>

#include "blocks.h"

#ifndef NAME
#define NAME first
#endif

void work(void *given);
void *allocator(void);

SITE(NAME)
{
	free(used(malloc(MIB)));
}

__attribute__((constructor)) SITE(constructor)
{
	free(used(calloc(2, MIB)));
}

void
work(void *given)
{
	NAME();
	free(given);
}

void *
allocator(void)
{
	return ((void *)calloc);
}
