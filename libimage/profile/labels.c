/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts and groups the rows of a table of labels. */
#include "libpmclog/support/array.h"

#include "labels.h"

/* By names and then by numbers, as a reader would list them. */
static int
compare_labels(const void *left, const void *right)
{
	const struct labels *a = *(const struct labels *const *)left;
	const struct labels *b = *(const struct labels *const *)right;
	const int orders[] = { strcmp(a->jail, b->jail),
		strcmp(a->process, b->process), COMPARE(a->pid, b->pid),
		strcmp(a->thread, b->thread), COMPARE(a->tid, b->tid),
		COMPARE(a->series, b->series), COMPARE(a->rate, b->rate),
		COMPARE(a->is_idle, b->is_idle), COMPARE(a->batch, b->batch),
		COMPARE(a->slice, b->slice), COMPARE(a->program, b->program),
		COMPARE(a->is_user, b->is_user), COMPARE(a->cpu, b->cpu) };
	size_t i = 0;

	while (orders[i] == 0 && i + 1 < nitems(orders))
		i++;
	return (orders[i]);
}

bool
labels_add_in_order(struct table *table, const struct table *more)
{
	const struct labels **list = array_new(more->row_count,
	    sizeof(struct labels *));
	bool ok = true;

	if (list == NULL)
		return (false);
	for (uint32_t i = 0; i < more->row_count; i++)
		list[i] = labels_at(more, i);
	qsort(list, more->row_count, sizeof(struct labels *), compare_labels);
	for (uint32_t i = 0; ok && i < more->row_count; i++)
		ok = labels_add(table, list[i]) != TABLE_NO_ROW;
	free(list);
	return (ok);
}

uint32_t *
labels_first_alike(const struct table *table, bool by_rate)
{
	uint32_t *first = array_new(table->row_count, sizeof(*first));
	struct table events = { 0 }; /* labels -> their first row */

	for (uint32_t i = 0; first != NULL && i < table->row_count; i++) {
		const struct labels *labels = labels_at(table, i);
		struct labels key = { .rate = by_rate ? labels->rate : 0 };
		uint32_t row;

		memcpy(key.event, labels->event, strlen(labels->event));
		if ((row = table_intern(&events, &key, sizeof(key), i)) ==
		    TABLE_NO_ROW) {
			free(first);
			first = NULL;
		} else {
			first[i] = events.rows[row].count;
		}
	}
	table_release(&events);
	return (first);
}

struct rates
rates_of_series(const struct table *table, uint32_t series)
{
	struct rates rates = { .first = 0 };

	for (uint32_t i = 0; i < table->row_count; i++) {
		const struct labels *labels = labels_at(table, i);

		if (labels->series != series || table->rows[i].count == 0)
			continue;
		if (labels->rate == 0)
			rates.has_unknown = true;
		else if (rates.first == 0)
			rates.first = labels->rate;
		else if (rates.first != labels->rate)
			rates.has_many = true;
	}
	return (rates);
}
