/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the runs of a file, or cuts its one run into slices. Slices have about
 * equally many samples, so that a pause or a wild stamp leaves none empty.
 */
#include "libpmclog/support/error.h"
#include "libpmclog/support/threads/parallel_count.h"

#include "batches.h"
#include "units.h"

/* A run is not whole if more than 1 in this many samples were dropped. */
#define DROPPED_PART 100

/* What a process has done. These are the bits of a row's count. */
enum {
	WAS_ATTACHED = 1,
	WAS_NAMED = 2, /* before any exec, so it was running */
	WAS_FORKED = 4,
	DID_EXEC = 8,
	DID_EXIT = 16
};

struct run_check {
	struct table processes; /* pid -> what it has done */
	bool logs_exits;
};

static bool
follow(struct run_check *check, const struct pmclog_record *record)
{
	int32_t pid = record->pid;
	uint64_t *done, bit;
	uint32_t row;

	switch (record->type) {
	case PMCLOG_TYPE_PMCATTACH:
		bit = WAS_ATTACHED;
		break;
	case PMCLOG_TYPE_PROC_CREATE:
		bit = WAS_NAMED;
		break;
	case PMCLOG_TYPE_PROCFORK:
		bit = WAS_FORKED;
		pid = record->child;
		break;
	case PMCLOG_TYPE_PROCEXEC:
		bit = DID_EXEC;
		break;
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		bit = DID_EXIT;
		break;
	default:
		return (true);
	}
	if ((row = table_add(&check->processes, &pid, sizeof(pid), 0)) ==
	    TABLE_NO_ROW)
		return (false);
	done = &check->processes.rows[row].count;
	if (bit != WAS_NAMED || (*done & DID_EXEC) == 0)
		*done |= bit;
	return (true);
}

/*
 * The recorders attach their counters to a child, which then starts the
 * command. A process that was already running has no exec. Forked ones do not
 * matter.
 */
static bool
is_whole(const struct run_check *check)
{
	bool has_command = false;

	for (uint32_t i = 0; i < check->processes.row_count; i++) {
		uint64_t done = check->processes.rows[i].count;

		if ((done & WAS_FORKED) != 0 ||
		    (done & (WAS_ATTACHED | DID_EXEC)) == 0)
			continue;
		if ((done & DID_EXEC) == 0 ||
		    (check->logs_exits &&
			(done & (WAS_NAMED | DID_EXIT)) != DID_EXIT))
			return (false);
		has_command = true;
	}
	return (has_command);
}

static int
histories_are_whole(const struct pmclog_file *log, struct pmclog_reader *reader)
{
	const struct pmclog_record *record;
	int result = 1;

	pmclog_reader_history(reader);
	record = pmclog_reader_next(reader);
	for (size_t i = 0; result > 0 && i < pmclog_file_parts(log); i++) {
		struct run_check check = {
			.logs_exits =
			    is_from_pmclog_record(pmclog_file_part(log, i))
		};
		bool ok = true;

		for (; ok && record != NULL && record->part == i;
		     record = pmclog_reader_next(reader))
			ok = follow(&check, record);
		result = ok ? is_whole(&check) : -1;
		table_release(&check.processes);
	}
	return (result);
}

static bool
samples_only_processes(const struct pmclog_file *log, const uint32_t *series)
{
	const struct pmclog_counter *counter;

	for (size_t i = 0; (counter = pmclog_file_counter(log, i)) != NULL; i++)
		if (series[counter->event->index] != NO_SERIES &&
		    counter->mode == PMCLOG_MODE_SYSTEM_SAMPLING)
			return (false);
	return (true);
}

static bool
has_lost_samples(const struct pmclog_file *log, uint64_t samples)
{
	const struct pmclog_part *part;
	uint64_t dropped = 0;

	for (size_t i = 0; (part = pmclog_file_part(log, i)) != NULL; i++) {
		if (!part->is_closed || part->overwritten > 0 ||
		    part->uncounted_drops > 0)
			return (true);
		dropped += part->dropped;
	}
	return (dropped > samples / DROPPED_PART);
}

