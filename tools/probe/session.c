/* SPDX-License-Identifier: BSD-2-Clause */
/* One word holds the state and counts the threads inside, so nobody waits. */
#include <sys/types.h>
#include <sys/resource.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <unistd.h>

#include "compat/clock.h"
#include "compat/memorymap.h"
#include "compat/peer.h"
#include "libpmclog/support/array.h"

#include "code.h"
#include "critical_section.h"
#include "got.h"
#include "live.h"
#include "protocol.h"
#include "session.h"
#include "shm.h"
#include "system.h"

struct line {
	int fd; /* or -1; the program may close it, and use the number again */
	dev_t device;
	ino_t inode;
	pid_t recorder;
};

/* Programs count up from 3, and shells down from 255. */
#define OUT_OF_THE_WAY 900

static bool
is_trusted(uid_t uid)
{
	return (uid == 0 ||
	    (uid == getuid() && uid == geteuid() && !system_is_privileged()));
}

/* Fails if nobody listens, or one who may not look into this process. */
static bool
line_open(struct line *line, uint32_t token)
{
	struct sockaddr_un address;
	socklen_t size = peer_address(&address, token);
	int fd = peer_socket();
	struct stat status;
	struct peer peer;

	if (fd < 0)
		return (false);
	if (connect(fd, (struct sockaddr *)&address, size) != 0 ||
	    !peer_of(fd, &peer) || !is_trusted(peer.uid) ||
	    fstat(fd, &status) != 0) {
		close(fd);
		return (false);
	}
	*line = (struct line){ .fd = fd,
		.device = status.st_dev,
		.inode = status.st_ino,
		.recorder = peer.pid };
	return (true);
}

static bool
send_hello(int fd, struct probe_hello *hello, const int *passed, size_t count)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(PROBE_DESCRIPTORS * sizeof(int))];
	} control = { .bytes = { 0 } };
	struct msghdr message = { .msg_iov = &(struct iovec){ .iov_base = hello,
				      .iov_len = sizeof(*hello) },
		.msg_iovlen = 1 };

	if (count > 0) {
		message.msg_control = &control;
		message.msg_controllen = CMSG_SPACE(count * sizeof(int));
		control.header.cmsg_len = CMSG_LEN(count * sizeof(int));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), passed, count * sizeof(int));
	}
	return (sendmsg(fd, &message, MSG_NOSIGNAL) == sizeof(*hello));
}

/*
 * Sends the hello, with the shared memory and the memory map unless it has an
 * error. Where too many descriptors are in flight, the recorder still learns of
 * the loss.
 */
static bool
line_greet(const struct line *line, struct probe_hello hello, int shm)
{
	system_process_name(hello.name);
	if (hello.error == 0) {
		int map = memory_map_open(0);
		const int passed[] = { [PROBE_SHM] = shm, [PROBE_MAP] = map };

		if (!send_hello(line->fd, &hello, passed,
			nitems(passed) - (map < 0)))
			hello.error = errno;
		if (map >= 0)
			close(map);
	}
	if (hello.error != 0)
		send_hello(line->fd, &hello, NULL, 0);
	return (hello.error == 0);
}

/* Moves the socket out of the program's way, to learn of the recorder's end. */
static void
line_keep(struct line *line)
{
	struct rlimit files = { 0 };
	int fd;

	getrlimit(RLIMIT_NOFILE, &files);
	fd = fcntl(line->fd, F_DUPFD_CLOEXEC,
	    (int)MIN(files.rlim_cur / 8 * 7, OUT_OF_THE_WAY));
	close(line->fd);
	if ((line->fd = fd) >= 0)
		system_signal_hangup(fd);
}

static bool
is_open(const struct line *line)
{
	struct stat status;

	return (line->fd >= 0 && fstat(line->fd, &status) == 0 &&
	    status.st_dev == line->device && status.st_ino == line->inode);
}

/*
 * It works for a closed line too. The recorder sends nothing, so whatever there
 * is to read is the end.
 */
static bool
line_is_dead(const struct line *line)
{
	if (is_open(line))
		return (poll(&(struct pollfd){ .fd = line->fd,
				 .events = POLLIN },
			    1, 0) > 0);
	return (line->recorder > 0 && kill(line->recorder, 0) != 0 &&
	    errno == ESRCH);
}

static void
line_close(struct line *line)
{
	if (is_open(line))
		close(line->fd);
	line->fd = -1;
}

