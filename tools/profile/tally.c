/* Counts the selected samples of the blocks that a worker takes. */
#include "tally.h"
#include "bounds.h"
#include "recent.h"

/* Where only places are wanted, stacks are kept up to here, for their memo. */
#define STACKS_SPARED 500000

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
			 sizeof(origin), 0)) == TABLE_NO_ROW)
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

	while (ok && (reader = worker_next_block(worker)) != NULL) {
		while (ok && (record = pmclog_reader_next(reader)) != NULL) {
			coverage_add_record(&tally->coverage, record);
			ok = capture_count_record(&tally->capture, record);
			if (ok && is_wanted_sample(rules, record) &&
			    (takes_all || is_selected(tally, rules, record)))
				ok = add_sample(recent, tally, rules, record);
		}
		meter_step(task->meter);
		ok = ok && located_settle(located);
		if (task->places_only &&
		    located->stacks.row_count > STACKS_SPARED)
			located_forget_stacks(located);
		if (located->stacks.row_count > DISTINCT_MAX ||
		    located->places.row_count > DISTINCT_MAX)
			worker_fail(worker, too_many(STACKS_OR_ADDRESSES));
	}
	ok = ok && drain(recent, tally, rules);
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
