/* Locates a chain. */
#include "chain.h"

size_t
chain_places(const struct chain *chain, size_t key_size,
    const struct chain_rules *rules, struct place places[PMCLOG_DEPTH_MAX])
{
	struct pmcimage_place located[PMCLOG_DEPTH_MAX];
	size_t depth = chain_depth(key_size);

	pmcimage_locate_chain(chain->view, chain->pcs, depth, located);
	if (depth == 0)
		located[depth++] = (struct pmcimage_place){ NULL };
	for (size_t i = 0; i < depth; i++)
		places[i] = place_key(located[depth - 1 - i]);
	if (rules->keeps_strays)
		places[depth - 1].vaddr = located[0].vaddr;
	return (depth);
}
