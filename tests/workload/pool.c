/* An allocator that never frees, to link into a program or to preload. */
#include <sys/mman.h>

#include <stdlib.h>
#include <string.h>

#define HEADER 16

void *
malloc(size_t size)
{
	size_t *block = mmap(NULL, size + HEADER, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANON, -1, 0);

	if (block == MAP_FAILED)
		return (NULL);
	*block = size;
	return ((char *)block + HEADER);
}

/* It goes through a slot, as do the program's calls. */
void *
calloc(size_t count, size_t size)
{
	return (malloc(count * size));
}

void *
realloc(void *old, size_t size)
{
	void *block = malloc(size);
	size_t had = old == NULL ? 0 : *(size_t *)((char *)old - HEADER);

	if (block != NULL && had > 0)
		memcpy(block, old, had < size ? had : size);
	return (block);
}

void
free(void *block)
{
	(void)block;
}
