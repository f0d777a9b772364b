/* Which samples a user wants. Every command asks this one piece of code. */
#ifndef LIBIMAGE_SELECT_SELECTION_H
#define LIBIMAGE_SELECT_SELECTION_H

#include "libpmclog/support/ranges.h"
#include "pmcimage.h"
#include "reasons.h"
#include "task_names.h"

/* Stamps from one on, and before another. */
struct window {
	uint64_t from, to;
};

/*
 * A sample must pass every test, or if that is inverted, fail one. A test whose
 * member is all zero is not made. The ranges are borrowed.
 */
struct selection {
	bool *events; /* by index */
	struct ranges pids, tids, cpus;
	struct task_names names;
	bool *processes, *threads; /* by the number of a name */
	bool *jails;		   /* by the number of a jail */
	/*
	 * As `processes`, for programs with a hard link of a wanted name. If it
	 * is there, a process's alias counts too.
	 */
	bool *links;
	bool kernel_only, user_only;
	struct window *windows; /* one for each part */
	bool inverted;
};

/* Whether there is a test other than that of events. */
bool selection_splits_events(const struct selection *);

static inline bool
selection_takes_all(const struct selection *selection)
{
	return (selection->events == NULL && !selection->inverted &&
	    !selection_splits_events(selection));
}

/*
 * For a sample, or for a record of a counter's value, which fails the tests of
 * what it does not have.
 */
enum reason selection_judge(const struct selection *,
    const struct pmclog_record *);

static inline bool
selection_takes(const struct selection *selection,
    const struct pmclog_record *record)
{
	return (selection_judge(selection, record) == REASON_NONE);
}

/* Whether the user asked for the process of any record, by pid or by name. */
bool selection_asks_for_process(const struct selection *,
    const struct pmclog_record *);

/*
 * Makes the array for processes or threads: the names that match a pattern of
 * fnmatch(3). It builds the names if need be. NULL means no memory.
 */
bool *selection_match_names(struct selection *, const struct pmclog_file *,
    const char *const *patterns, size_t count);

/* Makes `jails` in the same way. Fails only when memory runs out. */
bool selection_match_jails(struct selection *selection,
    const struct pmclog_file *log, const char *const *patterns, size_t count);

/*
 * Makes `links`, by the files under the roots of `images`. Call it after
 * selection_match_names(). Fails only when memory runs out.
 */
bool selection_match_links(struct selection *, struct pmcimage_set *images,
    const char *const *patterns, size_t count);

void selection_release(struct selection *);

#endif
