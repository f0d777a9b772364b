/* Follows a profile's trail, with a cache of the recent chains. */
#include "compat/array.h"

#include "profile.h"

#define CACHE_BYTES ((size_t)32 << 20)

struct replay {
	const struct profile *profile;
	struct table cache; /* each chain counts 1 + the index of its stack */
	uint32_t *frames;
};

/* NULL if the profile has no such stack. */
static const struct stack *
find_stack(const struct replay *replay, const struct chain *chain, size_t size)
{
	const struct trail *trail = &replay->profile->trail;
	struct stack stack = { replay->frames, 0, chain->group };
	struct place places[PMCLOG_DEPTH_MAX];
	size_t depth = chain_places(chain, size, &trail->rules, places);

	for (size_t i = 0; i < depth; i++) {
		uint32_t row = table_find(&trail->places, &places[i],
		    sizeof(*places));

		if (row == TABLE_NO_ROW)
			return (NULL);
		for (uint32_t j = 0; j < trail->frames.runs[row].count; j++)
			replay->frames[stack.depth++] =
			    trail->frames.runs[row].frames[j];
	}
	return (stacks_find(&replay->profile->stacks, stack));
}

static enum pmclog_fault
stack_of(struct replay *replay, const struct pmclog_record *sample,
    const struct stack **stack)
{
	const struct stack *all = replay->profile->stacks.all;
	const struct chain_rules *rules = &replay->profile->trail.rules;
	struct chain chain;
	size_t size = chain_of(&chain, rules, sample);
	uint64_t known;

	if (rules->origins.facets != 0) {
		struct origin origin = origin_of(&rules->origins, sample);

		chain.group = table_find(&replay->profile->groups, &origin,
		    sizeof(origin));
	}
	if ((known = table_count(&replay->cache, &chain, size)) > 0) {
		*stack = &all[known - 1];
		return (PMCLOG_FAULT_NONE);
	}
	if ((*stack = find_stack(replay, &chain, size)) == NULL)
		return (PMCLOG_FAULT_CHANGED);
	if (replay->cache.keys_size > CACHE_BYTES)
		table_clear(&replay->cache);
	if (table_add(&replay->cache, &chain, size, 1 + (*stack - all)) ==
	    TABLE_NO_ROW)
		return (PMCLOG_FAULT_MEMORY);
	return (PMCLOG_FAULT_NONE);
}

struct pmclog_error
profile_replay(const struct profile *profile,
    bool (*visit)(void *, const struct stack *, const struct pmclog_record *),
    void *context)
{
	const struct chain_rules *rules = &profile->trail.rules;
	struct pmclog_reader *reader = pmclog_reader_new(profile->trail.log);
	struct replay replay = { profile,
		.frames = array_new(STACK_DEPTH_MAX, sizeof(uint32_t)) };
	struct pmclog_error error = { PMCLOG_FAULT_NONE };
	const struct pmclog_record *record;
	const struct stack *stack;

	if (reader == NULL || replay.frames == NULL)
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
	free(replay.frames);
	return (error);
}
