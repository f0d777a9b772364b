/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the stack of a sample in the profile that has counted it. */
#include "libimage/code/links.h"
#include "libpmclog/support/error.h"

#include "replay.h"

#define CACHE_BYTES ((size_t)32 << 20)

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
	size_t depth = chain_finish(resolver, chain, replay->links, places,
	    chain_locate(resolver, chain, places));

	if (depth == 0 ||
	    (replay->links != NULL &&
		!links_restore_callers(replay->links, chain->view, places,
		    &depth)))
		return (PMCLOG_FAULT_MEMORY);
	for (size_t i = depth; i-- > 0;) {
		uint32_t row = places_find(&resolver->places,
		    place_key(places[i]));

		if (row == TABLE_NO_ROW)
			return (PMCLOG_FAULT_CHANGED);
		end = frame_list_copy(end,
		    resolver->frames.lists + resolver->frames.list_of[row]);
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
	const struct resolver *resolver = &replay->profile->resolver;
	struct chain chain = chain_of(resolver, sample);
	enum pmclog_fault fault;
	struct chain_key key;
	size_t size;
	uint64_t known;

	if (resolver->options.label_mask != 0) {
		struct labels labels = labels_of(resolver, sample);

		chain.group = labels_find(&replay->profile->labels, &labels);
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

bool
replay_start(struct replay *replay, const struct profile *profile)
{
	bool has_links = restores_callers(&profile->resolver);

	*replay = (struct replay){ .profile = profile,
		.frames = array_new(STACK_DEPTH_MAX, sizeof(uint32_t)),
		.links = has_links ? link_cache_new() : NULL };
	return (replay->frames != NULL &&
	    (replay->links != NULL || !has_links));
}

struct pmclog_error
replay_record(struct replay *replay, const struct pmclog_record *record,
    const struct stack **stack)
{
	const struct resolver *resolver = &replay->profile->resolver;

	*stack = NULL;
	if (!is_wanted_sample(resolver, record) ||
	    !selection_includes(resolver->options.selection, record))
		return (no_error());
	return ((struct pmclog_error){ .fault = stack_of(replay, record, stack),
	    .offset = record->offset });
}

void
replay_release(struct replay *replay)
{
	table_release(&replay->cache);
	link_cache_free(replay->links);
	free(replay->frames);
}

struct pmclog_error
profile_replay(const struct profile *profile,
    bool (*visit)(void *, const struct stack *, const struct pmclog_record *),
    void *context)
{
	struct pmclog_reader *reader =
	    pmclog_reader_new(profile->resolver.options.log);
	struct replay replay;
	struct pmclog_error error = memory_error_unless(replay_start(&replay,
							    profile) &&
	    reader != NULL);
	const struct pmclog_record *record;
	const struct stack *stack;

	while (!is_error(error) &&
	    (record = pmclog_reader_next(reader)) != NULL) {
		error = replay_record(&replay, record, &stack);
		if (!is_error(error) && stack != NULL &&
		    !visit(context, stack, record))
			error = memory_error();
	}
	if (reader != NULL && pmclog_reader_error(reader) != NULL)
		error = *pmclog_reader_error(reader);
	pmclog_reader_free(reader);
	replay_release(&replay);
	return (error);
}
