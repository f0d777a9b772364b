/*
 * Finds the runs of a file, or cuts its one run into slices. Slices have about
 * equally many samples, so that a pause or a wild stamp leaves none empty.
 */
#include "libpmclog/support/array.h"

#include "batches.h"
#include "libimage/profile/labels.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/parallel_count.h"
#include "selection.h"
#include "wholerun.h"

/* The edges of the slices come from about so many of an event's samples. */
#define STAMPS_WANTED 65536

#define SLICE_SAMPLES_MIN 8
#define SLICES_MIN 8

struct stamp_search {
	const struct batch_task *task;
	bool by_offset;
	uint64_t stride; /* one stamp in so many is kept */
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
is_of_series(const struct batch_task *task, const struct pmclog_record *record)
{
	return (record->counter != NULL &&
	    task->series[record->counter->event->index] != NO_SERIES);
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
	if (!pmclog_is_sample(record) || !is_of_series(search->task, record) ||
	    !is_kept(stamp, search->stride) ||
	    !selection_takes(search->task->selection, record))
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

static uint64_t
samples_of_series(const struct batch_task *task)
{
	const struct pmclog_event *event;
	uint64_t samples = 0;

	for (size_t i = 0; (event = pmclog_file_event(task->log, i)) != NULL;
	     i++)
		samples += task->series[i] != NO_SERIES ? event->samples : 0;
	return (samples);
}

static struct pmclog_error
slice(struct batches *batches, struct batch_rules *rules,
    const struct batch_task *task)
{
	const struct pmclog_part *part = pmclog_file_part(task->log, 0);
	struct stamp_search search = { .task = task,
		.by_offset = part->in_file_order,
		.stride = samples_of_series(task) / STAMPS_WANTED + 1 };
	struct table table = { 0 };
	struct pmclog_error error = parallel_count(&table, task->log,
	    &(struct count_task){ .count = count_stamp,
		.context = &search,
		.things = "stamps" },
	    task->jobs);
	size_t count = table.row_count;
	struct stamp *stamps = array_new(count, sizeof(*stamps));

	if (error.fault == PMCLOG_FAULT_NONE && stamps == NULL)
		error.fault = PMCLOG_FAULT_MEMORY;
	if (error.fault == PMCLOG_FAULT_NONE && count > 0) {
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
seconds_of(const struct batch_task *task, uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(task->log, index);
	const struct selection *selection = task->selection;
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
add_run(struct batches *batches, const struct batch_task *task, uint32_t part)
{
	uint32_t batch = batches->runs++ % BATCHES_MAX;

	batches->count = MIN(batches->runs, BATCHES_MAX);
	batches->sizes[batch].runs++;
	batches->sizes[batch].seconds += seconds_of(task, part);
	return (batch);
}

static bool
count_part(struct table *parts, const struct pmclog_record *record,
    const void *task, void *scratch)
{
	(void)scratch;
	return (!is_of_series(task, record) ||
	    table_add(parts, &record->part, sizeof(record->part), 1) !=
		TABLE_NO_ROW);
}

/* A part that did not count the event is no run of it. */
static struct pmclog_error
add_joined_runs(struct batches *batches, struct batch_rules *rules,
    const struct batch_task *task)
{
	struct table parts = { 0 };
	struct pmclog_error error = parallel_count(&parts, task->log,
	    &(struct count_task){ .count = count_part,
		.context = task,
		.things = "joined logs" },
	    task->jobs);

	for (uint32_t i = 0; i < pmclog_file_parts(task->log); i++)
		if (table_count(&parts, &i, sizeof(i)) > 0)
			rules->of_part[i] = add_run(batches, task, i);
	table_release(&parts);
	return (error);
}

struct pmclog_error
batches_add(struct batches *batches, struct batch_rules *rules,
    const struct batch_task *task)
{
	size_t parts = pmclog_file_parts(task->log);
	int is_whole = holds_whole_runs(task->log, task->series,
	    samples_of_series(task));

	*rules = (struct batch_rules){ .of_part = array_new(parts,
					   sizeof(*rules->of_part)) };
	if (rules->of_part == NULL || is_whole < 0)
		return (memory_error_unless(false));
	batches->has_partial |= !is_whole || task->selection->windows != NULL;
	if (parts > 1)
		return (add_joined_runs(batches, rules, task));
	rules->of_part[0] = add_run(batches, task, 0);
	return (task->is_only_file ? slice(batches, rules, task) :
				     memory_error_unless(true));
}
