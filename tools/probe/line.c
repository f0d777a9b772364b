/* Connects, checks who listens, and passes descriptors. */
#include <sys/resource.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

#include "compat/memorymap.h"
#include "compat/peer.h"
#include "libpmclog/support/array.h"

#include "line.h"
#include "system.h"

/* Programs count up from 3, and shells down from 255. */
#define OUT_OF_THE_WAY 900

static bool
is_trusted(uid_t uid)
{
	return (uid == 0 ||
	    (uid == getuid() && uid == geteuid() && !system_is_privileged()));
}

bool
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
 * Where too many descriptors are in flight, the recorder still learns of the
 * loss.
 */
bool
line_greet(const struct line *line, struct probe_hello hello, int board)
{
	system_process_name(hello.name);
	if (hello.error == 0) {
		int map = memory_map_open(0);
		const int
		    passed[] = { [PROBE_BOARD] = board, [PROBE_MAP] = map };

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

void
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

/* The recorder sends nothing, so whatever there is to read is the end. */
bool
line_is_dead(const struct line *line)
{
	if (is_open(line))
		return (poll(&(struct pollfd){ .fd = line->fd,
				 .events = POLLIN },
			    1, 0) > 0);
	return (line->recorder > 0 && kill(line->recorder, 0) != 0 &&
	    errno == ESRCH);
}

void
line_close(struct line *line)
{
	if (is_open(line))
		close(line->fd);
	line->fd = -1;
}
