/* Makes origins, and numbers them alike for any number of threads. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "labels.h"
#include "libimage/select/idle.h"

struct labels
origin_of(const struct label_rules *rules, const struct pmclog_record *sample)
{
	struct labels origin = { .rate = sample->counter->rate,
		.series = rules->series[sample->counter->event->index] };
	const struct task_names *names = rules->names;
	unsigned label_mask = rules->label_mask;

	if (label_mask & (BY_PROCESS | BY_IDLE)) {
		const char *name = name_text(names,
		    name_of_process(names, sample));

		if (label_mask & BY_PROCESS)
			memcpy(origin.process, name, sizeof(origin.process));
		if (label_mask & BY_IDLE)
			origin.is_idle = is_idle_process(sample, name);
	}
	if (label_mask & BY_THREAD)
		memcpy(origin.thread,
		    name_text(names, name_of_thread(names, sample)),
		    sizeof(origin.thread));
	if (label_mask & BY_JAIL)
		memcpy(origin.jail,
		    jail_text(names, jail_of_process(names, sample)),
		    sizeof(origin.jail));
	if (label_mask & BY_BATCH)
		origin.batch = batch_of(rules->batches, sample);
	origin.pid = label_mask & BY_PID ? sample->pid : 0;
	origin.tid = label_mask & BY_TID ? sample->tid : 0;
	origin.cpu = label_mask & BY_CPU ? sample->cpu : 0;
	return (origin);
}

/* By names and then by numbers, as a reader would list them. */
static int
compare_origins(const void *left, const void *right)
{
	const struct labels *a = *(const struct labels *const *)left;
	const struct labels *b = *(const struct labels *const *)right;
	const int orders[] = { strcmp(a->jail, b->jail),
		strcmp(a->process, b->process), COMPARE(a->pid, b->pid),
		strcmp(a->thread, b->thread), COMPARE(a->tid, b->tid),
		COMPARE(a->cpu, b->cpu), COMPARE(a->series, b->series),
		COMPARE(a->rate, b->rate), COMPARE(a->is_idle, b->is_idle),
		COMPARE(a->batch, b->batch) };
	size_t i = 0;

	while (orders[i] == 0 && i + 1 < nitems(orders))
		i++;
	return (orders[i]);
}

uint32_t *
labels_of_counters(struct table *origins, const struct pmclog_file *log,
    const uint32_t *series)
{
	size_t count = pmclog_file_counters(log);
	uint32_t *rows = array_new(count, sizeof(*rows));

	for (size_t i = 0; rows != NULL && i < count; i++) {
		const struct pmclog_counter *counter = pmclog_file_counter(log,
		    i);
		struct labels origin = { .rate = counter->rate,
			.series = series[counter->event->index] };

		rows[i] = TABLE_NO_ROW;
		if (origin.series != NO_SERIES &&
		    (rows[i] = table_add(origins, &origin, labels_size(&origin),
			 0)) == TABLE_NO_ROW) {
			free(rows);
			return (NULL);
		}
	}
	return (rows);
}

bool
labels_add_in_order(struct table *origins, const struct table *more)
{
	const struct labels **list = array_new(more->row_count,
	    sizeof(struct labels *));
	bool ok = true;

	if (list == NULL)
		return (false);
	for (uint32_t i = 0; i < more->row_count; i++)
		list[i] = labels_at(more, i);
	qsort(list, more->row_count, sizeof(struct labels *), compare_origins);
	for (uint32_t i = 0; ok && i < more->row_count; i++)
		ok = table_add(origins, list[i], labels_size(list[i]), 0) !=
		    TABLE_NO_ROW;
	free(list);
	return (ok);
}
