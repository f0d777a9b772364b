/* Runs the threads, and hands out blocks and turns. */
#include <pthread.h>
#include <stdlib.h>

#include "array.h"
#include "compat/host.h"

#include "thread_pool.h"

struct team {
	work_function *work;
	void *context;
	size_t block_count;
	pthread_mutex_t lock; /* for all below */
	pthread_cond_t changed;
	size_t next_block, turn;
	struct pmclog_error error;
};

struct worker {
	struct team *team;
	size_t index;
	pthread_t thread;
	struct pmclog_reader *reader;
	size_t block;
	bool has_turn;
};

static const struct pmclog_error out_of_memory = {
	.fault = PMCLOG_FAULT_MEMORY
};

static bool
has_stopped(const struct team *team)
{
	return (team->error.fault != PMCLOG_FAULT_NONE);
}

/* Takes the lock, and stops the team if there is an error. */
static void
lock_with(struct team *team, const struct pmclog_error *error)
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
	lock_with(worker->team, &error);
	pthread_mutex_unlock(&worker->team->lock);
}

struct pmclog_reader *
worker_next_block(struct worker *worker)
{
	struct team *team = worker->team;
	bool has_block;

	lock_with(team, pmclog_reader_error(worker->reader));
	if (worker->has_turn) {
		worker->has_turn = false;
		team->turn++;
		pthread_cond_broadcast(&team->changed);
	}
	has_block = !has_stopped(team) && team->next_block < team->block_count;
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

	lock_with(team, pmclog_reader_error(worker->reader));
	while (!has_stopped(team) && team->turn != worker->block)
		pthread_cond_wait(&team->changed, &team->lock);
	worker->has_turn = !has_stopped(team);
	pthread_mutex_unlock(&team->lock);
	return (worker->has_turn);
}

static void *
run(void *argument)
{
	struct worker *worker = argument;
	struct team *team = worker->team;

	if (!team->work(worker, team->context))
		worker_fail(worker, out_of_memory);
	return (NULL);
}

size_t
workers_count(const struct pmclog_file *log, unsigned jobs)
{
	size_t count = jobs != 0 ? jobs : host_cpu_count();
	size_t blocks = pmclog_file_blocks(log);

	return (blocks == 0 ? 1 : MIN(count, blocks));
}

/*
 * The first worker is the calling thread. Unlike parallel_for()'s, the others
 * take signals: one that writes to a closed pipe must end the program.
 */
static bool
start(struct worker *worker, const struct pmclog_file *log)
{
	if ((worker->reader = pmclog_reader_new(log)) == NULL)
		return (false);
	if (worker->index == 0 ||
	    pthread_create(&worker->thread, NULL, run, worker) == 0)
		return (true);
	pmclog_reader_free(worker->reader);
	return (false);
}

/* Where the system gives fewer threads than count, those do all the work. */
struct pmclog_error
workers_run(const struct pmclog_file *log, size_t count, work_function *work,
    void *context)
{
	struct team team = { .work = work,
		.context = context,
		.block_count = pmclog_file_blocks(log),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER };
	struct worker *workers = calloc(count, sizeof(*workers));
	size_t started = 0;

	for (; workers != NULL && started < count; started++) {
		workers[started] = (struct worker){ .team = &team,
			.index = started };
		if (!start(&workers[started], log))
			break;
	}
	for (size_t i = 0; i < started; i++) {
		if (i == 0)
			run(&workers[i]);
		else
			pthread_join(workers[i].thread, NULL);
		pmclog_reader_free(workers[i].reader);
	}
	free(workers);
	pthread_cond_destroy(&team.changed);
	pthread_mutex_destroy(&team.lock);
	return (started == 0 ? out_of_memory : team.error);
}