/*
 * Whether each part of `log` holds a command's whole run, from its exec to its
 * exit: 1 or 0, or -1 if out of memory. The `series` have `samples` samples.
 */
static int
holds_whole_runs(const struct pmclog_file *log, const uint32_t *series,
    uint64_t samples)
{
	struct pmclog_reader *reader;
	int result;

	if (!samples_only_processes(log, series) ||
	    has_lost_samples(log, samples))
		return (0);
	if ((reader = pmclog_reader_new(log)) == NULL)
		return (-1);
	result = histories_are_whole(log, reader);
	pmclog_reader_free(reader);
	return (result);
}

/* The edges of the slices come from about this many samples. */
#define STAMPS_WANTED 65536

#define SLICE_SAMPLES_MIN 8
#define SLICES_MIN 8

struct stamp_search {
	const struct batch_options *options;
	bool by_offset;
	uint64_t stride; /* 1 in this many stamps is kept */
};

struct stamp {
	uint64_t value, samples;
};

static uint64_t
stamp_of(const struct pmclog_record *sample, bool by_offset)
{
	return (by_offset ? sample->offset : sample->time);
}

uint32_t
batch_of(const struct batch_rules *rules, const struct pmclog_record *sample)
{
	uint64_t stamp = stamp_of(sample, rules->by_offset);
	uint32_t next;

	if (rules->slices == 0)
		return (rules->of_part[sample->part]);
	BISECT(next, 1, rules->slices, rules->starts[next] <= stamp);
	return (next - 1);
}

static bool
is_of_series(const struct batch_options *options,
    const struct pmclog_record *record)
{
	return (record->counter != NULL &&
	    options->series[record->counter->event->index] != NO_SERIES);
}

/* Unlike the hash of the tables, this is the same in every process. */
static bool
is_kept(uint64_t stamp, uint64_t stride)
{
	return ((stamp * UINT64_C(0x9e3779b97f4a7c15) >> 32) % stride == 0);
}

static bool
count_stamp(struct table *stamps, const struct pmclog_record *record,
    const void *context, void *scratch)
{
	const struct stamp_search *search = context;
	uint64_t stamp = stamp_of(record, search->by_offset);

	(void)scratch;
	if (!pmclog_is_sample(record) ||
	    !is_of_series(search->options, record) ||
	    !is_kept(stamp, search->stride) ||
	    !selection_includes(search->options->selection, record))
		return (true);
	return (table_add(stamps, &stamp, sizeof(stamp), 1) != TABLE_NO_ROW);
}

static int
by_value(const void *left, const void *right)
{
	const struct stamp *a = left, *b = right;

	return (COMPARE(a->value, b->value));
}

/* Samples with one stamp stay together, so there may be fewer slices. */
static void
place_slices(struct batch_rules *rules, const struct stamp *stamps,
    size_t count, uint64_t stride)
{
	uint64_t samples = 0, before = 0, wanted;

	for (size_t i = 0; i < count; i++)
		samples += stamps[i].samples;
	wanted = MIN(BATCHES_MAX, samples * stride / SLICE_SAMPLES_MIN);
	for (size_t i = 0; i < count && rules->slices < wanted; i++) {
		if (before * wanted >= rules->slices * samples)
			rules->starts[rules->slices++] = stamps[i].value;
		before += stamps[i].samples;
	}
	if (rules->slices < SLICES_MIN)
		rules->slices = 0;
}

static void
measure_slices(struct batches *batches, const struct batch_rules *rules,
    const struct pmclog_part *part, uint64_t last_stamp)
{
	batches->are_slices = true;
	batches->count = rules->slices;
	for (uint32_t i = 0; i < rules->slices; i++) {
		uint64_t end = i + 1 < rules->slices ? rules->starts[i + 1] :
						       last_stamp;

		batches->sizes[i] = (struct batch_size){ 0 };
		if (!rules->by_offset && part->tsc_freq != 0)
			batches->sizes[i].seconds = (double)(end -
							rules->starts[i]) /
			    (double)part->tsc_freq;
	}
}

