/*
 * sites: four threads make known allocations, each kind in a function of its
 * own. One function leaks. It prints each function's name and bytes.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "blocks.h"

#define THREADS 4
#define ROUNDS 2000

SITE(small)
{
	for (int i = 0; i < 500; i++)
		free(used(malloc(24)));
}

SITE(zeroed)
{
	free(used(calloc(100, 80)));
}

SITE(grown)
{
	void *block = NULL;

	for (size_t size = 1000; size <= 4000; size += 1000)
		block = used(realloc(block, size));
	free(block);
}

SITE(aligned)
{
	void *block;

	if (posix_memalign(&block, 256, 3000) == 0)
		free(used(block));
	free(used(aligned_alloc(64, 6400)));
}

/* The C library's calls realloc. */
SITE(arrayed)
{
	free(used(reallocarray(NULL, 70, 100)));
}

SITE(copied)
{
	static char text[5000];

	free(used(strdup(memset(text, 'x', sizeof(text) - 1))));
}

SITE(large)
{
	free(used(malloc(10 * MIB)));
}

/* A request that fails counts for nothing, and leaves the block live. */
SITE(leak)
{
	static volatile size_t too_much = (size_t)-1 / 4;
	void *block = used(malloc(2000)); /* leaked */

	used(realloc(block, too_much));
	used(malloc(too_much));
}

static void *
worker(void *argument)
{
	for (int i = 0; i < ROUNDS; i++) {
		small();
		zeroed();
		grown();
		aligned();
		arrayed();
		leak();
		if (argument != NULL)
			copied();
		if (i % 1000 == 0)
			large();
	}
	return (NULL);
}

int
main(void)
{
	const size_t all = (size_t)THREADS * ROUNDS;
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, worker,
		    i == 0 ? threads : NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("small %zu\nzeroed %zu\ngrown %zu\naligned %zu\narrayed %zu\n",
	    all * 500 * 24, all * 8000, all * 10000, all * 9400, all * 7000);
	printf("copied %d\nlarge %zu\nleak %zu\n", ROUNDS * 5000,
	    all / 1000 * 10 * MIB, all * 2000);
	return (0);
}
