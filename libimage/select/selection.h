/* SPDX-License-Identifier: BSD-2-Clause */
/* Which samples the user has selected. Every command uses this code. */
#pragma once

#include "libpmclog/support/ranges.h"
#include "pmcimage.h"

#include "task_names.h"

/*
 * A series is a set of samples that may be summed: one event, or one side of a
 * comparison. docs/limits.md states how many are shown side by side.
 */
#define SERIES_MAX 16
#define NO_SERIES UINT32_MAX

/* Why a sample is left out. Of several reasons, the first here is given. */
enum reason {
	REASON_NONE,

	/* The selectors. */
	REASON_EVENT,
	REASON_PID,
	REASON_TID,
	REASON_CPU,
	REASON_PROCESS,
	REASON_THREAD,
	REASON_JAIL,
	REASON_NOT_KERNEL,
	REASON_NOT_USER,
	REASON_EARLY,
	REASON_LATE,
	REASON_INVERTED,

	/* The filters of stacks. */
	REASON_IDLE,
	REASON_FOCUS,
	REASON_IGNORE,
	REASON_HIDE,
	REASON_HIDE_KERNEL,
	REASON_HIDE_USER,
	REASONS
};

/* Times from `from` up to, but not including, `to`. */
struct window {
	uint64_t from, to;
};

/* Between so many ticks after the start of `part`. `to` may be INFINITY. */
struct window window_of(const struct pmclog_part *part, long double from,
    long double to);

/*
 * A sample must pass every test, or if `inverted`, fail one. A member that is
 * all zero tests nothing. The ranges are borrowed.
 */
struct selection {
	bool *events; /* by index */
	struct ranges pids, tids, cpus;
	struct task_names names;
	bool *processes, *threads; /* by the number of a name */
	bool *jails;		   /* by the number of a jail */
	/*
	 * As `processes`, for programs that have a hard link with a selected
	 * name. If it is set, a process's alias counts too.
	 */
	bool *links;
	bool kernel_only, user_only;
	struct window *windows; /* one for each part */
	bool inverted;
};

/* Whether there is a test other than that of events. */
bool selection_splits_events(const struct selection *selection);

static inline bool
selection_includes_all(const struct selection *selection)
{
	return (selection->events == NULL && !selection->inverted &&
	    !selection_splits_events(selection));
}

/*
 * Why `record` is left out, or REASON_NONE. It is a sample, or a counter's
 * value, which fails the tests of the fields that it lacks.
 */
enum reason selection_reason(const struct selection *selection,
    const struct pmclog_record *record);

static inline bool
selection_includes(const struct selection *selection,
    const struct pmclog_record *record)
{
	return (selection_reason(selection, record) == REASON_NONE);
}

/* Whether the process of `record` is selected by its pid or its name. */
bool selection_asks_for_process(const struct selection *selection,
    const struct pmclog_record *record);

/* Builds `names`, unless a selector has. Returns false if out of memory. */
bool selection_read_names(struct selection *selection,
    const struct pmclog_file *log);

/*
 * These select the names that match one of `count` fnmatch(3) `patterns`, and
 * return false if out of memory. With no pattern they do nothing. A program
 * also matches by its hard links under the roots of `images`, which may be
 * NULL.
 */
bool selection_match_processes(struct selection *selection,
    const struct pmclog_file *log, struct pmcimage_set *images,
    const char *const *patterns, size_t count);
bool selection_match_threads(struct selection *selection,
    const struct pmclog_file *log, const char *const *patterns, size_t count);
bool selection_match_jails(struct selection *selection,
    const struct pmclog_file *log, const char *const *patterns, size_t count);

void selection_release(struct selection *selection);

/* The samples of the events that have a `series`, or of all if it is NULL. */
uint64_t samples_of_series(const struct pmclog_file *log,
    const uint32_t *series);
