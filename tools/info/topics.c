/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Counts records and chains by topic. Samples that belong to the same rows are
 * first counted in a cache, and reach the table together.
 */
#include "log_stats.h"

#define CACHE_BITS 12

/* Samples of one process on one CPU, in one slice of time. */
struct cached_samples {
	const struct pmclog_counter *counter; /* NULL in a free entry */
	int32_t pid;
	uint32_t cpu_and_flags;
	struct interval named; /* in which the process has this name and jail */
	uint64_t first_time, last_time; /* of the slice */
	uint64_t count;
	uint32_t part, name, jail, slice;
};

/* One worker's. */
struct topic_counter {
	struct topics *topics;
	struct table rows;
	struct cached_samples cache[1 << CACHE_BITS];
};

/* What some rows have in common. */
struct row_sink {
	struct table *table;
	uint32_t part, event;
	uint64_t rate, samples;
	bool ok;
};

static void
add(struct row_sink *sink, struct stat_row row)
{
	row.part = sink->part;
	row.event = row.topic <= TOPIC_MISSING ? ALL_EVENTS : sink->event;
	row.rate = row.topic == TOPIC_MISSING ? 0 : sink->rate;
	sink->ok &= table_add(sink->table, &row, STAT_KEY_SIZE,
			sink->samples) != TABLE_NO_ROW;
}

#define ADD(sink, ...) add(sink, (struct stat_row){ .topic = __VA_ARGS__ })

static bool
finish_rows(struct topic_counter *counter, const struct row_sink *sink)
{
	return (sink->ok && merger_offer(&counter->topics->rows, sink->table));
}

static bool
add_allocation(struct topic_counter *counter,
    const struct pmclog_record *record)
{
	const struct pmclog_counter *allocated = record->counter;
	struct row_sink sink = { .table = &counter->rows,
		.part = record->part,
		.event = allocated->event->index,
		.ok = true };

	ADD(&sink, TOPIC_EVENT, .number = sink.event);
	ADD(&sink, TOPIC_COUNTER, .number = allocated->mode,
	    .value = (allocated->flags & PMCLOG_COUNTER_CALLCHAINS) != 0);
	if (allocated->rate != 0)
		ADD(&sink, TOPIC_RATE, .value = allocated->rate);
	if (allocated->mode == PMCLOG_MODE_SYSTEM_SAMPLING)
		ADD(&sink, TOPIC_CPU, .number = allocated->cpu);
	return (finish_rows(counter, &sink));
}

static bool
add_cached(struct topic_counter *counter, const struct cached_samples *samples)
{
	struct row_sink sink = { .table = &counter->rows,
		.part = samples->part,
		.samples = samples->count,
		.ok = true };

	if (samples->counter == NULL)
		return (true);
	sink.event = samples->counter->event->index;
	sink.rate = samples->counter->rate;
	ADD(&sink, TOPIC_EVENT, .number = sink.event);
	ADD(&sink, TOPIC_CPU, .number = samples->cpu_and_flags >> 16);
	ADD(&sink, TOPIC_PROCESS, .number = samples->pid,
	    .value = samples->name);
	if (task_names_have_jails(&counter->topics->stats->names))
		ADD(&sink, TOPIC_JAIL, .value = samples->jail);
	ADD(&sink, TOPIC_SLICE, .number = samples->slice);
	if ((samples->cpu_and_flags & PMCLOG_SAMPLE_USER) != 0)
		ADD(&sink, TOPIC_USER);
	return (finish_rows(counter, &sink));
}

static uint32_t
cpu_and_flags_of(const struct pmclog_record *sample)
{
	return ((uint32_t)sample->cpu << 16 | sample->flags);
}

