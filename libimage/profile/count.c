/* Counts the selected samples of the blocks that a worker takes. */
#include "chain_cache.h"
#include "count.h"
#include "libpmclog/support/bounds.h"

/* Where only places are wanted, stacks are kept up to here, for their memo. */
#define STACKS_SPARED 500000

/* For the memo of each worker, and for those of all. */
#define MEMO_BYTES_MAX ((uint64_t)40 << 20)
#define MEMOS_BYTES_MAX ((uint64_t)512 << 20)

/* A cache that saved under one part in so many rests so many times as long. */
#define RECENT_TRIAL 8

static bool
add_chain(struct tally *tally, const struct chain_rules *rules,
    const struct chain *chain, uint64_t count)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];
	size_t depth = chain_locate(chain, rules, places);

	if (chain->depth == 0)
		tally->empty_chains += count;
	if (!capture_count_chain(&tally->capture, chain, places, depth, count))
		return (false);
	if (chain->depth > rules->depth) {
		struct chain cut = *chain;

		cut.depth = rules->depth;
		depth = chain_locate(&cut, rules, places);
	}
	if (rules->infers_callers)
		depth = links_restore(tally->links, chain->view, places, depth);
	return (located_add(&tally->located, chain->group, places, depth,
	    count));
}

static bool
drain(struct recent *recent, struct tally *tally,
    const struct chain_rules *rules)
{
	const struct counted_chain *counted = NULL;
	uint64_t samples = 0, saved = 0;

	recent_settle(recent);
	while ((counted = recent_next(recent, counted)) != NULL) {
		if (!add_chain(tally, rules, &counted->chain, counted->count))
			return (false);
		samples += counted->count;
		saved += counted->count - 1;
	}
	recent_clear(recent);
	if (saved < samples / RECENT_TRIAL)
		tally->uncached = samples * RECENT_TRIAL;
	return (located_settle(&tally->located));
}

static bool
add_sample(struct recent *recent, struct tally *tally,
    const struct chain_rules *rules, const struct pmclog_record *sample)
{
	struct chain chain = capture_count_sample(&tally->capture, sample);

	coverage_add_cpu(&tally->coverage, sample->cpu);
	if (rules->origins.facets != 0) {
		struct origin origin = origin_of(&rules->origins, sample);

		if ((chain.group = table_add(&tally->origins, &origin,
			 origin_size(&origin), 0)) == TABLE_NO_ROW)
			return (false);
	}
	if (tally->uncached > 0) {
		tally->uncached--;
		return (add_chain(tally, rules, &chain, 1));
	}
	recent_count(recent, &chain);
	return (!recent_is_full(recent) || drain(recent, tally, rules));
}

static bool
is_selected(struct tally *tally, const struct chain_rules *rules,
    const struct pmclog_record *sample)
{
	enum reason reason = selection_judge(rules->selection, sample);
	const uint32_t *series = rules->origins.series;

	if (reason != REASON_NONE)
		tally->unselected.samples[series == NULL ?
			0 :
			series[sample->counter->event->index]][reason]++;
	return (reason == REASON_NONE);
}

static uint64_t
stack_bytes(const struct located *located, const struct table *origins)
{
	return (table_bytes(&located->callers) + table_bytes(&located->stacks) +
	    table_bytes(origins));
}

static struct pmclog_error
check_limits(const struct located *located, const struct table *origins)
{
	if (located->places.row_count > ADDRESSES_MAX)
		return (too_many_addresses());
	return (check_counts(located->stacks.row_count,
	    stack_bytes(located, origins), STACKS_OR_ADDRESSES));
}

struct pmclog_error
tally_hand_over(struct tally *tally, struct shared_stacks *shared)
{
	uint32_t count = tally->origins.row_count;
	uint32_t *groups = array_new(count, sizeof(*groups));
	struct pmclog_error error;

	pthread_mutex_lock(&shared->lock);
	if (shared->limit.fault == PMCLOG_FAULT_NONE)
		shared->limit = groups != NULL &&
			table_absorb(&shared->origins, &tally->origins,
			    groups) &&
			located_absorb(&shared->located, &tally->located,
			    count > 0 ? groups : NULL) ?
		    check_limits(&shared->located, &shared->origins) :
		    memory_error_unless(false);
	error = shared->limit;
	pthread_mutex_unlock(&shared->lock);
	free(groups);
	return (error);
}

/* Stops the workers at a limit. Returns false when memory runs out. */
static bool
keep_to_share(struct recent *recent, struct tally *tally, struct worker *worker,
    const struct tally_task *task)
{
	struct located *located = &tally->located;
	size_t workers = task->shared->workers;
	bool is_large = stack_bytes(located, &tally->origins) +
		table_bytes(&located->places) >
	    thread_share(MOST(workers, 2));
	struct pmclog_error error;

	/* The recent chains refer to the origins, which a handover takes. */
	if (is_large && workers > 1 && !drain(recent, tally, &task->rules))
		return (false);
	if (task->places_only &&
	    (is_large || located->stacks.row_count > STACKS_SPARED))
		located_forget_stacks(located);
	error = is_large && workers > 1 ?
	    tally_hand_over(tally, task->shared) :
	    check_limits(located, &tally->origins);
	if (error.fault != PMCLOG_FAULT_NONE)
		worker_fail(worker, error);
	return (true);
}

bool
tally_count(struct tally *tally, struct worker *worker,
    const struct tally_task *task)
{
	struct recent *recent = calloc(1, sizeof(*recent));
	const struct chain_rules *rules = &task->rules;
	bool ok = recent != NULL &&
	    coverage_init(&tally->coverage, task->log) &&
	    capture_count_start(&tally->capture, task->log, rules,
		task->idle_pids);
	bool takes_all = selection_takes_all(rules->selection);
	const struct pmclog_record *record;
	struct pmclog_reader *reader;
	struct located *located = &tally->located;
	struct pmclog_error error;

	located->memo_max = LEAST(MEMO_BYTES_MAX,
	    MEMOS_BYTES_MAX / task->shared->workers);
	ok = ok && (tally->links = link_cache_new()) != NULL;
	while (ok && (reader = worker_next_block(worker)) != NULL) {
		while (ok && (record = pmclog_reader_next(reader)) != NULL) {
			coverage_add_record(&tally->coverage, record);
			ok = capture_count_record(&tally->capture, record);
			if (ok && is_wanted_sample(rules, record) &&
			    (takes_all || is_selected(tally, rules, record)))
				ok = add_sample(recent, tally, rules, record);
		}
		meter_step(task->meter);
		ok = ok && located_settle(located) &&
		    keep_to_share(recent, tally, worker, task);
	}
	ok = ok && drain(recent, tally, rules);
	if (task->places_only)
		located_forget_stacks(located);
	if (ok &&
	    (error = check_limits(located, &tally->origins)).fault !=
		PMCLOG_FAULT_NONE)
		worker_fail(worker, error);
	ok = ok && !link_cache_failed(tally->links);
	link_cache_free(tally->links);
	free(recent);
	located_finish(located);
	return (ok);
}

void
tally_release(struct tally *tally)
{
	located_release(&tally->located);
	table_release(&tally->origins);
	free(tally->rows_in_all);
	coverage_release(&tally->coverage);
	capture_count_release(&tally->capture);
}
