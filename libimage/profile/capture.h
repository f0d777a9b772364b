/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A capture: the counts that show whether a log was recorded well. The counting
 * pass takes them, and tools/report/problems.c draws the conclusions. The
 * functions that return a bool fail if out of memory.
 */
#pragma once

#include "libimage/select/idle.h"

#include "resolver.h"

/* What took the samples. Each has its own limits and its own remedies. */
enum recorder {
	RECORDER_HWPMC,	    /* through pmcstat */
	RECORDER_ANNOTATED, /* hwpmc, through pmclog-record */
	RECORDER_PERF,	    /* pmclog-record -P and -S, on Linux */
	RECORDER_PROBE	    /* pmclog-record --allocations */
};

static inline bool
recorder_is_hwpmc(enum recorder recorder)
{
	return (recorder == RECORDER_HWPMC || recorder == RECORDER_ANNOTATED);
}

enum recorder recorder_of(const struct pmclog_file *log,
    const struct pmclog_part *part);

/* Bits for the machines that logs come from. Hints depend on them. */
enum source_system {
	SYSTEM_HWPMC = 1,   /* FreeBSD's kernel wrote the log */
	SYSTEM_FREEBSD = 2, /* that, or pmclog-record did on FreeBSD */
	SYSTEM_OTHER = 4
};

unsigned systems_of(const struct pmclog_part *part);

/* An event in one part of a log. A key, with no padding. */
struct event_key {
	uint32_t part, event;
	uint32_t recorder;
	uint32_t max_depth; /* 0 if the log does not give it */
	char name[EVENT_NAME_SIZE];
};

/* The outermost frame of a chain. A key, with no padding. */
struct chain_end {
	uint64_t vaddr; /* the pc, if it is in no image */
	struct pmcimage *image;
	uintptr_t has_user_frames;
	uint64_t depth;
};

/* Numbers of samples. */
struct sample_totals {
	uint64_t all, idle; /* selected or not */
	uint64_t selected;
	/* Of those that are selected: */
	uint64_t busy;	      /* not idle */
	uint64_t unmapped;    /* their leaf is in no image */
	uint64_t user_stacks; /* they should have a caller in user space */
	uint64_t broken;      /* those that have none */
	uint64_t cut;	      /* marked so, and short of the limit on depth */
};

struct event_counts {
	struct sample_totals totals;
	struct table cpus; /* uint32_t -> samples, for counters of the system */
	struct table ends; /* struct chain_end -> samples */
	struct table broken; /* struct pmcimage * -> stacks that break in it */
};

/* All zero is an empty one. It points into the set of images. */
struct capture {
	struct table keys;	     /* of struct event_key */
	struct event_counts *events; /* one for each row of keys */
	unsigned systems;
};

static inline const struct event_key *
capture_key(const struct capture *capture, uint32_t row)
{
	return (table_key(&capture->keys, row));
}

/* The key of an event of log in the part with that index. */
struct event_key event_key_of(const struct pmclog_file *log, uint32_t part,
    const struct pmclog_event *event);

/* The totals of key, which are zero if it has no row. */
struct sample_totals capture_totals(const struct capture *capture,
    struct event_key key);

/*
 * The row of key, which is added if it is new; TABLE_NO_ROW if out of memory.
 */
uint32_t capture_row(struct capture *capture, const struct event_key *key);

/* These add more to sum. */
bool capture_add(struct capture *sum, const struct capture *more);
bool event_counts_add(struct event_counts *sum,
    const struct event_counts *more);

/* Adds the tables of CPUs of all events to cpus. */
bool capture_list_cpus(struct table *cpus, const struct capture *capture);

void event_counts_release(struct event_counts *counts);
void capture_release(struct capture *capture);

/* The bits of a chain's traits. */
#define IN_USER_MODE 0x1
#define WITH_CALLERS 0x2
#define OF_IDLE_PROCESS 0x4

struct counter_counts {
	bool is_known, has_idle_pid;
	uint16_t traits; /* that all its chains have */
	uint32_t row;	 /* of its event in the capture */
	int32_t idle_pid;
	uint64_t all, idle; /* samples */
	uint64_t elsewhere; /* than on its CPU, if it is of the system */
};

/* One worker's part of a capture. All zero is an empty one. */
struct capture_count {
	const struct resolver *resolver;
	const int32_t *idle_pids;	 /* from idle_pids_find() */
	struct counter_counts *counters; /* by index */
	struct idle_cache *idle;
	struct capture capture;
};

bool capture_count_start(struct capture_count *count,
    const struct resolver *resolver, const int32_t *idle_pids);

/* Call it for each PMCALLOCATE and PMCALLOCATEDYN. */
bool capture_count_allocation(struct capture_count *count,
    const struct pmclog_record *record);

/* The rare steps of capture_count_sample(). */
bool capture_count_counter(struct capture_count *count,
    const struct pmclog_record *record);
bool capture_count_other_cpu(struct capture_count *count,
    const struct pmclog_record *sample);

/*
 * Call it for each sample of a counted event, selected or not. It sets the
 * capture's members of `chain`.
 */
static inline bool
capture_count_sample(struct capture_count *count,
    const struct pmclog_record *sample, struct chain *chain)
{
	const struct pmclog_counter *counter = sample->counter;
	struct counter_counts *counts = &count->counters[counter->index];
	bool is_user = (sample->flags & PMCLOG_SAMPLE_USER) != 0, is_idle;

	if (!counts->is_known && !capture_count_counter(count, sample))
		return (false);
	is_idle = counts->has_idle_pid & !is_user &
	    (sample->pid == counts->idle_pid);
	counts->all++;
	counts->idle += is_idle;
	chain->capture_row = counts->row;
	chain->traits = counts->traits | is_user * IN_USER_MODE |
	    is_idle * OF_IDLE_PROCESS;
	return (sample->cpu == counter->cpu ||
	    counter->mode != PMCLOG_MODE_SYSTEM_SAMPLING ||
	    capture_count_other_cpu(count, sample));
}

/* Call it with what chain_locate() gave for a chain of `samples` samples. */
bool capture_count_chain(struct capture_count *count, const struct chain *chain,
    const struct pmcimage_place *places, size_t depth, uint64_t samples);

/* Adds the worker's counts to `capture`. */
bool capture_count_finish(struct capture_count *count, struct capture *capture);

void capture_count_release(struct capture_count *count);
