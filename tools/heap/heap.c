/*
 * Brings probes to the door, lets the right ones in, and logs what they send.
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
 * Changes the recorder's own. Returns an exit status. AddressSanitizer would
 * refuse to start behind any other library.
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
#define LEAST_RATE 512

/*
 * In seconds: how often guests are asked and reviewed, and how soon their rings
 * are read again.
 */
#define ROUND 0.1
static const double rests[] = { [TRAFFIC_LIGHT] = ROUND,
	[TRAFFIC_HEAVY] = ROUND / 10,
	[TRAFFIC_WAITING] = 0 };

struct heap {
	struct recording *recording;
	struct door door;
	struct targets targets;
	struct invitations invitations;
	struct tasks tasks;
	struct harvest harvest;
	struct guests guests;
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
is_welcome(const struct heap *heap, const struct visitor *visitor,
    bool is_invited)
{
	if (!events_follow(&heap->recording->request->events))
		return (targets_have(&heap->targets, visitor->peer.pid));
	return (is_invited || visitor->peer.uid == geteuid() ||
	    visitor->hello.secret == heap->guests.terms.secret);
}

static void
log_failure(struct heap *heap, int error)
{
	heap->harvest.failed++;
	heap->harvest.failure = error;
	LOG_WRITE(heap->tasks.writer, DROPNOTIFY, host_nanoseconds(),
	    .dropped = 0);
}

/*
 * A guest that is asked again says that it is busy. Any of its threads may
 * answer.
 */
static void
receive(void *context, struct visitor *visitor)
{
	struct heap *heap = context;
	struct probe_hello *hello = &visitor->hello;
	struct invitation *invitation = invitations_find(&heap->invitations,
	    visitor->peer.pid);
	int error = hello->error;

	if (!is_welcome(heap, visitor, invitation != NULL))
		return;
	if (invitation != NULL && hello->origin == PROBE_ASKED)
		memcpy(hello->name, invitation->process.name,
		    sizeof(hello->name));
	if (error == 0)
		error = guests_admit(&heap->guests, visitor, is_attached(heap));
	else if (error == EBUSY &&
	    guests_find(&heap->guests, visitor->peer.pid) != NULL)
		error = 0;
	if (invitation != NULL && invitation->answer != 0)
		invitation->answer = error;
	else if (error != 0)
		log_failure(heap, error);
}

static void
answer_door(struct heap *heap, double until)
{
	struct pollfd waits[] = { { .fd = heap->door.fd, .events = POLLIN },
		{ .fd = heap->recording->signals, .events = POLLIN } };

	poll(waits, heap->recording->has_begun ? 2 : 1,
	    host_milliseconds_until(until));
	log_writer_has_memory(heap->tasks.writer,
	    door_answer(&heap->door, receive, heap));
	if (heap->door.has_overflowed)
		log_failure(heap, EAGAIN);
	heap->door.has_overflowed = false;
}

/* The children are listed later, so that none is born unseen in between. */
static int
attach(struct heap *heap)
{
	struct invitations *invitations = &heap->invitations;

	if (!invitations_list(invitations, &heap->targets, false))
		return (fail_memory());
	while (invitations_send(invitations, heap->door.token)) {
		double end = host_seconds() + ROUND;

		while (invitations_are_open(invitations) &&
		    host_seconds() < end)
			answer_door(heap, host_seconds() + ROUND / 100);
	}
	return (invitations_judge(invitations));
}

static int
settle_terms(struct heap *heap)
{
	const struct record_request *request = heap->recording->request;
	struct probe_terms *terms = &heap->guests.terms;

	*terms = (struct probe_terms){ .secret = 0,
		.token = heap->door.token,
		.rate = request->events.rate != 0 ? request->events.rate :
						    DEFAULT_RATE,
		.depth = request->depth != 0 ? request->depth :
					       PROBE_DEPTH_MAX };
	if (terms->rate < LEAST_RATE) {
		terms->rate = LEAST_RATE;
		warning(
		    "allocations are sampled with -n %d, the lowest value that "
		    "the probe supports",
		    LEAST_RATE);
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

	log_writer_start(writer, heap->harvest.start = host_nanoseconds());
	blocks_describe(writer, heap->harvest.start, heap->guests.terms);
}

static int
begin(struct heap *heap)
{
	struct recording *recording = heap->recording;
	int status = door_open(&heap->door);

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
		if (guests_find(&heap->guests,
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
		    invitations_list(&heap->invitations, &heap->targets, true));
	while (recording_continues(recording) &&
	    (!is_attached(heap) || has_target_left(heap))) {
		if (host_seconds() >= next_round) {
			invitations_send(&heap->invitations, heap->door.token);
			guests_review(&heap->guests);
			next_round = host_seconds() + ROUND;
		}
		answer_door(heap,
		    fmin(recording->end, host_seconds() + rests[traffic]));
		traffic = guests_hear(&heap->guests);
	}
}

/* A child that is born while its parent is dismissed finds the door shut. */
static void
end(struct heap *heap)
{
	answer_door(heap, 0);
	door_close(&heap->door);
	guests_dismiss(&heap->guests);
	guests_finish(&heap->guests);
	if (!heap->recording->has_begun)
		return;
	tasks_note_jit_files(&heap->tasks, host_nanoseconds(), true);
	LOG_WRITE(heap->tasks.writer, CLOSELOG, host_nanoseconds(), 0);
	if (log_writer_flush(heap->tasks.writer))
		harvest_report(&heap->harvest, heap->recording,
		    heap->guests.terms.rate);
	invitations_warn(&heap->invitations);
}

int
sample_heap(struct recording *recording)
{
	struct heap heap = { .recording = recording,
		.door = { .fd = -1 },
		.tasks = { .writer = &recording->writer,
		    .exec_pmcid = process_pmcid(HEAP_ALLOCATED),
		    .cache = &recording->cache },
		.guests = { .tasks = &heap.tasks, .harvest = &heap.harvest } };
	int status = elf_start() ? begin(&heap) :
				   fail(EX_OSERR, "cannot initialize libelf");

	if ((heap.harvest.may_flush = status == EX_OK))
		follow(&heap);
	if (recording->is_open)
		end(&heap);
	else
		door_close(&heap.door);
	tasks_release(&heap.tasks);
	targets_release(&heap.targets);
	free(heap.invitations.all);
	return (status);
}
