/*
 * Most samples repeat a recent one. So they are first counted as they stand in
 * the log, and each distinct chain is located only when that cache is full.
 */
#include <stdlib.h>

#include "bounds.h"
#include "tally.h"

#define CACHE_BYTES ((size_t)2 << 20)

static bool
add_stack(struct tally *tally, const struct chain_rules *rules,
    const struct chain *chain, const struct row *row)
{
	struct place places[PMCLOG_DEPTH_MAX];
	uint32_t stack[1 + PMCLOG_DEPTH_MAX];
	size_t depth = chain_places(chain, row->size, rules, places);

	if (chain_depth(row->size) == 0)
		tally->empty_chains += row->count;
	stack[0] = chain->group;
	for (size_t i = 0; i < depth; i++)
		if ((stack[1 + i] = table_add(&tally->places, &places[i],
			 sizeof(*places), 0)) == TABLE_NO_ROW)
			return (false);
	return (table_add(&tally->stacks, stack, (1 + depth) * sizeof(*stack),
		    row->count) != TABLE_NO_ROW);
}

static bool
drain(struct table *cache, struct tally *tally, const struct chain_rules *rules)
{
	for (uint32_t i = 0; i < cache->row_count; i++)
		if (!add_stack(tally, rules, table_key(cache, i),
			&cache->rows[i]))
			return (false);
	table_clear(cache);
	return (true);
}

static bool
add_sample(struct table *cache, struct tally *tally,
    const struct chain_rules *rules, const struct pmclog_record *sample)
{
	struct chain chain;
	size_t size = chain_of(&chain, rules, sample);

	coverage_add(&tally->coverage, sample);
	if (rules->origins.facets != 0) {
		struct origin origin = origin_of(&rules->origins, sample);

		if ((chain.group = table_add(&tally->origins, &origin,
			 sizeof(origin), 0)) == TABLE_NO_ROW)
			return (false);
	}
	return (table_add(cache, &chain, size, 1) != TABLE_NO_ROW);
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
	bool ok = coverage_init(&tally->coverage, task->log);
	const struct chain_rules *rules = &task->rules;
	bool takes_all = selection_takes_all(rules->selection);
	const struct pmclog_record *record;
	struct pmclog_reader *reader;
	struct table cache = { 0 };

	while (ok && (reader = worker_next_block(worker)) != NULL) {
		while (ok && (record = pmclog_reader_next(reader)) != NULL)
			if (is_wanted_sample(rules, record) &&
			    (takes_all || is_selected(tally, rules, record)))
				ok = add_sample(&cache, tally, rules, record);
		meter_step(task->meter);
		if (cache.keys_size > CACHE_BYTES)
			ok = ok && drain(&cache, tally, rules);
		if (task->places_only && tally->stacks.row_count > 0)
			table_release(&tally->stacks);
		if (tally->stacks.row_count > DISTINCT_MAX ||
		    tally->places.row_count > DISTINCT_MAX)
			worker_fail(worker, too_many(STACKS_OR_ADDRESSES));
	}
	ok = ok && drain(&cache, tally, rules);
	table_release(&cache);
	return (ok);
}

void
tally_release(struct tally *tally)
{
	table_release(&tally->places);
	table_release(&tally->stacks);
	table_release(&tally->origins);
	free(tally->rows_in_all);
	coverage_release(&tally->coverage);
}
