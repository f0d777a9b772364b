/* Locates a chain. */
#include "chain.h"

size_t
chain_locate(const struct chain *chain, const struct chain_rules *rules,
    struct pmcimage_place places[PMCLOG_DEPTH_MAX])
{
	size_t depth = chain->depth;

	pmcimage_locate_chain(chain->view, chain->pcs, depth, places);
	if (depth == 0)
		places[depth++] = (struct pmcimage_place){ NULL };
	for (size_t i = 0; i < depth; i++)
		if (places[i].image == NULL)
			places[i] = (struct pmcimage_place){ NULL,
				i == 0 && rules->keeps_strays ?
				    places[i].vaddr :
				    0 };
	return (depth);
}