#define EXISTS 0x80000000U /* from the start of its making to its release */
#define IS_OPEN 0x40000000U

static atomic_uint state, number, rate, depth;

/* They change only while it exists and is not open. */
static struct probe_shm *shm;
static struct line line = { .fd = -1 };
static uint32_t token;
static pid_t owner;
static bool was_asked_for;

static bool
enter(void)
{
	unsigned seen = state;

	while (seen & IS_OPEN)
		if (atomic_compare_exchange_weak(&state, &seen, seen + 1))
			return (true);
	return (false);
}

static void
release(void)
{
	line_close(&line);
	shm_free(shm);
	shm = NULL;
	rate = 0;
	state = 0;
}

void
session_leave(void)
{
	if (--state != EXISTS)
		return;
	line_close(&line);
	shm->has_left = true;
	release();
}

struct probe_shm *
session_enter(uint32_t wanted)
{
	if (!enter())
		return (NULL);
	if (number == wanted && owner == getpid())
		return (shm);
	session_leave();
	return (NULL);
}

/* From inside. */
static void
end(void)
{
	if ((atomic_fetch_and(&state, ~IS_OPEN) & IS_OPEN) == 0)
		return;
	rate = 0;
	got_redirect(false);
}

void
session_check(void)
{
	if (session_enter(number) == NULL)
		return;
	if (shm->is_dismissed || line_is_dead(&line)) {
		end();
	} else {
		depth = MIN(shm->depth, PROBE_DEPTH_MAX);
		rate = shm->rate;
		shm->flaws = got_flaws();
	}
	session_leave();
}

void
session_stop(uint32_t of_token)
{
	if (session_enter(number) == NULL)
		return;
	if (token == of_token)
		end();
	session_leave();
}

/*
 * Where it is the signal that starts one, the recorder posts the terms later.
 */
struct pace
session_pace(void)
{
	struct critical_section section;

	if (rate == 0 && (state & IS_OPEN) != 0) {
		critical_begin(&section);
		session_check();
		critical_end(&section);
	}
	return ((struct pace){ .session = number,
	    .rate = rate,
	    .depth = depth });
}

/* Returns an errno value, and a descriptor to close or -1. */
static int
prepare(struct probe_terms terms, int *fd)
{
	if ((shm = shm_new(fd)) == NULL || !live_reset())
		return (errno);
	shm->secret = terms.secret;
	shm->depth = depth = MIN(terms.depth, PROBE_DEPTH_MAX);
	shm->rate = terms.rate;
	token = terms.token;
	owner = getpid();
	number++;
	code_start(shm);
	return (0);
}

/* A launched program keeps no descriptor of ours, and gets no signal. */
static void
open_session(struct probe_terms terms, enum probe_origin origin)
{
	if (origin != PROBE_FORKED)
		was_asked_for = origin == PROBE_ASKED;
	if (was_asked_for)
		line_keep(&line);
	else
		line_close(&line);
	rate = terms.rate;
	got_redirect(true);
	state = EXISTS | IS_OPEN;
	session_check();
}

void
session_start(struct probe_terms terms, enum probe_origin origin)
{
	struct probe_hello hello = { .version = PROBE_VERSION,
		.error = EBUSY,
		.time = host_nanoseconds(),
		.secret = terms.secret,
		.origin = origin,
		.parent = owner };
	unsigned none = 0;
	struct line fresh;
	bool is_mine, is_heard;
	int fd = -1;

	if (!line_open(&fresh, terms.token))
		return;
	if ((is_mine = atomic_compare_exchange_strong(&state, &none, EXISTS)))
		hello.error = prepare(terms, &fd);
	is_heard = line_greet(&fresh, hello, fd);
	if (fd >= 0)
		close(fd);
	if (is_heard) {
		line = fresh;
		open_session(terms, origin);
		return;
	}
	line_close(&fresh);
	if (is_mine)
		release();
}

/*
 * Another thread may have been anywhere in here, so only an open one is
 * touched.
 */
void
session_after_fork(void)
{
	struct probe_terms terms = { .token = token };
	bool goes_on = false;

	if (state == 0)
		return;
	if (state & IS_OPEN) {
		goes_on = !shm->is_dismissed;
		terms.rate = shm->rate;
		terms.depth = shm->depth;
		terms.secret = shm->secret;
	} else {
		shm = NULL;
	}
	release();
	if (goes_on)
		session_start(terms, PROBE_FORKED);
	if (state == 0)
		got_redirect(false);
}
