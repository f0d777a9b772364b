/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Accepts connections from probes, checks their credentials, and logs their
 * samples.
 */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "compat/clock.h"
#include "compat/host.h"
#include "tools/cli/message.h"
#include "tools/probe/protocol.h"

#include "attach_requests.h"
#include "clients.h"
#include "heap.h"

/*
 * The environment in which a command and its children load the probe and
 * report.
 */

#define OVERRIDE "PMCPROBE_LIBRARY"

/* To a list with colons: in front, or at the end. */
static bool
add_to(const char *variable, const char *item, bool in_front)
{
	const char *old = getenv(variable);
	char *joined;
	bool ok;

	if (old == NULL || old[0] == '\0')
		return (setenv(variable, item, 1) == 0);
	if (asprintf(&joined, "%s:%s", in_front ? item : old,
		in_front ? old : item) < 0)
		return (false);
	ok = setenv(variable, joined, 1) == 0;
	free(joined);
	return (ok);
}

/* LD_PRELOAD is split at blanks too, but the path for libraries is not. */
static bool
add_library(char *path)
{
	char *slash = strrchr(path, '/');

	if (strchr(path, ' ') == NULL)
		return (add_to("LD_PRELOAD", path, false));
	*slash = '\0';
	return (add_to("LD_LIBRARY_PATH", path, false) &&
	    add_to("LD_PRELOAD", slash + 1, false));
}

/* From the recorder's folder. libexec has a link if LIBDIR lies elsewhere. */
static void
installed_path(char *path, size_t size)
{
	char program[PATH_MAX];
	const char *slash;
	int length;

	host_program(program, sizeof(program));
	slash = strrchr(program, '/');
	length = slash == NULL ? 0 : (int)(slash - program);
	snprintf(path, size, "%.*s/../libexec/pmckit/" PROBE_FILE, length,
	    program);
	if (access(path, F_OK) != 0)
		snprintf(path, size, "%.*s/../lib/" PROBE_FILE, length,
		    program);
}

static int
find_library(char path[PATH_MAX])
{
	char installed[PATH_MAX + 64];
	const char *sought = getenv(OVERRIDE);

	if (sought == NULL) {
		installed_path(installed, sizeof(installed));
		sought = installed;
	}
	if (realpath(sought, path) == NULL)
		return (fail(EX_UNAVAILABLE,
		    "%s: %s; set the probe's path in " OVERRIDE, sought,
		    strerror(errno)));
	if (strpbrk(path, ":;$") != NULL)
		return (fail(EX_UNAVAILABLE,
		    "%s: the dynamic loader cannot preload a path that "
		    "contains : ; or $; copy the probe, and set the copy's "
		    "path in " OVERRIDE,
		    path));
	return (EX_OK);
}

/*
 * Changes the recorder's own. Returns a sysexits(3) status. AddressSanitizer
 * would refuse to start behind any other library.
 */
static int
preload_probe(struct probe_terms terms)
{
	char path[PATH_MAX], text[64];
	int status = find_library(path);

	if (status != EX_OK)
		return (status);
	snprintf(text, sizeof(text),
	    "%" PRIx64 " %" PRIx32 " %" PRIx32 " %" PRIx32, terms.secret,
	    terms.token, terms.rate, terms.depth);
	return (add_library(path) && setenv(PROBE_VARIABLE, text, 1) == 0 &&
		    add_to("ASAN_OPTIONS", "verify_asan_link_order=0", true) ?
		EX_OK :
		fail_memory());
}

/* In bytes. Below the least, rounding would show as a bias. */
#define DEFAULT_RATE (1024 * 1024)
#define RATE_MIN 512

/*
 * In seconds: how often clients are asked and checked, and how soon their rings
 * are read again.
 */
#define ROUND 0.1
static const double rests[] = { [TRAFFIC_LIGHT] = ROUND,
	[TRAFFIC_HEAVY] = ROUND / 10,
	[TRAFFIC_WAITING] = 0 };

struct heap {
	struct recording *recording;
	struct listener listener;
	struct targets targets;
	struct attach_requests requests;
	struct tasks tasks;
	struct heap_stats stats;
	struct clients clients;
};

static bool
is_attached(const struct heap *heap)
{
	return (heap->recording->request->targets.count > 0);
}

/*
 * Root's socket is open to all, but another user's process must be one that it
 * wants.
 */
static bool
is_welcome(const struct heap *heap, const struct connection *connection,
    bool is_invited)
{
	if (!events_follow(&heap->recording->request->events))
		return (targets_have(&heap->targets, connection->peer.pid));
	return (is_invited || connection->peer.uid == geteuid() ||
	    connection->hello.secret == heap->clients.terms.secret);
}

static void
log_failure(struct heap *heap, int error)
{
	heap->stats.failed++;
	heap->stats.failure = error;
	LOG_WRITE(heap->tasks.writer, DROPNOTIFY, host_nanoseconds(),
	    .dropped = 0);
}

/*
 * A client that is asked again says that it is busy. Any of its threads may
 * answer.
 */
static void
receive(void *context, struct connection *connection)
{
	struct heap *heap = context;
	struct probe_hello *hello = &connection->hello;
	struct attach_request *attach = attach_requests_find(&heap->requests,
	    connection->peer.pid);
	int error = hello->error;

	if (!is_welcome(heap, connection, attach != NULL))
		return;
	if (attach != NULL && hello->origin == PROBE_ASKED)
		memcpy(hello->name, attach->process.name, sizeof(hello->name));
	if (error == 0)
		error = clients_add(&heap->clients, connection,
		    is_attached(heap));
	else if (error == EBUSY &&
	    clients_find(&heap->clients, connection->peer.pid) != NULL)
		error = 0;
	if (attach != NULL && attach->answer != 0)
		attach->answer = error;
	else if (error != 0)
		log_failure(heap, error);
}

