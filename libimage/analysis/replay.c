/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the stack of a sample in the profile that has counted it. */
#include "libimage/code/links.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "replay.h"

/* The keys in the caches of all threads, and in each at least. */
#define CACHES_BYTES ((size_t)16 << 20)
#define CACHE_BYTES_MIN ((size_t)2 << 20)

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

/* A stack whose hash is taken gets the next that is free. */
static struct numbering_key
key_of_stack(const struct stack *stack)
{
	return ((struct numbering_key){ .narrow = stack->group,
	    .wide = hash_of(stack->frames,
		stack->depth * sizeof(*stack->frames), 0) });
}

/* Each stack's number is its index. Returns false if out of memory. */
static bool
number_stacks(struct numbering *numbering, const struct stacks *stacks)
{
	for (size_t i = 0; i < stacks->count; i++) {
		struct numbering_key key = key_of_stack(&stacks->all[i]);
		uint32_t number;

		while ((number = numbering_add(numbering, key)) < i)
			key.wide++;
		if (number == TABLE_NO_ROW)
			return (false);
	}
	return (true);
}

static const struct stack *
equal_stack(const struct replay *replay, struct stack wanted)
{
	const struct stack *all = replay->profile->stacks.all;
	uint32_t number;

	for (struct numbering_key key = key_of_stack(&wanted);
	     (number = numbering_find(replay->stacks, key)) != TABLE_NO_ROW;
	     key.wide++)
		if (stacks_compare(&all[number], &wanted) == 0)
			return (&all[number]);
	return (NULL);
}

/* The fault is PMCLOG_FAULT_CHANGED if the profile has no such stack. */
static enum pmclog_fault
find_stack(const struct replay *replay, const struct chain *chain,
    const struct stack **stack)
{
	const struct resolver *resolver = &replay->profile->resolver;
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];
	uint32_t *end = replay->frames, rows[PMCLOG_DEPTH_MAX];
	size_t depth = chain_finish(resolver, chain, replay->links, places,
	    chain_locate(resolver, chain, places));

	if (depth == 0 ||
	    (replay->links != NULL &&
		!links_restore_callers(replay->links, chain->view, places,
		    &depth)))
		return (PMCLOG_FAULT_MEMORY);
	if (!places_find_all(&resolver->places, places, depth, rows))
		return (PMCLOG_FAULT_CHANGED);
	for (size_t i = 0; i < depth; i++)
		__builtin_prefetch(resolver->frames.lists +
		    (rows[i] = resolver->frames.list_of[rows[i]]));
	for (size_t i = depth; i-- > 0;)
		end = frame_list_copy(end, resolver->frames.lists + rows[i]);
	*stack = equal_stack(replay,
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
	if (replay->cache.keys_size > replay->cache_max)
		table_clear(&replay->cache);
	if (table_add(&replay->cache, &key, size, 1 + (*stack - all)) ==
	    TABLE_NO_ROW)
		return (PMCLOG_FAULT_MEMORY);
	return (PMCLOG_FAULT_NONE);
}

static bool
start_with(struct replay *replay, const struct profile *profile,
    const struct numbering *stacks, size_t threads)
{
	bool has_links = restores_callers(&profile->resolver);

	*replay = (struct replay){ .profile = profile,
		.stacks = stacks,
		.cache_max = MAX(CACHES_BYTES / threads, CACHE_BYTES_MIN),
		.frames = array_new(STACK_DEPTH_MAX, sizeof(uint32_t)),
		.links = has_links ? link_cache_new() : NULL };
	return (replay->frames != NULL &&
	    (replay->links != NULL || !has_links));
}

bool
replay_start(struct replay *replay, const struct profile *profile)
{
	return (start_with(replay, profile, &replay->own_stacks, 1) &&
	    number_stacks(&replay->own_stacks, &profile->stacks));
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
	numbering_release(&replay->own_stacks);
	table_release(&replay->cache);
	link_cache_free(replay->links);
	free(replay->frames);
}

struct replay_pass {
	const struct profile *profile;
	struct numbering stacks;
	size_t threads;
	bool (*visit)(void *, const struct stack *,
	    const struct pmclog_record *);
	void *context;
};

/* The samples of one block, which wait for their turn. */
struct found_samples {
	struct found_sample {
		const struct stack *stack;
		struct pmclog_record record;
	} * all;
	size_t count, room;
};

static struct pmclog_error
find_samples(struct found_samples *found, struct replay *replay,
    struct pmclog_reader *reader)
{
	const struct pmclog_record *record;

	for (found->count = 0; (record = pmclog_reader_next(reader)) != NULL;) {
		struct found_sample *next = array_reserve(found->all,
		    &found->room, found->count, sizeof(*next));
		struct pmclog_error error;

		if (next == NULL)
			return (memory_error());
		found->all = next;
		next += found->count;
		if (is_error(error = replay_record(replay, record,
				 &next->stack)))
			return (error);
		next->record = *record;
		next->record.pcs = NULL;
		found->count += next->stack != NULL;
	}
	return (no_error());
}

static bool
replay_blocks(struct worker *worker, void *context)
{
	const struct replay_pass *pass = context;
	struct found_samples found = { .all = NULL };
	struct pmclog_reader *reader;
	struct replay replay;
	bool ok = start_with(&replay, pass->profile, &pass->stacks,
	    pass->threads);

	while (ok && (reader = worker_next_block(worker)) != NULL) {
		struct pmclog_error error = find_samples(&found, &replay,
		    reader);

		if (is_error(error))
			worker_fail(worker, error);
		if (!worker_await_turn(worker))
			break;
		for (size_t i = 0; ok && i < found.count; i++)
			ok = pass->visit(pass->context, found.all[i].stack,
			    &found.all[i].record);
	}
	replay_release(&replay);
	free(found.all);
	return (ok);
}

struct pmclog_error
profile_replay(const struct profile *profile,
    bool (*visit)(void *, const struct stack *, const struct pmclog_record *),
    void *context)
{
	const struct profile_options *options = &profile->resolver.options;
	struct replay_pass pass = { .profile = profile,
		.threads = workers_count(options->log, options->jobs),
		.visit = visit,
		.context = context };
	struct pmclog_error error = memory_error();

	if (number_stacks(&pass.stacks, &profile->stacks))
		error = workers_run(options->log, pass.threads, replay_blocks,
		    &pass);
	numbering_release(&pass.stacks);
	return (error);
}
