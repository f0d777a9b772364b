/*
 * spike: has most allocated in spike(), which it frees. Each other function
 * would be in the peak if frees were missed, or were counted at a wrong time.
 */
#include <stdlib.h>

#include "blocks.h"

SITE(early)
{
	used(malloc(10 * MIB));
}

SITE(churn)
{
	for (int i = 0; i < 1000; i++)
		free(used(malloc(MIB)));
}

SITE(spike)
{
	void *blocks[300];

	for (int i = 0; i < 300; i++)
		blocks[i] = used(malloc(MIB));
	for (int i = 0; i < 300; i++)
		free(blocks[i]);
}

SITE(grown)
{
	free(used(realloc(used(malloc(200 * MIB)), 250 * MIB)));
}

SITE(late)
{
	used(malloc(100 * MIB));
}

int
main(void)
{
	early();
	churn();
	spike();
	grown();
	churn();
	late();
	return (0);
}
