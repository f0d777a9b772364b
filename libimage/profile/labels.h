/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Labels: what tells a sample from others with the same stack. A profile has a
 * table of distinct labels, and each stack's group is a row of that table.
 */
#pragma once

#include "libimage/select/batches.h"
#include "libimage/select/units.h"
#include "libpmclog/support/table.h"

/* The labels to fill in besides the series and the rate. The rest stay zero. */
enum label_bit {
	BY_PROCESS = 1, /* its name */
	BY_PID = 2,
	BY_THREAD = 4, /* its name */
	BY_TID = 8,
	BY_CPU = 16,
	BY_IDLE = 32,
	BY_BATCH = 64,
	BY_JAIL = 128,
	BY_SLICE = 256, /* of time */
	BY_PROGRAM = 512,
	BY_MODE = 1024
};

#define BY_ANY_NAME (BY_PROCESS | BY_THREAD | BY_IDLE | BY_JAIL | BY_PROGRAM)

/*
 * A key with no padding and no pointers, so profiles of several logs can be
 * summed. A table stores only the first labels_size() bytes.
 */
struct labels {
	uint64_t rate;
	uint32_t series;
	union {
		uint32_t pmcid; /* in a profile by counter */
		uint32_t slice; /* in any other */
	};
	int32_t pid, tid;
	uint32_t cpu;
	uint32_t program; /* a number in the task_names of one log */
	uint32_t is_user;
	uint16_t batch;
	uint16_t is_idle; /* judged by the name of the process */
	char process[NAME_LENGTH_MAX + 1], thread[NAME_LENGTH_MAX + 1];
	union {
		char event[EVENT_NAME_SIZE];	/* in a profile by counter */
		char jail[JAIL_LENGTH_MAX + 1]; /* in any other */
	};
};

static inline size_t
labels_size(const struct labels *labels)
{
	return (offsetof(struct labels, event) +
	    (strlen(labels->event) / 8 + 1) * 8);
}

static inline const struct labels *
labels_at(const struct table *table, uint32_t row)
{
	return (table_key(table, row));
}

/* Returns the row of `labels`, or TABLE_NO_ROW if out of memory. */
static inline uint32_t
labels_add(struct table *table, const struct labels *labels)
{
	return (table_add(table, labels, labels_size(labels), 0));
}

static inline uint32_t
labels_find(const struct table *table, const struct labels *labels)
{
	return (table_find(table, labels, labels_size(labels)));
}

/*
 * Adds the labels of `more` to `table`, sorted and without their counts, so
 * that rows do not depend on the threads. Returns false if out of memory.
 */
bool labels_add_in_order(struct table *table, const struct table *more);

/*
 * For a profile by counter: row -> the first row with the same event, and with
 * `by_rate` the same rate. Returns an array to free, or NULL.
 */
uint32_t *labels_first_alike(const struct table *table, bool by_rate);

/* The rates at which the samples of a series were taken. */
struct rates {
	uint64_t first; /* that is known, or 0 */
	bool has_many, has_unknown;
};

/* `table` has labels, with their samples as counts. */
struct rates rates_of_series(const struct table *table, uint32_t series);

/* Samples count alike, unless their rates differ or `needs_events` is set. */
static inline bool
rates_need_weights(struct rates rates, bool needs_events)
{
	return (!rates.has_unknown && (rates.has_many || needs_events));
}
