/* Follows a profile's trail, with a cache of the recent chains. */
#include <string.h>

#include "libimage/code/links.h"
#include "libpmclog/support/array.h"

#include "profile.h"

#define CACHE_BYTES ((size_t)32 << 20)

struct replay {
	const struct profile *profile;
	struct table cache; /* each chain counts 1 + the index of its stack */
	uint32_t *frames;
	struct link_cache *links;
};

/* It ends after the last pc. */
struct chain_key {
	uint64_t group;
	struct pmcimage_view view;
	uint64_t pcs[PMCLOG_DEPTH_MAX];
};

/* Returns its size. */
static size_t
key_of(struct chain_key *key, const struct chain *chain)
{
	size_t size = chain->depth * sizeof(*key->pcs);

	key->group = chain->group;
	key->view = chain->view;
	memcpy(key->pcs, chain->pcs, size);
	return (offsetof(struct chain_key, pcs) + size);
}

/* The fault is PMCLOG_FAULT_CHANGED if the profile has no such stack. */
static enum pmclog_fault
find_stack(const struct replay *replay, const struct chain *chain,
    const struct stack **stack)
{
	const struct resolver *resolver = &replay->profile->resolver;
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];
	uint32_t *end = replay->frames;
	size_t depth = chain_locate(chain, &resolver->rules, places);

	if (depth == 0 ||
	    (resolver->rules.infers_callers &&
		!links_restore(replay->links, chain->view, places, &depth)))
		return (PMCLOG_FAULT_MEMORY);
	for (size_t i = depth; i-- > 0;) {
		struct place key = place_key(places[i]);
		uint32_t row = table_find(&resolver->places, &key, sizeof(key));

		if (row == TABLE_NO_ROW)
			return (PMCLOG_FAULT_CHANGED);
		end = frame_run_put(end,
		    resolver->frames.runs[resolver->frames.run_of[row]]);
	}
	*stack = stacks_find(&replay->profile->stacks,
	    (struct stack){ .frames = replay->frames,
		.depth = end - replay->frames,
		.group = chain->group });
	return (*stack == NULL ? PMCLOG_FAULT_CHANGED : PMCLOG_FAULT_NONE);
}

static enum pmclog_fault
stack_of(struct replay *replay, const struct pmclog_record *sample,
    const struct stack **stack)
{
	const struct stack *all = replay->profile->stacks.all;
	const struct chain_rules *rules = &replay->profile->resolver.rules;
	struct chain chain = chain_of(rules, sample);
	enum pmclog_fault fault;
	struct chain_key key;
	size_t size;
	uint64_t known;

	if (rules->origins.label_mask != 0) {
		struct labels origin = origin_of(&rules->origins, sample);

		chain.group = table_find(&replay->profile->groups, &origin,
		    labels_size(&origin));
	}
	size = key_of(&key, &chain);
	if ((known = table_count(&replay->cache, &key, size)) > 0) {
		*stack = &all[known - 1];
		return (PMCLOG_FAULT_NONE);
	}
	if ((fault = find_stack(replay, &chain, stack)) != PMCLOG_FAULT_NONE)
		return (fault);
	if (replay->cache.keys_size > CACHE_BYTES)
		table_clear(&replay->cache);
	if (table_add(&replay->cache, &key, size, 1 + (*stack - all)) ==
	    TABLE_NO_ROW)
		return (PMCLOG_FAULT_MEMORY);
	return (PMCLOG_FAULT_NONE);
}

struct pmclog_error
profile_replay(const struct profile *profile,
    bool (*visit)(void *, const struct stack *, const struct pmclog_record *),
    void *context)
{
	const struct chain_rules *rules = &profile->resolver.rules;
	struct pmclog_reader *reader = pmclog_reader_new(profile->resolver.log);
	struct replay replay = { .profile = profile,
		.frames = array_new(STACK_DEPTH_MAX, sizeof(uint32_t)),
		.links = link_cache_new() };
	struct pmclog_error error = { .fault = PMCLOG_FAULT_NONE };
	const struct pmclog_record *record;
	const struct stack *stack;

	if (reader == NULL || replay.frames == NULL || replay.links == NULL)
		error.fault = PMCLOG_FAULT_MEMORY;
	while (error.fault == PMCLOG_FAULT_NONE &&
	    (record = pmclog_reader_next(reader)) != NULL) {
		if (!is_wanted_sample(rules, record) ||
		    !selection_takes(rules->selection, record))
			continue;
		error.offset = record->offset;
		error.fault = stack_of(&replay, record, &stack);
		if (error.fault == PMCLOG_FAULT_NONE &&
		    !visit(context, stack, record))
			error.fault = PMCLOG_FAULT_MEMORY;
	}
	if (reader != NULL && pmclog_reader_error(reader) != NULL)
		error = *pmclog_reader_error(reader);
	pmclog_reader_free(reader);
	table_release(&replay.cache);
	link_cache_free(replay.links);
	free(replay.frames);
	return (error);
}
