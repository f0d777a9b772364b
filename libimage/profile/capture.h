/*
 * A capture: the counts that show whether a log was recorded well. The counting
 * pass takes them, and problems.c draws the conclusions.
 */
#ifndef LIBIMAGE_PROFILE_CAPTURE_H
#define LIBIMAGE_PROFILE_CAPTURE_H

#include "libpmclog/support/table.h"
#include "pmcimage.h"

/* What took the samples. Each has its own limits and its own cures. */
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

/* Such a log has every drop, and the exit of the command that was recorded. */
static inline bool
is_from_pmclog_record(const struct pmclog_part *part)
{
	return (part->system[0] != '\0' || part->is_annotated);
}

/* Bits for the machines that logs come from. Hints depend on them. */
enum source_system {
	SYSTEM_HWPMC = 1,   /* FreeBSD's kernel wrote the log */
	SYSTEM_FREEBSD = 2, /* that, or pmclog-record did on FreeBSD */
	SYSTEM_OTHER = 4
};

unsigned systems_of(const struct pmclog_part *part);

#define EVENT_NAME_SIZE (PMCLOG_NAME_MAX + 32)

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

/* The row of key, which is added if need be; TABLE_NO_ROW if out of memory. */
uint32_t capture_row(struct capture *capture, const struct event_key *key);

/* These add more to sum. They return false when memory runs out. */
bool capture_add(struct capture *sum, const struct capture *more);
bool event_counts_add(struct event_counts *sum,
    const struct event_counts *more);

/* Adds the tables of CPUs of all events to cpus. Fails likewise. */
bool capture_list_cpus(struct table *cpus, const struct capture *capture);

/* Returns what from held, and leaves it empty. */
static inline struct capture
capture_move(struct capture *from)
{
	struct capture capture = *from;

	*from = (struct capture){ .events = NULL };
	return (capture);
}

void event_counts_release(struct event_counts *counts);
void capture_release(struct capture *capture);

#endif
