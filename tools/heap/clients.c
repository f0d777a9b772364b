/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A client's records have rising stamps, in the order of its ring. It starts
 * with no mappings and ends with none, since it tells of all the code that it
 * needs.
 */
#include <poll.h>
#include <unistd.h>

#include "compat/clock.h"
#include "tools/record/proc.h"

#include "clients.h"
#include "places.h"

/*
 * Samples to log at once, between looks at the clock and the others; and at the
 * end.
 */
#define HELPING (1 << 16)
#define LAST_HELPING (1 << 24)

/* In seconds. */
#define LEAVING 1

struct client *
clients_find(const struct clients *clients, int32_t pid)
{
	struct client *client;

	HASH_FIND(hh, clients->all, &pid, sizeof(pid), client);
	return (client);
}

/* Its clock may be that of another time namespace. */
static uint64_t
advance(struct client *client, uint64_t time)
{
	uint64_t now = host_nanoseconds();

	time = MIN(time, now);
	return (client->time = time > client->time ? time : client->time + 1);
}

static void
log_drops(struct clients *clients, struct client *client, uint64_t all)
{
	if (all <= client->dropped)
		return;
	blocks_drop(clients->stats, clients->tasks->writer, client->time,
	    all - client->dropped);
	client->dropped = all;
}

static enum traffic
hear(struct clients *clients, struct client *client, uint64_t most)
{
	struct heap_stats *stats = clients->stats;
	struct tasks *tasks = clients->tasks;
	struct message message;
	uint64_t work = 0, tail = client->reader.tail, words;

	while (work < most && shm_reader_next(&client->reader, &message)) {
		uint64_t time;

		if (message.header.kind == PROBE_FREE) {
			blocks_free(&client->blocks, message.freed.slot);
			work++;
			continue;
		}
		time = message.header.time = advance(client,
		    message.header.time);
		if (message.header.kind == PROBE_CODE) {
			place_code(tasks, client->task, client->map,
			    &message.code);
			work += HELPING / 1024;
			continue;
		}
		tasks_name_thread(tasks, time, client->task, message.block.tid,
		    message.block.thread);
		cache_add_chain(tasks->cache, &client->task->regions,
		    message.block.pcs, message.depth);
		client->received += message.block.samples;
		work += blocks_add(&client->blocks, &message);
	}
	stats->flaws |= client->reader.shm->flaws;
	log_drops(clients, client, client->reader.shm->dropped);
	words = client->reader.tail - tail;
	shm_reader_rewind(&client->reader);
	if (work >= most)
		return (TRAFFIC_WAITING);
	return (words > PROBE_RING_WORDS / 64 ? TRAFFIC_HEAVY : TRAFFIC_LIGHT);
}

enum traffic
clients_read(struct clients *clients)
{
	enum traffic most = TRAFFIC_LIGHT, traffic;

	for (struct client *client = clients->all; client != NULL;
	     client = client->hh.next)
		if ((traffic = hear(clients, client, HELPING)) > most)
			most = traffic;
	return (most);
}

/*
 * What was taken and never came is lost, whatever has kept it. Returns its last
 * stamp.
 */
static uint64_t
finish(struct clients *clients, struct client *client, bool is_gone)
{
	uint64_t taken, time;

	client->reader.shm->is_dismissed = true;
	hear(clients, client, LAST_HELPING);
	if ((taken = client->reader.shm->taken) > client->received)
		log_drops(clients, client, taken - client->received);
	clients->stats->corrupt += client->reader.is_corrupt;
	blocks_finish(&client->blocks);
	time = advance(client, 0);
	if (is_gone)
		tasks_drop(clients->tasks, time, client->task);
	shm_reader_close(&client->reader);
	close(client->socket);
	close(client->map);
	/* The analyzer does not know that only the first has no prev. */
	HASH_DEL(clients->all, client); /* NOLINT(clang-analyzer-*) */
	free(client);
	return (time);
}

/*
 * A fork's child would have its parent's mappings of another moment than we
 * know.
 */
