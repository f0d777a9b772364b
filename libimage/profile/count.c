/* Counts the selected samples of the blocks that a worker takes. */
#include "count.h"
#include "chain_cache.h"
#include "libpmclog/support/bounds.h"

/* Where only places are wanted, stacks are kept up to here, for their memo. */
#define STACKS_SPARED 500000

/* For the memo of each worker, and for those of all. */
#define MEMO_BYTES_MAX ((uint64_t)40 << 20)
#define MEMOS_BYTES_MAX ((uint64_t)512 << 20)

/* A cache that saved under one part in so many rests so many times as long. */
#define CHAIN_CACHE_TRIAL 8

static bool
add_chain(struct worker_counts *counts, const struct chain_rules *rules,
    const struct chain *chain, uint64_t count)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];
	size_t depth = chain_locate(chain, rules, places);

	if (chain->depth == 0)
		counts->empty_chains += count;
	if (depth == 0 ||
	    !capture_count_chain(&counts->capture, chain, places, depth, count))
		return (false);
	if (chain->depth > rules->depth) {
		struct chain cut = *chain;

		cut.depth = rules->depth;
		depth = chain_locate(&cut, rules, places);
	}
	if (depth == 0 ||
	    (rules->infers_callers &&
		!links_restore(counts->links, chain->view, places, &depth)))
		return (false);
	return (raw_stacks_add(&counts->raw, chain->group, places, depth,
	    count));
}

static bool
drain(struct chain_cache *cache, struct worker_counts *counts,
    const struct chain_rules *rules)
{
	const struct counted_chain *counted = NULL;
	uint64_t samples = 0, saved = 0;

	chain_cache_settle(cache);
	while ((counted = chain_cache_next(cache, counted)) != NULL) {
		if (!add_chain(counts, rules, &counted->chain, counted->count))
			return (false);
		samples += counted->count;
		saved += counted->count - 1;
	}
	chain_cache_clear(cache);
	if (saved < samples / CHAIN_CACHE_TRIAL)
		counts->uncached = samples * CHAIN_CACHE_TRIAL;
	return (raw_stacks_settle(&counts->raw));
}

static bool
add_sample(struct chain_cache *cache, struct worker_counts *counts,
    const struct chain_rules *rules, const struct pmclog_record *sample)
{
	struct chain chain = capture_count_sample(&counts->capture, sample);

	coverage_add_cpu(&counts->coverage, sample->cpu);
	if (rules->origins.label_mask != 0) {
		struct labels origin = origin_of(&rules->origins, sample);

		if ((chain.group = table_add(&counts->origins, &origin,
			 labels_size(&origin), 0)) == TABLE_NO_ROW)
			return (false);
	}
	if (counts->uncached > 0) {
		counts->uncached--;
		return (add_chain(counts, rules, &chain, 1));
	}
	chain_cache_count(cache, &chain);
	return (!chain_cache_is_full(cache) || drain(cache, counts, rules));
}

static bool
is_selected(struct worker_counts *counts, const struct chain_rules *rules,
    const struct pmclog_record *sample)
{
	enum reason reason = selection_judge(rules->selection, sample);
	const uint32_t *series = rules->origins.series;

	if (reason != REASON_NONE)
		counts->unselected.samples[series == NULL ?
			0 :
			series[sample->counter->event->index]][reason]++;
	return (reason == REASON_NONE);
}

static uint64_t
stack_bytes(const struct raw_stacks *raw, const struct table *origins)
{
	return (table_bytes(&raw->callers) + table_bytes(&raw->stacks) +
	    table_bytes(origins));
}

static struct pmclog_error
check_limits(const struct raw_stacks *raw, const struct table *origins)
{
	if (raw->places.row_count > ADDRESSES_MAX)
		return (too_many_addresses());
	return (check_counts(raw->stacks.row_count, stack_bytes(raw, origins),
	    STACKS_OR_ADDRESSES));
}