static void
answer_listener(struct heap *heap, double until)
{
	struct pollfd waits[] = { { .fd = heap->listener.fd, .events = POLLIN },
		{ .fd = heap->recording->signals, .events = POLLIN } };

	poll(waits, heap->recording->has_begun ? 2 : 1,
	    host_milliseconds_until(until));
	log_writer_has_memory(heap->tasks.writer,
	    listener_accept(&heap->listener, receive, heap));
	if (heap->listener.has_overflowed)
		log_failure(heap, EAGAIN);
	heap->listener.has_overflowed = false;
}

/* The children are listed later, so that none is born unseen in between. */
static int
attach(struct heap *heap)
{
	struct attach_requests *requests = &heap->requests;

	if (!attach_requests_list(requests, &heap->targets, false))
		return (fail_memory());
	while (attach_requests_send(requests, heap->listener.token)) {
		double end = host_seconds() + ROUND;

		while (attach_requests_are_open(requests) &&
		    host_seconds() < end)
			answer_listener(heap, host_seconds() + ROUND / 100);
	}
	return (attach_requests_report(requests));
}

static int
settle_terms(struct heap *heap)
{
	const struct record_request *request = heap->recording->request;
	struct probe_terms *terms = &heap->clients.terms;

	*terms = (struct probe_terms){ .secret = 0,
		.token = heap->listener.token,
		.rate = request->events.rate != 0 ? request->events.rate :
						    DEFAULT_RATE,
		.depth = request->depth != 0 ? request->depth :
					       PROBE_DEPTH_MAX };
	if (terms->rate < RATE_MIN) {
		terms->rate = RATE_MIN;
		warning(
		    "allocations are sampled with -n %d, the lowest value that "
		    "the probe supports",
		    RATE_MIN);
	}
	if (getentropy(&terms->secret, sizeof(terms->secret)) != 0)
		return (fail(EX_OSERR, "cannot get random bytes: %s",
		    strerror(errno)));
	return (is_attached(heap) ? EX_OK : preload_probe(*terms));
}

static void
log_start(struct heap *heap)
{
	struct log_writer *writer = heap->tasks.writer;

	log_writer_start(writer, heap->stats.start = host_nanoseconds());
	blocks_describe(writer, heap->stats.start, heap->clients.terms);
}

static int
begin(struct heap *heap)
{
	struct recording *recording = heap->recording;
	int status = listener_open(&heap->listener);

	if (status != EX_OK || (status = settle_terms(heap)) != EX_OK ||
	    (status = recording_fork(recording)) != EX_OK)
		return (status);
	status = is_attached(heap) ?
	    targets_find(&heap->targets, &recording->request->targets) :
	    targets_add(&heap->targets, recording->child.pid);
	if (status != EX_OK || (status = recording_open(recording)) != EX_OK)
		return (status);
	log_start(heap);
	if (is_attached(heap) && (status = attach(heap)) != EX_OK)
		return (status);
	return (recording_begin(recording));
}

static bool
has_target_left(const struct heap *heap)
{
	for (uint32_t i = 0; i < heap->targets.pids.row_count; i++)
		if (clients_find(&heap->clients,
			targets_pid(&heap->targets, i)) != NULL)
			return (true);
	return (false);
}

/* Children are asked while the others are heard, since one may never answer. */
static void
follow(struct heap *heap)
{
	struct recording *recording = heap->recording;
	enum traffic traffic = TRAFFIC_LIGHT;
	double next_round = 0;

	if (is_attached(heap) && events_follow(&recording->request->events))
		log_writer_has_memory(heap->tasks.writer,
		    attach_requests_list(&heap->requests, &heap->targets,
			true));
	while (recording_continues(recording) &&
	    (!is_attached(heap) || has_target_left(heap))) {
		if (host_seconds() >= next_round) {
			attach_requests_send(&heap->requests,
			    heap->listener.token);
			clients_reap(&heap->clients);
			next_round = host_seconds() + ROUND;
		}
		answer_listener(heap,
		    fmin(recording->end, host_seconds() + rests[traffic]));
		traffic = clients_read(&heap->clients);
	}
}

/* A child that is forked while its parent is being stopped cannot connect. */
static void
end(struct heap *heap)
{
	answer_listener(heap, 0);
	listener_close(&heap->listener);
	clients_stop(&heap->clients);
	clients_finish(&heap->clients);
	if (!heap->recording->has_begun)
		return;
	tasks_note_jit_files(&heap->tasks, host_nanoseconds(), true);
	LOG_WRITE(heap->tasks.writer, CLOSELOG, host_nanoseconds(), 0);
	if (log_writer_flush(heap->tasks.writer))
		heap_stats_report(&heap->stats, heap->recording,
		    heap->clients.terms.rate);
	attach_requests_warn(&heap->requests);
}

int
sample_heap(struct recording *recording)
{
	struct heap heap = { .recording = recording,
		.listener = { .fd = -1 },
		.tasks = { .writer = &recording->writer,
		    .exec_pmcid = process_pmcid(HEAP_ALLOCATED),
		    .cache = &recording->cache },
		.clients = { .tasks = &heap.tasks, .stats = &heap.stats } };
	int status = elf_start() ? begin(&heap) :
				   fail(EX_OSERR, "cannot initialize libelf");

	if ((heap.stats.may_flush = status == EX_OK))
		follow(&heap);
	if (recording->is_open)
		end(&heap);
	else
		listener_close(&heap.listener);
	tasks_release(&heap.tasks);
	targets_release(&heap.targets);
	free(heap.requests.all);
	return (status);
}