static struct task *
log_arrival(struct tasks *tasks, uint64_t time, int32_t pid,
    const struct probe_hello *hello)
{
	struct task *task = tasks_find(tasks, pid);

	if (hello->origin == PROBE_EXECUTED) {
		tasks_exec(tasks, time, pid, hello->name);
		return (tasks_find(tasks, pid));
	}
	if (task != NULL)
		tasks_drop(tasks, time, task);
	if (hello->origin == PROBE_FORKED) {
		LOG_WRITE(tasks->writer, PROCFORK, time, hello->parent,
		    .child = pid);
		LOG_WRITE(tasks->writer, MAP_OUT, time, pid, .end = UINT64_MAX);
	}
	return (tasks_adopt(tasks, time, pid, hello->name,
	    hello->origin == PROBE_FORKED ? time : 0));
}

static int
take_over(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return (taken);
}

static void
post_terms(struct probe_shm *shm, struct probe_terms terms)
{
	shm->secret = terms.secret;
	shm->depth = terms.depth;
	shm->rate = terms.rate;
}

int
clients_add(struct clients *clients, struct connection *connection,
    bool keeps_socket)
{
	int32_t pid = connection->peer.pid;
	struct client *client = clients_find(clients, pid);
	uint64_t since = client == NULL ? clients->stats->start :
					  finish(clients, client, false);
	struct shm_reader reader;
	int error = shm_reader_open(&reader, connection->passed[PROBE_SHM]);

	if (error != 0)
		return (error);
	if ((client = malloc(sizeof(*client))) != NULL) {
		*client = (struct client){ .pid = pid,
			.socket = -1,
			.map = -1,
			.reader = reader,
			.time = since,
			.blocks = { .writer = clients->tasks->writer,
			    .stats = clients->stats,
			    .reader = &client->reader,
			    .pid = pid } };
		client->task = log_arrival(clients->tasks,
		    advance(client, connection->hello.time), pid,
		    &connection->hello);
		if (client->task != NULL)
			HASH_ADD(hh, clients->all, pid, sizeof(pid), client);
	}
	if (!log_writer_has_memory(clients->tasks->writer,
		client != NULL && HASH_ADDED(client))) {
		shm_reader_close(&reader);
		free(client);
		return (ENOMEM);
	}
	if (keeps_socket)
		client->socket = take_over(&connection->socket);
	if (maps_is_alive(connection->passed[PROBE_MAP]))
		client->map = take_over(&connection->passed[PROBE_MAP]);
	post_terms(reader.shm, clients->terms);
	clients->stats->admitted++;
	return (0);
}

static bool
has_exited(const struct client *client)
{
	return ((client->map >= 0 && !maps_is_alive(client->map)) ||
	    (kill(client->pid, 0) != 0 && errno == ESRCH));
}

void
clients_reap(struct clients *clients)
{
	for (struct client *client = clients->all, *next; client != NULL;
	     client = next) {
		next = client->hh.next;
		if (client->reader.shm->has_left || has_exited(client))
			finish(clients, client, true);
	}
}

static bool
is_to_be_told(const struct client *client)
{
	return (client->socket >= 0 && !client->reader.shm->has_left &&
	    !has_exited(client));
}

static bool
have_all_left(const struct clients *clients)
{
	for (const struct client *client = clients->all; client != NULL;
	     client = client->hh.next)
		if (is_to_be_told(client))
			return (false);
	return (true);
}

/* The others find out with their next sample. */
void
clients_stop(struct clients *clients)
{
	union sigval stop = { .sival_int = (int)(PROBE_STOP |
				  clients->terms.token) };
	double end = host_seconds() + LEAVING;

	for (struct client *client = clients->all; client != NULL;
	     client = client->hh.next) {
		client->reader.shm->is_dismissed = true;
		if (is_to_be_told(client))
			sigqueue(client->pid, PROBE_SIGNAL, stop);
	}
	while (!have_all_left(clients) && host_seconds() < end)
		poll(NULL, 0, 1);
}

void
clients_finish(struct clients *clients)
{
	for (struct client *client = clients->all, *next; client != NULL;
	     client = next) {
		next = client->hh.next;
		finish(clients, client, has_exited(client));
	}
}
