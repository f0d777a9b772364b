/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The thread pool: parallel_for(), and on top of it the workers, which share
 * the blocks of a log.
 */
#pragma once

#include <pthread.h>

#include "pmclog.h"

/*
 * Starts a thread that leaves signals to the program's own threads, except
 * those that it causes. Returns 0 or an errno value.
 */
int thread_start(pthread_t *thread, void *(*run)(void *), void *context);

/* How many threads to use: at most `jobs`, or one per CPU if that is 0. */
size_t workers_for(size_t tasks, unsigned jobs);

/* Work that goes on beside the caller's. All zero is none. */
struct background {
	pthread_t thread;
	bool is_running;
};

/* Calls `run` on another thread, or at once if none can be started. */
void background_start(struct background *background, void *(*run)(void *),
    void *context);
void background_wait(struct background *background);

/*
 * Calls work once for each index below count, on up to `threads` threads, or
 * one per CPU if that is 0. The caller is one of them, so the work is done even
 * if no thread can be started. Returns whether every call returned true.
 */
bool parallel_for(size_t count, unsigned threads,
    bool (*work)(void *context, size_t index), void *context);

struct worker;

/*
 * Calls worker_next_block() until no block is left. Returning false stops all
 * workers with an out-of-memory error.
 */
typedef bool work_function(struct worker *worker, void *context);

/* As workers_for() the blocks of `log`. */
size_t workers_count(const struct pmclog_file *log, unsigned jobs);

/* Calls work for each of count workers in parallel. Returns the first error. */
struct pmclog_error workers_run(const struct pmclog_file *log, size_t count,
    work_function *work, void *context);

/* From 0 to count - 1. */
size_t worker_index(const struct worker *worker);

/* Stops all workers with error, unless there was an earlier one. */
void worker_fail(struct worker *worker, struct pmclog_error error);

/* The index of the block that it has. */
size_t worker_block(const struct worker *worker);

/* A reader of the next unread block; NULL at the end or after an error. */
struct pmclog_reader *worker_next_block(struct worker *worker);

/*
 * For output in file order: waits until each earlier block has had its turn,
 * and holds the turn until worker_next_block(). Call it for every block or for
 * none. Returns false if the workers have stopped.
 */
bool worker_await_turn(struct worker *worker);
