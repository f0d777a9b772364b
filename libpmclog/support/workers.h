/*
 * Shares the blocks of a log among threads. Each thread runs the same function,
 * which takes blocks until none is left, and keeps its state on its own stack.
 */
#ifndef LIBPMCLOG_SUPPORT_WORKERS_H
#define LIBPMCLOG_SUPPORT_WORKERS_H

#include "pmclog.h"

struct worker;

/* False stops all workers, for want of memory. */
typedef bool work_function(struct worker *, void *context);

/* How many workers a log gets, at most. With jobs 0, one for each CPU. */
size_t workers_count(const struct pmclog_file *, unsigned jobs);

/* Returns when all are done, with the first error. */
struct pmclog_error workers_run(const struct pmclog_file *, size_t count,
    work_function *, void *context);

size_t worker_index(const struct worker *);

/* Stops all workers with this error, unless there was an earlier one. */
void worker_fail(struct worker *, struct pmclog_error);

/* A reader of the next block that no worker has had, or NULL. */
struct pmclog_reader *worker_next_block(struct worker *);

/*
 * For results that go in file order: waits until each earlier block has had its
 * turn, and holds the turn until the next block is taken. Call it for every
 * block or for none. Returns false if the work has stopped.
 */
bool worker_await_turn(struct worker *);

#endif