/* The first and the last slice also take what lies beyond them. */
static struct cached_samples
samples_like(const struct log_stats *stats, const struct pmclog_record *sample)
{
	struct slicing slicing = slicing_of(stats, sample->part);
	uint64_t slice = sample->time < slicing.start ?
	    0 :
	    MIN((sample->time - slicing.start) / slicing.ticks,
		slicing.count - 1);
	uint64_t start = slicing.start + slice * slicing.ticks;

	return ((struct cached_samples){ .counter = sample->counter,
	    .pid = sample->pid,
	    .cpu_and_flags = cpu_and_flags_of(sample),
	    .named = task_names_interval(&stats->names, sample),
	    .first_time = slice == 0 ? 0 : start,
	    .last_time = slice == slicing.count - 1 ? UINT64_MAX :
						      start + slicing.ticks - 1,
	    .count = 1,
	    .part = sample->part,
	    .name = name_of_process(&stats->names, sample),
	    .jail = jail_of_process(&stats->names, sample),
	    .slice = slice });
}

static bool
add_sample(struct topic_counter *counter, const struct pmclog_record *sample)
{
	uint32_t cpu_and_flags = cpu_and_flags_of(sample);
	uint64_t key = ((uint64_t)cpu_and_flags << 32 | (uint32_t)sample->pid) +
	    ((uintptr_t)sample->counter << 12);
	struct cached_samples *known =
	    &counter->cache[key * HASH_STEP >> (64 - CACHE_BITS)];

	if (known->counter == sample->counter && known->pid == sample->pid &&
	    known->cpu_and_flags == cpu_and_flags &&
	    known->part == sample->part &&
	    interval_has(&known->named, sample) &&
	    sample->time >= known->first_time &&
	    sample->time <= known->last_time) {
		known->count++;
		return (true);
	}
	if (!add_cached(counter, known))
		return (false);
	*known = samples_like(counter->topics->stats, sample);
	return (true);
}

static bool
add_record(void *counter, const struct pmclog_record *record)
{
	if (pmclog_is_sample(record))
		return (add_sample(counter, record));
	return ((record->type != PMCLOG_TYPE_PMCALLOCATE &&
		    record->type != PMCLOG_TYPE_PMCALLOCATEDYN) ||
	    add_allocation(counter, record));
}

static const struct pmcimage_info *
image_at(const struct pmcimage_place *place)
{
	return (place->image == NULL ? NULL : pmcimage_info_of(place->image));
}

/* A sample counts once for each image, however often its chain goes there. */
static void
add_missing(struct row_sink *sink, const struct pmcimage_place *places,
    size_t depth)
{
	const struct pmcimage_info *seen[PMCLOG_DEPTH_MAX], *image;
	size_t count = 0;

	for (size_t i = 0; i < depth; i++) {
		size_t at = 0;

		if ((i > 0 && places[i].image == places[i - 1].image) ||
		    (image = image_at(&places[i])) == NULL ||
		    image->status == PMCIMAGE_FOUND)
			continue;
		while (at < count && seen[at] != image)
			at++;
		if (at < count)
			continue;
		seen[count++] = image;
		ADD(sink, TOPIC_MISSING, .image = image);
	}
}

static bool
add_chain(void *state, const struct event_key *event,
    const struct labels *labels, const struct pmcimage_place *places,
    size_t depth, uint64_t samples)
{
	struct topic_counter *counter = state;
	struct row_sink sink = { .table = &counter->rows,
		.part = event->part,
		.event = event->event,
		.rate = labels->rate,
		.samples = samples,
		.ok = true };

	ADD(&sink, TOPIC_IMAGE, .image = image_at(places));
	add_missing(&sink, places, depth);
	return (finish_rows(counter, &sink));
}

static void *
start(void *topics)
{
	struct topic_counter *counter = calloc(1, sizeof(*counter));

	if (counter != NULL)
		counter->topics = topics;
	return (counter);
}

static bool
finish(void *state)
{
	struct topic_counter *counter = state;
	bool ok = true;

	for (size_t i = 0; ok && i < nitems(counter->cache); i++)
		ok = add_cached(counter, &counter->cache[i]);
	ok = ok && merger_add(&counter->topics->rows, &counter->rows);
	table_release(&counter->rows);
	free(counter);
	return (ok);
}

struct observer
topics_observer(struct topics *topics)
{
	return ((struct observer){ .context = topics,
	    .start = start,
	    .record = add_record,
	    .chain = add_chain,
	    .finish = finish });
}
