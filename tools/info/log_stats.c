/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes a log's statistics, and looks their rows up. */
#include "libpmclog/support/error.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "log_stats.h"

static int
by_subject(const struct stat_row *a, const struct stat_row *b)
{
	if (a->part != b->part)
		return (COMPARE(a->part, b->part));
	if (a->event != b->event)
		return (COMPARE(a->event, b->event));
	return (COMPARE(a->topic, b->topic));
}

static bool
is_ranked(const struct stat_row *row)
{
	return (row->topic == TOPIC_JAIL || row->topic == TOPIC_PROCESS ||
	    row->topic == TOPIC_IMAGE || row->topic == TOPIC_MISSING ||
	    row->topic >= TOPIC_NAME);
}

static int
in_order(const void *left, const void *right)
{
	const struct stat_row *a = left, *b = right;
	int order = by_subject(a, b);

	if (order == 0 && is_ranked(a))
		order = COMPARE(b->events, a->events);
	if (order == 0 && is_ranked(a))
		order = COMPARE(b->samples, a->samples);
	if (order == 0)
		order = COMPARE(a->number, b->number);
	if (order == 0)
		order = COMPARE(a->value, b->value);
	return (order != 0 ? order : compare_images(a->image, b->image));
}

/* Sums the rows that differ only in their rate. */
static bool
set_rows(struct log_stats *stats, const struct table *table)
{
	struct table merged = { 0 };

	stats->rows = array_new(table->row_count, sizeof(struct stat_row));
	for (uint32_t i = 0; stats->rows != NULL && i < table->row_count; i++) {
		uint64_t samples = table->rows[i].count, rate;
		struct stat_row key, *row;
		uint32_t at;

		memcpy(&key, table_key(table, i), STAT_KEY_SIZE);
		rate = key.rate;
		key.rate = 0;
		if ((at = table_add(&merged, &key, STAT_KEY_SIZE, 0)) ==
		    TABLE_NO_ROW) {
			table_release(&merged);
			return (false);
		}
		row = memcpy(&stats->rows[at], &key, STAT_KEY_SIZE);
		row->samples += samples;
		row->events += (double)samples * (double)rate;
		row->lacks_rate |= samples > 0 && rate == 0;
	}
	stats->row_count = merged.row_count;
	table_release(&merged);
	if (stats->rows == NULL)
		return (false);
	qsort(stats->rows, stats->row_count, sizeof(struct stat_row), in_order);
	return (true);
}

/* Sets the rows of `stats` to those that `task` counts in its log. */
static struct pmclog_error
stat_rows_count(struct log_stats *stats, const struct count_task *task,
    unsigned jobs)
{
	struct table table = { 0 };
	struct pmclog_error error = parallel_count(&table, stats->log, task,
	    jobs);

	if (!is_error(error) && !set_rows(stats, &table))
		error.fault = PMCLOG_FAULT_MEMORY;
	table_release(&table);
	return (error);
}

static size_t
count_before(const struct log_stats *stats, struct stat_row subject)
{
	size_t at;

	BISECT(at, 0, stats->row_count,
	    by_subject(&stats->rows[at], &subject) < 0);
	return (at);
}

struct stat_rows
log_stats_find(const struct log_stats *stats, uint32_t part, uint32_t event,
    enum topic topic)
{
	size_t first = count_before(stats,
	    (struct stat_row){ .part = part, .event = event, .topic = topic });

	return ((struct stat_rows){ .all = stats->rows + first,
	    .count = count_before(stats,
			 (struct stat_row){ .part = part,
			     .event = event,
			     .topic = topic + 1 }) -
		first });
}

uint64_t
stat_rows_samples(struct stat_rows rows)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < rows.count; i++)
		sum += rows.all[i].samples;
	return (sum);
}

double
stat_rows_events(struct stat_rows rows)
{
	double sum = 0;

	for (size_t i = 0; i < rows.count; i++)
		sum += rows.all[i].events;
	return (sum);
}

void
log_stats_slices(const struct log_stats *stats, uint32_t part, uint32_t event,
    uint64_t samples[SLICES_MAX])
{
	struct stat_rows rows = log_stats_find(stats, part, event, TOPIC_SLICE);

	memset(samples, 0, SLICES_MAX * sizeof(*samples));
	for (size_t i = 0; i < rows.count; i++)
		samples[rows.all[i].number] = rows.all[i].samples;
}

uint64_t
log_stats_length(const struct log_stats *stats, uint32_t part)
{
	return (stats->ends[part].time -
	    pmclog_file_part(stats->log, part)->start_time);
}

