/* SPDX-License-Identifier: BSD-2-Clause */
/* Counts samples on several threads, within the limits on memory. */
#include <pthread.h>

#include "libimage/code/links.h"
#include "libimage/timeline/view.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "chain_cache.h"
#include "count.h"

/* With images_only, stacks are kept up to this number, for their cache. */
#define SPARE_STACKS_MAX 500000

/* The cache of callers: of each worker, and of all together. */
#define CACHE_BYTES_MAX ((uint64_t)40 << 20)
#define CACHES_BYTES_MAX ((uint64_t)512 << 20)

/*
 * If fewer than 1 in 8 samples hit the chain cache, bypass it for 8 times as
 * many.
 */
#define BYPASS_FACTOR 8

/*
 * What the workers share. They move their stacks here when those outgrow their
 * share of memory, so the limits hold for any number of workers.
 */
struct counting {
	const struct profile *profile;
	struct counts *counts;
	int32_t *idle_pids;
	pthread_mutex_t lock; /* for all below */
	struct raw_stacks raw;
	struct table labels;
	struct pmclog_error error;
};

#define LABEL_CACHE_BITS 9

/* The group that a thread's samples of one kind have for some time. */
struct cached_group {
	struct group_key {
		int32_t pid, tid;
		uint32_t part, counter_group, flags;
	} key;
	uint32_t group;
	struct interval interval;
};

/* A worker while it counts. */
struct sample_counter {
	const struct resolver *resolver;
	const struct table *labels; /* of the counters */
	struct worker_counts counts;
	struct chain_cache *cache;
	struct view_cache *views;
	uint64_t to_bypass; /* samples */
	void *observed;	    /* for the observer */
	struct cached_group groups[1 << LABEL_CACHE_BITS];
};

static bool
add_chain(struct sample_counter *counter, const struct chain *chain,
    uint64_t count)
{
	const struct observer *observer = counter->resolver->options.observer;
	struct worker_counts *counts = &counter->counts;
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];
	size_t depth = chain_locate(counter->resolver, chain, places);

	if (chain->depth == 0)
		counts->empty_chains += count;
	if (depth == 0 ||
	    !capture_count_chain(&counts->capture, chain, places, depth, count))
		return (false);
	if (observer != NULL &&
	    !observer->chain(counter->observed,
		capture_key(&counts->capture.capture, chain->capture_row),
		labels_at(counter->labels, chain->group), places, depth, count))
		return (false);
	depth = chain_finish(counter->resolver, chain, counts->raw.links,
	    places, depth);
	return (depth > 0 &&
	    raw_stacks_add(&counts->raw, chain, places, depth, count));
}

static bool
drain_cache(struct sample_counter *counter)
{
	const struct counted_chain *counted = NULL;
	uint64_t samples = 0, hits = 0;

	chain_cache_flush(counter->cache);
	while ((counted = chain_cache_next(counter->cache, counted)) != NULL) {
		if (!add_chain(counter, &counted->chain, counted->count))
			return (false);
		samples += counted->count;
		hits += counted->count - 1;
	}
	chain_cache_clear(counter->cache);
	if (hits < samples / BYPASS_FACTOR)
		counter->to_bypass = samples * BYPASS_FACTOR;
	return (raw_stacks_flush(&counter->counts.raw));
}

/*
 * `chain` has the group of its counter so far. Slices of time are not cached.
 */
static bool
label_chain(struct sample_counter *counter, const struct pmclog_record *sample,
    struct chain *chain)
{
	const struct resolver *resolver = counter->resolver;
	unsigned mask = resolver->options.label_mask;
	struct group_key key = { .pid = sample->pid,
		.tid = sample->tid,
		.part = sample->part,
		.counter_group = chain->group,
		.flags = sample->flags };
	struct cached_group *known =
	    &counter->groups[hash_of(&key, sizeof(key), 0) %
		nitems(counter->groups)];

	if (memcmp(&known->key, &key, sizeof(key)) != 0 ||
	    !interval_has(&known->interval, sample)) {
		struct labels labels = labels_of(resolver, sample);

		labels.cpu = 0;
		*known = (struct cached_group){ .key = key,
			.group = labels_add(&counter->counts.labels, &labels) };
		if ((mask & (BY_SLICE | BY_BATCH)) == 0)
			known->interval = (mask & BY_ANY_NAME) != 0 ?
			    task_names_interval(&resolver->names, sample) :
			    (struct interval){ .before = UINT64_MAX };
	}
	chain->cpu = (mask & BY_CPU) != 0 ? sample->cpu : 0;
	return ((chain->group = known->group) != TABLE_NO_ROW);
}

/*
 * A chain that was converted lasts only until the next record, not the block.
 */
static bool
is_in_block(const struct pmclog_record *sample)
{
	return ((uintptr_t)sample->pcs - (uintptr_t)sample->bytes <=
	    sample->length);
}

/* `chain` is the cache's next, and has the capture's members. */
static bool
add_sample(struct sample_counter *counter, const struct pmclog_record *sample,
    struct chain *chain)
{
	const struct resolver *resolver = counter->resolver;