struct pmclog_error
tally_hand_over(struct worker_counts *counts, struct shared_stacks *shared)
{
	uint32_t count = counts->origins.row_count;
	uint32_t *groups = array_new(count, sizeof(*groups));
	struct pmclog_error error;

	pthread_mutex_lock(&shared->lock);
	if (shared->limit.fault == PMCLOG_FAULT_NONE)
		shared->limit = groups != NULL &&
			table_absorb(&shared->origins, &counts->origins,
			    groups) &&
			raw_stacks_absorb(&shared->raw, &counts->raw,
			    count > 0 ? groups : NULL) ?
		    check_limits(&shared->raw, &shared->origins) :
		    memory_error_unless(false);
	error = shared->limit;
	pthread_mutex_unlock(&shared->lock);
	free(groups);
	return (error);
}

/* Stops the workers at a limit. Returns false when memory runs out. */
static bool
keep_to_share(struct chain_cache *cache, struct worker_counts *counts,
    struct worker *worker, const struct tally_task *task)
{
	struct raw_stacks *raw = &counts->raw;
	size_t workers = task->shared->workers;
	bool is_large = stack_bytes(raw, &counts->origins) +
		table_bytes(&raw->places) >
	    thread_share(MAX(workers, 2));
	struct pmclog_error error;

	/* The recent chains refer to the origins, which a handover takes. */
	if (is_large && workers > 1 && !drain(cache, counts, &task->rules))
		return (false);
	if (task->places_only &&
	    (is_large || raw->stacks.row_count > STACKS_SPARED))
		raw_stacks_forget_stacks(raw);
	error = is_large && workers > 1 ?
	    tally_hand_over(counts, task->shared) :
	    check_limits(raw, &counts->origins);
	if (error.fault != PMCLOG_FAULT_NONE)
		worker_fail(worker, error);
	return (true);
}

bool
tally_count(struct worker_counts *counts, struct worker *worker,
    const struct tally_task *task)
{
	struct chain_cache *cache = calloc(1, sizeof(*cache));
	const struct chain_rules *rules = &task->rules;
	bool ok = cache != NULL &&
	    coverage_init(&counts->coverage, task->log) &&
	    capture_count_start(&counts->capture, task->log, rules,
		task->idle_pids);
	bool takes_all = selection_takes_all(rules->selection);
	const struct pmclog_record *record;
	struct pmclog_reader *reader;
	struct raw_stacks *raw = &counts->raw;
	struct pmclog_error error;

	raw->memo_max = MIN(MEMO_BYTES_MAX,
	    MEMOS_BYTES_MAX / task->shared->workers);
	ok = ok && (counts->links = link_cache_new()) != NULL;
	while (ok && (reader = worker_next_block(worker)) != NULL) {
		while (ok && (record = pmclog_reader_next(reader)) != NULL) {
			coverage_add_record(&counts->coverage, record);
			ok = capture_count_record(&counts->capture, record);
			if (ok && is_wanted_sample(rules, record) &&
			    (takes_all || is_selected(counts, rules, record)))
				ok = add_sample(cache, counts, rules, record);
		}
		meter_step(task->meter);
		ok = ok && raw_stacks_settle(raw) &&
		    keep_to_share(cache, counts, worker, task);
	}
	ok = ok && drain(cache, counts, rules);
	if (task->places_only)
		raw_stacks_forget_stacks(raw);
	if (ok &&
	    (error = check_limits(raw, &counts->origins)).fault !=
		PMCLOG_FAULT_NONE)
		worker_fail(worker, error);
	link_cache_free(counts->links);
	free(cache);
	raw_stacks_finish(raw);
	return (ok);
}

void
tally_release(struct worker_counts *counts)
{
	raw_stacks_release(&counts->raw);
	table_release(&counts->origins);
	free(counts->rows_in_all);
	coverage_release(&counts->coverage);
	capture_count_release(&counts->capture);
}
