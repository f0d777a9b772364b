/* Locates a chain. */
#include "chain.h"

size_t
chain_locate(const struct chain *chain, const struct chain_rules *rules,
    struct pmcimage_place places[PMCLOG_DEPTH_MAX])
{
	size_t depth;

	pmcimage_locate_chain(chain->view, chain->pcs, chain->depth, places);
	depth = pmcimage_stack_depth(chain->view, places, chain->depth);
	if (chain->depth == 0)
		places[depth++] = (struct pmcimage_place){ 0 };
	for (size_t i = 0; i < depth; i++)
		if (places[i].image == NULL ||
		    (rules->is_for_pmcstat &&
			pmcimage_info_of(places[i].image)->is_marker))
			places[i] = (struct pmcimage_place){ .image = NULL,
				.vaddr = i == 0 && rules->is_for_pmcstat &&
					chain->depth > 0 ?
				    chain->pcs[0] :
				    0 };
	return (depth);
}