static struct pmclog_error
slice(struct batches *batches, struct batch_rules *rules,
    const struct batch_options *options)
{
	const struct pmclog_part *part = pmclog_file_part(options->log, 0);
	struct stamp_search search = { .options = options,
		.by_offset = part->in_file_order,
		.stride = samples_of_series(options->log, options->series) /
			STAMPS_WANTED +
		    1 };
	struct table table = { 0 };
	struct pmclog_error error = parallel_count(&table, options->log,
	    &(struct count_task){ .count = count_stamp,
		.context = &search,
		.things = "stamps" },
	    options->jobs);
	size_t count = table.row_count;
	struct stamp *stamps = array_new(count, sizeof(*stamps));

	if (!is_error(error) && stamps == NULL)
		error.fault = PMCLOG_FAULT_MEMORY;
	if (!is_error(error) && count > 0) {
		for (uint32_t i = 0; i < count; i++)
			stamps[i] = (struct stamp){
				.value = *(const uint64_t *)table_key(&table,
				    i),
				.samples = table.rows[i].count
			};
		qsort(stamps, count, sizeof(*stamps), by_value);
		rules->by_offset = search.by_offset;
		place_slices(rules, stamps, count, search.stride);
		if (rules->slices > 0)
			measure_slices(batches, rules, part,
			    stamps[count - 1].value);
	}
	free(stamps);
	table_release(&table);
	return (error);
}

static double
seconds_of(const struct batch_options *options, uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(options->log, index);
	const struct selection *selection = options->selection;
	uint64_t from = part->start_time, to = part->end_time;

	if (selection->windows != NULL && !selection->inverted) {
		from = MAX(from, selection->windows[index].from);
		to = MIN(to, selection->windows[index].to);
	}
	return (part->tsc_freq == 0 || to <= from ?
		0 :
		(double)(to - from) / (double)part->tsc_freq);
}

/* Returns the run's batch. */
static uint32_t
add_run(struct batches *batches, const struct batch_options *options,
    uint32_t part)
{
	uint32_t batch = batches->runs++ % BATCHES_MAX;

	batches->count = MIN(batches->runs, BATCHES_MAX);
	batches->sizes[batch].runs++;
	batches->sizes[batch].seconds += seconds_of(options, part);
	return (batch);
}

static bool
count_part(struct table *parts, const struct pmclog_record *record,
    const void *options, void *scratch)
{
	(void)scratch;
	return (!is_of_series(options, record) ||
	    table_add(parts, &record->part, sizeof(record->part), 1) !=
		TABLE_NO_ROW);
}

/* A part that did not count the event is no run of it. */
static struct pmclog_error
add_joined_runs(struct batches *batches, struct batch_rules *rules,
    const struct batch_options *options)
{
	struct table parts = { 0 };
	struct pmclog_error error = parallel_count(&parts, options->log,
	    &(struct count_task){ .count = count_part,
		.context = options,
		.things = "joined logs" },
	    options->jobs);

	for (uint32_t i = 0; i < pmclog_file_parts(options->log); i++)
		if (table_count(&parts, &i, sizeof(i)) > 0)
			rules->of_part[i] = add_run(batches, options, i);
	table_release(&parts);
	return (error);
}

struct pmclog_error
batches_add(struct batches *batches, struct batch_rules *rules,
    const struct batch_options *options)
{
	size_t parts = pmclog_file_parts(options->log);
	int is_whole = holds_whole_runs(options->log, options->series,
	    samples_of_series(options->log, options->series));

	*rules = (struct batch_rules){ .of_part = array_new(parts,
					   sizeof(*rules->of_part)) };
	if (rules->of_part == NULL || is_whole < 0)
		return (memory_error());
	batches->has_partial |= !is_whole ||
	    options->selection->windows != NULL;
	if (parts > 1)
		return (add_joined_runs(batches, rules, options));
	rules->of_part[0] = add_run(batches, options, 0);
	return (options->is_only_file ? slice(batches, rules, options) :
					no_error());
}