	coverage_add_cpu(&counter->counts.coverage, sample->cpu);
	view_cache_find(counter->views, resolver->timeline, sample,
	    &chain->view);
	chain->pcs = sample->pcs;
	chain->depth = sample->depth;
	chain->group = resolver->groups[sample->counter->index];
	chain->cpu = 0;
	if (resolver->options.label_mask != 0 &&
	    !label_chain(counter, sample, chain))
		return (false);
	if (counter->to_bypass > 0) {
		counter->to_bypass--;
		return (add_chain(counter, chain, 1));
	}
	chain_cache_count(counter->cache);
	if (!is_in_block(sample))
		chain_cache_flush(counter->cache);
	return (!chain_cache_is_full(counter->cache) || drain_cache(counter));
}

static bool
is_selected(struct sample_counter *counter, const struct pmclog_record *sample)
{
	const struct profile_options *options = &counter->resolver->options;
	enum reason reason = selection_reason(options->selection, sample);
	uint32_t series = options->series == NULL ?
	    0 :
	    options->series[sample->counter->event->index];

	if (reason != REASON_NONE)
		counter->counts.unselected.samples[series][reason]++;
	return (reason == REASON_NONE);
}

static bool
count_block(struct sample_counter *counter, struct pmclog_reader *reader)
{
	const struct resolver *resolver = counter->resolver;
	const struct observer *observer = resolver->options.observer;
	bool includes_all = selection_includes_all(resolver->options.selection);
	struct worker_counts *counts = &counter->counts;
	const struct pmclog_record *record;
	bool ok = true;

	while (ok && (record = pmclog_reader_next(reader)) != NULL) {
		struct chain *chain = chain_cache_room(counter->cache);

		coverage_add_record(&counts->coverage, record);
		if (is_wanted_sample(resolver, record))
			ok = capture_count_sample(&counts->capture, record,
				 chain) &&
			    (!(includes_all || is_selected(counter, record)) ||
				add_sample(counter, record, chain));
		else if (record->type == PMCLOG_TYPE_PMCALLOCATE ||
		    record->type == PMCLOG_TYPE_PMCALLOCATEDYN)
			ok = capture_count_allocation(&counts->capture, record);
		if (observer != NULL)
			ok = ok && observer->record(counter->observed, record);
	}
	chain_cache_flush(counter->cache);
	meter_step(resolver->options.meter);
	return (ok && raw_stacks_flush(&counts->raw));
}

static uint64_t
stack_bytes(const struct raw_stacks *raw, const struct table *labels)
{
	return (table_bytes(&raw->callers) + table_bytes(&raw->stacks) +
	    table_bytes(labels));
}

/* The latest stacks count as the rows that they will become. */
static uint64_t
worker_bytes(const struct worker_counts *counts)
{
	const struct raw_stacks *raw = &counts->raw;

	return (stack_bytes(raw, &counts->labels) + places_bytes(&raw->places) +
	    raw->latest_count *
		(sizeof(struct raw_stack) + 2 * sizeof(struct row)));
}

static struct pmclog_error
check_limits(const struct raw_stacks *raw, const struct table *labels)
{
	if (raw->places.count > ADDRESSES_MAX)
		return (too_many_addresses());
	return (check_counts(raw->stacks.row_count, stack_bytes(raw, labels),
	    STACKS_OR_ADDRESSES));
}

/* Moves a worker's flushed stacks to the shared ones. */
static struct pmclog_error
hand_over(struct counting *shared, struct worker_counts *counts)
{
	uint32_t count = counts->labels.row_count;
	uint32_t *groups = array_new(count, sizeof(*groups));
	struct pmclog_error error;

	pthread_mutex_lock(&shared->lock);
	if (!is_error(shared->error)) {
		bool ok = groups != NULL &&
		    table_absorb(&shared->labels, &counts->labels, groups) &&
		    raw_stacks_absorb(&shared->raw, &counts->raw,
			count > 0 ? groups : NULL);

		shared->error = ok ?
		    check_limits(&shared->raw, &shared->labels) :
		    memory_error();
	}
	error = shared->error;
	pthread_mutex_unlock(&shared->lock);
	free(groups);
	return (error);
}

/* Keeps a worker to its share of memory. The last call drains its cache. */
static struct pmclog_error
limit_memory(struct sample_counter *counter, struct counting *shared,
    bool is_last)
{
	struct worker_counts *counts = &counter->counts;
	struct raw_stacks *raw = &counts->raw;
	size_t workers = shared->counts->worker_count;
	bool is_large = !is_last &&
	    worker_bytes(counts) > thread_share(MAX(workers, 2));
	bool hands_over = is_large && workers > 1;

	/* The caches refer to the labels, which a handover takes away. */
	if (hands_over)
		memset(counter->groups, 0, sizeof(counter->groups));
	if ((is_last || hands_over) && !drain_cache(counter))
		return (memory_error());
	/* The limits count distinct stacks. */
	if (is_last && raw->stacks.row_count > 0 && !raw_stacks_sum_latest(raw))
		return (memory_error());
	if (counter->resolver->options.images_only &&
	    (is_last || is_large || raw_stacks_count(raw) > SPARE_STACKS_MAX))
		raw_stacks_forget_stacks(raw);
	return (hands_over ? hand_over(shared, counts) :
			     check_limits(raw, &counts->labels));
}