/* Stamps that are good to a second only are sliced by whole seconds. */
struct slicing
slicing_of(const struct log_stats *stats, uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(stats->log, index);
	uint64_t grain = part->in_file_order ? part->tsc_freq : 1;
	uint64_t first = part->start_time / grain;
	uint64_t last = stats->ends[index].time / grain - first;
	uint64_t each = last / SLICES_MAX + 1;

	return ((struct slicing){ .start = first * grain,
	    .ticks = each * grain,
	    .count = last / each + 1 });
}

/* The profile is that of every view, so that both find the same problems. */
static struct pmclog_error
count_rows(struct log_stats *stats, struct pmcimage_set *images, unsigned jobs)
{
	static const struct selection all;
	struct topics topics = { .stats = stats,
		.rows = merger_start(workers_count(stats->log, jobs),
		    "distinct processes and stacks") };
	struct observer observer = topics_observer(&topics);
	struct pmclog_error error = profile_build(&stats->profile,
	    &(struct profile_options){ .log = stats->log,
		.images = images,
		.selection = &all,
		.names.no_inferred = true,
		.images_only = true,
		.observer = &observer,
		.jobs = jobs });
	struct table table;

	error = merger_finish(&topics.rows, &table, error);
	if (!is_error(error) && !set_rows(stats, &table))
		error = memory_error();
	table_release(&table);
	return (error);
}

/* Returns whether some part's end is not the one that was assumed. */
static bool
correct_ends(struct log_stats *stats)
{
	bool has_changed = false;

	for (size_t i = 0; i < pmclog_file_parts(stats->log); i++) {
		struct part_end end = coverage_end(&stats->profile.coverage,
		    stats->log, i);

		has_changed |= end.time != stats->ends[i].time;
		stats->ends[i] = end;
	}
	return (has_changed);
}

/* Time is sliced before wild stamps are known, so those cost a second count. */
struct pmclog_error
log_stats_count(struct log_stats *stats, const struct pmclog_file *log,
    struct pmcimage_set *images, unsigned jobs)
{
	const struct pmclog_part *part;
	struct pmclog_error error;

	*stats = (struct log_stats){ .log = log,
		.ends = array_new(pmclog_file_parts(log),
		    sizeof(*stats->ends)) };
	if (stats->ends == NULL || !task_names_build(&stats->names, log))
		return (memory_error());
	for (size_t i = 0; (part = pmclog_file_part(log, i)) != NULL; i++)
		stats->ends[i].time = MAX(part->start_time, part->end_time);
	if (!is_error(error = count_rows(stats, images, jobs)) &&
	    correct_ends(stats)) {
		profile_release(&stats->profile);
		free(stats->rows);
		stats->rows = NULL;
		error = count_rows(stats, images, jobs);
	}
	if (is_error(error))
		return (error);
	return (memory_error_unless(log_stats_find_problems(stats)));
}

void
log_stats_release(struct log_stats *stats)
{
	task_names_release(&stats->names);
	profile_release(&stats->profile);
	problems_release(&stats->problems);
	free(stats->ends);
	free(stats->rows);
}

static bool
add_to_table(struct table *table, struct stat_row row, uint64_t count)
{
	return (table_add(table, &row, STAT_KEY_SIZE, count) != TABLE_NO_ROW);
}

static bool
add_name_record(struct table *table, const struct pmclog_record *record,
    const void *names, void *scratch)
{
	uint32_t event, name;
	uint64_t rate;

	(void)scratch;
	if (!pmclog_is_sample(record))
		return (true);
	event = record->counter->event->index;
	rate = record->counter->rate;
	name = name_of_process(names, record);
	return (add_to_table(table,
		    (struct stat_row){ .part = 0,
			.event = event,
			.topic = TOPIC_RATE,
			.number = 0,
			.value = rate },
		    1) &&
	    add_to_table(table,
		(struct stat_row){ .part = 0,
		    .event = event,
		    .topic = TOPIC_NAME,
		    .number = name },
		1) &&
	    add_to_table(table,
		(struct stat_row){ .part = 0,
		    .event = event,
		    .topic = TOPIC_NAME_WEIGHT,
		    .number = name },
		rate == 0 ? 1 : rate));
}

struct pmclog_error
log_stats_count_names(struct log_stats *stats, const struct pmclog_file *log,
    unsigned jobs)
{
	const struct count_task task = { .count = add_name_record,
		.context = &stats->names,
		.things = "distinct names of processes" };

	*stats = (struct log_stats){ .log = log };
	if (!task_names_build(&stats->names, log))
		return (memory_error());
	return (stat_rows_count(stats, &task, jobs));
}
