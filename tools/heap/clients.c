/*
 * A guest's records have rising stamps, in the order of its ring. It starts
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

struct guest *
guests_find(const struct guests *guests, int32_t pid)
{
	struct guest *guest;

	HASH_FIND(hh, guests->all, &pid, sizeof(pid), guest);
	return (guest);
}

/* Its clock may be that of another time namespace. */
static uint64_t
advance(struct guest *guest, uint64_t time)
{
	uint64_t now = host_nanoseconds();

	time = MIN(time, now);
	return (guest->time = time > guest->time ? time : guest->time + 1);
}

static void
log_drops(struct guests *guests, struct guest *guest, uint64_t all)
{
	if (all <= guest->dropped)
		return;
	blocks_drop(guests->harvest, guests->tasks->writer, guest->time,
	    all - guest->dropped);
	guest->dropped = all;
}

static enum traffic
hear(struct guests *guests, struct guest *guest, uint64_t most)
{
	struct harvest *harvest = guests->harvest;
	struct tasks *tasks = guests->tasks;
	struct message message;
	uint64_t work = 0, tail = guest->inbox.tail, words;

	while (work < most && inbox_next(&guest->inbox, &message)) {
		uint64_t time = message.header.time = advance(guest,
		    message.header.time);

		if (message.header.kind == PROBE_CODE) {
			place_code(tasks, guest->task, guest->map,
			    &message.code);
			work += HELPING / 1024;
			continue;
		}
		tasks_name_thread(tasks, time, guest->task, message.block.tid,
		    message.block.thread);
		cache_add_chain(tasks->cache, &guest->task->regions,
		    message.block.pcs, message.depth);
		guest->received += message.block.samples;
		work += blocks_take(&guest->blocks, &message);
	}
	harvest->flaws |= guest->inbox.board->flaws;
	log_drops(guests, guest, guest->inbox.board->dropped);
	words = guest->inbox.tail - tail;
	inbox_rewind(&guest->inbox);
	if (work >= most)
		return (TRAFFIC_WAITING);
	return (words > PROBE_RING_WORDS / 64 ? TRAFFIC_HEAVY : TRAFFIC_LIGHT);
}

enum traffic
guests_hear(struct guests *guests)
{
	enum traffic most = TRAFFIC_LIGHT, traffic;

	for (struct guest *guest = guests->all; guest != NULL;
	     guest = guest->hh.next)
		if ((traffic = hear(guests, guest, HELPING)) > most)
			most = traffic;
	return (most);
}

/*
 * What was taken and never came is lost, whatever has kept it. Returns its last
 * stamp.
 */
static uint64_t
finish(struct guests *guests, struct guest *guest, bool is_gone)
{
	uint64_t taken, time;

	guest->inbox.board->is_dismissed = true;
	hear(guests, guest, LAST_HELPING);
	if ((taken = guest->inbox.board->taken) > guest->received)
		log_drops(guests, guest, taken - guest->received);
	guests->harvest->spoilt += guest->inbox.is_spoilt;
	blocks_finish(&guest->blocks);
	time = advance(guest, 0);
	if (is_gone)
		tasks_drop(guests->tasks, time, guest->task);
	inbox_close(&guest->inbox);
	close(guest->socket);
	close(guest->map);
	/* The analyzer does not know that only the first has no prev. */
	HASH_DEL(guests->all, guest); /* NOLINT(clang-analyzer-*) */
	free(guest);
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
post_terms(struct probe_board *board, struct probe_terms terms)
{
	board->secret = terms.secret;
	board->depth = terms.depth;
	board->rate = terms.rate;
}

int
guests_admit(struct guests *guests, struct visitor *visitor, bool keeps_socket)
{
	int32_t pid = visitor->peer.pid;
	struct guest *guest = guests_find(guests, pid);
	uint64_t since = guest == NULL ? guests->harvest->start :
					 finish(guests, guest, false);
	struct inbox inbox;
	int error = inbox_open(&inbox, visitor->passed[PROBE_BOARD]);

	if (error != 0)
		return (error);
	if ((guest = malloc(sizeof(*guest))) != NULL) {
		*guest = (struct guest){ .pid = pid,
			.socket = -1,
			.map = -1,
			.inbox = inbox,
			.time = since,
			.blocks = { .writer = guests->tasks->writer,
			    .harvest = guests->harvest,
			    .inbox = &guest->inbox,
			    .pid = pid } };
		guest->task = log_arrival(guests->tasks,
		    advance(guest, visitor->hello.time), pid, &visitor->hello);
		if (guest->task != NULL)
			HASH_ADD(hh, guests->all, pid, sizeof(pid), guest);
	}
	if (!log_writer_has_memory(guests->tasks->writer,
		guest != NULL && HASH_ADDED(guest))) {
		inbox_close(&inbox);
		free(guest);
		return (ENOMEM);
	}
	if (keeps_socket)
		guest->socket = take_over(&visitor->socket);
	if (maps_is_alive(visitor->passed[PROBE_MAP]))
		guest->map = take_over(&visitor->passed[PROBE_MAP]);
	post_terms(inbox.board, guests->terms);
	guests->harvest->admitted++;
	return (0);
}

static bool
has_exited(const struct guest *guest)
{
	return ((guest->map >= 0 && !maps_is_alive(guest->map)) ||
	    (kill(guest->pid, 0) != 0 && errno == ESRCH));
}

void
guests_review(struct guests *guests)
{
	for (struct guest *guest = guests->all, *next; guest != NULL;
	     guest = next) {
		next = guest->hh.next;
		if (guest->inbox.board->has_left || has_exited(guest))
			finish(guests, guest, true);
	}
}

static bool
is_to_be_told(const struct guest *guest)
{
	return (guest->socket >= 0 && !guest->inbox.board->has_left &&
	    !has_exited(guest));
}

static bool
have_all_left(const struct guests *guests)
{
	for (const struct guest *guest = guests->all; guest != NULL;
	     guest = guest->hh.next)
		if (is_to_be_told(guest))
			return (false);
	return (true);
}

/* The others find out with their next sample. */
void
guests_dismiss(struct guests *guests)
{
	union sigval stop = { .sival_int = (int)(PROBE_STOP |
				  guests->terms.token) };
	double end = host_seconds() + LEAVING;

	for (struct guest *guest = guests->all; guest != NULL;
	     guest = guest->hh.next) {
		guest->inbox.board->is_dismissed = true;
		if (is_to_be_told(guest))
			sigqueue(guest->pid, PROBE_SIGNAL, stop);
	}
	while (!have_all_left(guests) && host_seconds() < end)
		poll(NULL, 0, 1);
}

void
guests_finish(struct guests *guests)
{
	for (struct guest *guest = guests->all, *next; guest != NULL;
	     guest = next) {
		next = guest->hh.next;
		finish(guests, guest, has_exited(guest));
	}
}