static bool
count_blocks(struct worker *worker, void *context)
{
	struct counting *shared = context;
	const struct resolver *resolver = &shared->profile->resolver;
	const struct observer *observer = resolver->options.observer;
	bool has_links = restores_callers(resolver);
	struct sample_counter counter = { .resolver = resolver,
		.labels = &shared->profile->labels,
		.observed = observer == NULL ?
		    NULL :
		    observer->start(observer->context),
		.counts.raw.cache_max = MIN(CACHE_BYTES_MAX,
		    CACHES_BYTES_MAX / shared->counts->worker_count),
		.counts.raw.links = has_links ? link_cache_new() : NULL,
		.cache = calloc(1, sizeof(struct chain_cache)),
		.views = calloc(1, sizeof(struct view_cache)) };
	bool ok = counter.cache != NULL && counter.views != NULL &&
	    (counter.observed != NULL || observer == NULL) &&
	    (counter.counts.raw.links != NULL || !has_links) &&
	    coverage_init(&counter.counts.coverage, resolver->options.log) &&
	    capture_count_start(&counter.counts.capture, resolver,
		shared->idle_pids);

	for (bool is_last = false; ok && !is_last;) {
		struct pmclog_reader *reader = worker_next_block(worker);
		struct pmclog_error error;

		is_last = reader == NULL;
		ok = is_last || count_block(&counter, reader);
		if (ok &&
		    (error = limit_memory(&counter, shared, is_last)).fault !=
			PMCLOG_FAULT_NONE) {
			worker_fail(worker, error);
			break;
		}
	}
	if (counter.observed != NULL)
		ok = observer->finish(counter.observed) && ok;
	free(counter.cache);
	free(counter.views);
	raw_stacks_finish(&counter.counts.raw);
	shared->counts->workers[worker_index(worker)] = counter.counts;
	return (ok);
}

/* Once some stacks are shared, all must be, for the limits to hold exactly. */
static struct pmclog_error
run_workers(struct counts *counts, const struct profile *profile)
{
	const struct resolver *resolver = &profile->resolver;
	const struct pmclog_file *log = resolver->options.log;
	struct worker_counts *all = counts->workers;
	struct counting shared = { .profile = profile,
		.counts = counts,
		.idle_pids = idle_pids_find(log),
		.lock = PTHREAD_MUTEX_INITIALIZER };
	struct pmclog_error error;

	if (shared.idle_pids == NULL)
		return (memory_error());
	meter_begin(resolver->options.meter, "counting",
	    pmclog_file_blocks(log));
	error = workers_run(log, counts->worker_count, count_blocks, &shared);
	if (shared.raw.places.count > 0) {
		for (size_t i = 0; i < counts->worker_count && !is_error(error);
		     i++)
			error = hand_over(&shared, &all[i]);
		raw_stacks_release(&all[0].raw);
		all[0].raw = shared.raw;
		table_swap(&all[0].labels, &shared.labels);
	} else {
		raw_stacks_release(&shared.raw);
	}
	table_release(&shared.labels);
	free(shared.idle_pids);
	pthread_mutex_destroy(&shared.lock);
	return (error);
}

static struct pmclog_error
merge_worker(struct counts *counts, struct profile *profile,
    struct worker_counts *worker)
{
	profile->empty_chains += worker->empty_chains;
	unselected_add(&profile->unselected, &worker->unselected);
	coverage_merge(&profile->coverage, &worker->coverage);
	worker->place_count = worker->raw.places.count;
	worker->merged_rows = array_new(worker->place_count, sizeof(uint32_t));
	if (worker->merged_rows == NULL ||
	    !capture_count_finish(&worker->capture, &profile->capture) ||
	    !places_absorb(&counts->places, &worker->raw.places,
		worker->merged_rows))
		return (memory_error());
	return (counts->places.count > ADDRESSES_MAX ? too_many_addresses() :
						       no_error());
}

struct pmclog_error
counts_collect(struct counts *counts, struct profile *profile)
{
	const struct profile_options *options = &profile->resolver.options;
	size_t workers = workers_count(options->log, options->jobs);
	struct pmclog_error error;

	if ((counts->workers = array_new(workers, sizeof(*counts->workers))) ==
		NULL ||
	    !coverage_init(&profile->coverage, options->log))
		return (memory_error());
	counts->worker_count = workers;
	error = run_workers(counts, profile);
	for (size_t i = 0; i < workers && !is_error(error); i++)
		error = merge_worker(counts, profile, &counts->workers[i]);
	return (error);
}

void
counts_release(struct counts *counts)
{
	for (size_t i = 0; i < counts->worker_count; i++) {
		struct worker_counts *worker = &counts->workers[i];

		raw_stacks_release(&worker->raw);
		table_release(&worker->labels);
		free(worker->merged_rows);
		coverage_release(&worker->coverage);
		capture_count_release(&worker->capture);
	}
	free(counts->workers);
	places_release(&counts->places);
}
