/* SPDX-License-Identifier: BSD-2-Clause */
/* Starts the threads, and hands out indexes, blocks and turns. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "compat/host.h"

#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"
#include "thread_pool.h"

struct parallel_loop {
	bool (*work)(void *context, size_t index);
	void *context;
	size_t count;
	atomic_size_t next;
	atomic_bool has_failed;
};

static void *
run_loop(void *argument)
{
	struct parallel_loop *loop = argument;

	for (size_t index; (index = loop->next++) < loop->count;)
		if (!loop->work(loop->context, index))
			loop->has_failed = true;
	return (NULL);
}

/* A write to a closed pipe, for one, must still end the program. */
int
thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
	static const int caused[] = { SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGSEGV,
		SIGTTOU, SIGXFSZ };
	sigset_t blocked, old;
	int error;

	sigfillset(&blocked);
	for (size_t i = 0; i < nitems(caused); i++)
		sigdelset(&blocked, caused[i]);
	pthread_sigmask(SIG_BLOCK, &blocked, &old);
	error = pthread_create(thread, NULL, run, context);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return (error);
}

size_t
workers_for(size_t tasks, unsigned jobs)
{
	size_t count = jobs != 0 ? jobs : host_cpu_count();

	return (tasks == 0 ? 1 : MIN(count, tasks));
}

void
background_start(struct background *background, void *(*run)(void *),
    void *context)
{
	background->is_running = thread_start(&background->thread, run,
				     context) == 0;
	if (!background->is_running)
		run(context);
}

void
background_wait(struct background *background)
{
	if (background->is_running)
		pthread_join(background->thread, NULL);
	background->is_running = false;
}

bool
parallel_for(size_t count, unsigned threads, bool (*work)(void *, size_t),
    void *context)
{
	struct parallel_loop loop = { .work = work,
		.context = context,
		.count = count };
	size_t wanted = workers_for(count, threads), started = 0;
	pthread_t *others = NULL;

	if (wanted > 1 && (others = calloc(wanted, sizeof(*others))) != NULL)
		while (started < wanted - 1 &&
		    thread_start(&others[started], run_loop, &loop) == 0)
			started++;
	run_loop(&loop);
	while (started > 0)
		pthread_join(others[--started], NULL);
	free(others);
	return (!loop.has_failed);
}

/* What the workers on one log share. */
struct team {
	const struct pmclog_file *log;
	work_function *work;
	void *context;
	pthread_mutex_t lock; /* for all below */
	pthread_cond_t changed;
	size_t next_block, turn;
	struct pmclog_error error;
};

struct worker {
	struct team *team;
	size_t index;
	struct pmclog_reader *reader;
	size_t block;
	bool has_turn;
};

static bool
has_stopped(const struct team *team)
{
	return (is_error(team->error));
}

/* Locks the team, and stops it if error is not NULL. */
static void
lock_and_report(struct team *team, const struct pmclog_error *error)
{
	pthread_mutex_lock(&team->lock);
	if (error != NULL && !has_stopped(team)) {
		team->error = *error;
		pthread_cond_broadcast(&team->changed);
	}
}

size_t
worker_index(const struct worker *worker)
{
	return (worker->index);
}

void
worker_fail(struct worker *worker, struct pmclog_error error)
{
	lock_and_report(worker->team, &error);
	pthread_mutex_unlock(&worker->team->lock);
}

size_t
worker_block(const struct worker *worker)
{
	return (worker->block);
}

struct pmclog_reader *
worker_next_block(struct worker *worker)
{
	struct team *team = worker->team;
	bool has_block;

	lock_and_report(team, pmclog_reader_error(worker->reader));
	if (worker->has_turn) {
		worker->has_turn = false;
		team->turn++;
		pthread_cond_broadcast(&team->changed);
	}
	has_block = !has_stopped(team) &&
	    team->next_block < pmclog_file_blocks(team->log);
	if (has_block)
		worker->block = team->next_block++;
	pthread_mutex_unlock(&team->lock);
	if (!has_block)
		return (NULL);
	pmclog_reader_block(worker->reader, worker->block);
	return (worker->reader);
}

bool
worker_await_turn(struct worker *worker)
{
	struct team *team = worker->team;

	lock_and_report(team, pmclog_reader_error(worker->reader));
	while (!has_stopped(team) && team->turn != worker->block)
		pthread_cond_wait(&team->changed, &team->lock);
	worker->has_turn = !has_stopped(team);
	pthread_mutex_unlock(&team->lock);
	return (worker->has_turn);
}

static bool
run_worker(void *context, size_t index)
{
	struct team *team = context;
	struct worker worker = { .team = team,
		.index = index,
		.reader = pmclog_reader_new(team->log) };

	if (worker.reader == NULL || !team->work(&worker, team->context))
		worker_fail(&worker, memory_error());
	pmclog_reader_free(worker.reader);
	return (true);
}

size_t
workers_count(const struct pmclog_file *log, unsigned jobs)
{
	return (workers_for(pmclog_file_blocks(log), jobs));
}

/* With fewer threads than workers, the last workers find no block left. */
struct pmclog_error
workers_run(const struct pmclog_file *log, size_t count, work_function *work,
    void *context)
{
	struct team team = { .log = log,
		.work = work,
		.context = context,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER };

	parallel_for(count, count, run_worker, &team);
	pthread_cond_destroy(&team.changed);
	pthread_mutex_destroy(&team.lock);
	return (team.error);
}
