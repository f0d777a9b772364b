/*
 * Most samples repeat a recent one. So they are first counted as they stand in
 * the log, and each distinct chain is located only when that cache is full.
 */
#include <stdlib.h>
#include <string.h>

#include "bounds.h"
#include "tally.h"

#define CACHE_BYTES ((size_t)2 << 20)

/* A key of the cache, which ends after the last pc. */
struct chain {
	struct pmcimage_view view;
	uint64_t pcs[PMCLOG_DEPTH_MAX];
};

static uint32_t
add_place(struct tally *tally, struct pmcimage_place located)
{
	struct place place = place_key(located);

	return (table_add(&tally->places, &place, sizeof(place), 0));
}

static bool
add_stack(struct tally *tally, const struct chain *chain, size_t depth,
    uint64_t count)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];
	uint32_t stack[PMCLOG_DEPTH_MAX];

	pmcimage_locate_chain(chain->view, chain->pcs, depth, places);
	if (depth == 0) {
		tally->empty_chains += count;
		places[depth++] = (struct pmcimage_place){ NULL };
	}
	for (size_t i = 0; i < depth; i++)
		if ((stack[i] = add_place(tally, places[depth - 1 - i])) ==
		    TABLE_NO_ROW)
			return (false);
	return (table_add(&tally->stacks, stack, depth * sizeof(*stack),
		    count) != TABLE_NO_ROW);
}

static bool
drain(struct table *cache, struct tally *tally)
{
	for (uint32_t i = 0; i < cache->row_count; i++) {
		const struct row *row = &cache->rows[i];
		size_t size = row->size - offsetof(struct chain, pcs);

		if (!add_stack(tally, table_key(cache, i),
			size / sizeof(uint64_t), row->count))
			return (false);
	}
	table_clear(cache);
	return (true);
}

static bool
add_sample(struct table *cache, const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample)
{
	size_t size = sample->depth * sizeof(uint64_t);
	struct chain chain;

	chain.view = pmcimage_view_of(timeline, sample);
	memcpy(chain.pcs, sample->pcs, size);
	return (table_add(cache, &chain, offsetof(struct chain, pcs) + size,
		    1) != TABLE_NO_ROW);
}

bool
tally_count(struct tally *tally, struct worker *worker,
    const struct tally_task *task)
{
	bool ok = coverage_init(&tally->coverage, task->log);
	bool takes_all = selection_takes_all(task->selection);
	const struct pmclog_record *record;
	struct pmclog_reader *reader;
	struct table cache = { 0 };

	while (ok && (reader = worker_next_block(worker)) != NULL) {
		while (ok && (record = pmclog_reader_next(reader)) != NULL) {
			if (!pmclog_is_sample(record) ||
			    (task->event != NULL &&
				record->counter->event != task->event))
				continue;
			if (!takes_all &&
			    !selection_takes(task->selection, record)) {
				tally->unselected++;
				continue;
			}
			coverage_add(&tally->coverage, record);
			ok = add_sample(&cache, task->timeline, record);
		}
		if (cache.keys_size > CACHE_BYTES)
			ok = ok && drain(&cache, tally);
		if (task->event == NULL && tally->stacks.row_count > 0)
			table_release(&tally->stacks);
		if (tally->stacks.row_count > DISTINCT_MAX ||
		    tally->places.row_count > DISTINCT_MAX)
			worker_fail(worker, too_many(STACKS_OR_ADDRESSES));
	}
	ok = ok && drain(&cache, tally);
	table_release(&cache);
	return (ok);
}

void
tally_release(struct tally *tally)
{
	table_release(&tally->places);
	table_release(&tally->stacks);
	free(tally->rows_in_all);
	coverage_release(&tally->coverage);
}
