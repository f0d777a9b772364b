/* Accepts connections, and reads a hello and its descriptors from each. */
#include <errno.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libpmclog/support/array.h"
#include "tools/cli/message.h"

#include "listener.h"

#define BIND_TRIES 16

/* The most that each system allows by default. */
#define BACKLOG (HOST_IS_FREEBSD ? 128 : 4096)

/* In seconds. A probe speaks at once, unless it is stopped. */
#define PATIENCE 10

/* Anyone may connect, since the callers' credentials are checked. */
static bool
bind_anew(struct door *door)
{
	struct sockaddr_un address;
	socklen_t size;

	if (getentropy(&door->token, sizeof(door->token)) != 0)
		return (false);
	size = peer_address(&address, door->token &= PROBE_TOKEN_MASK);
	if (bind(door->fd, (struct sockaddr *)&address, size) != 0)
		return (false);
	return (address.sun_path[0] == '\0' ||
	    chmod(address.sun_path, 0666) == 0);
}

int
door_open(struct door *door)
{
	*door = (struct door){ .fd = peer_socket() };
	for (int i = 0; door->fd >= 0 && i < BIND_TRIES; i++) {
		if (bind_anew(door) && listen(door->fd, BACKLOG) == 0)
			return (EX_OK);
		if (errno != EADDRINUSE)
			break;
	}
	return (fail(EX_OSERR, "cannot make a socket for the probe: %s",
	    strerror(errno)));
}

static void
show_out(const struct visitor *visitor)
{
	close(visitor->socket);
	for (size_t i = 0; i < PROBE_DESCRIPTORS; i++)
		close(visitor->passed[i]);
}

static void
take_descriptors(struct visitor *visitor, struct msghdr *message)
{
	const struct cmsghdr *header = CMSG_FIRSTHDR(message);

	if (header == NULL || header->cmsg_level != SOL_SOCKET ||
	    header->cmsg_type != SCM_RIGHTS)
		return;
	memcpy(visitor->passed, CMSG_DATA(header),
	    MIN(header->cmsg_len - CMSG_LEN(0), sizeof(visitor->passed)));
}

/* Returns what recvmsg does. A hello is sent in one piece. */
static ssize_t
hear(struct visitor *visitor)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(visitor->passed))];
	} control;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ .iov_base = &visitor->hello,
		    .iov_len = sizeof(visitor->hello) },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control)
	};
	ssize_t size = recvmsg(visitor->socket, &message,
	    MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

	if (size >= 0)
		take_descriptors(visitor, &message);
	if (size != sizeof(visitor->hello) ||
	    visitor->hello.version != PROBE_VERSION)
		visitor->hello = (struct probe_hello){ .error = EPROTO };
	visitor->hello.name[PROBE_NAME_SIZE - 1] = '\0';
	return (size);
}

/* Returns whether it has to wait. */
static bool
serve(struct visitor *visitor, void (*take)(void *, struct visitor *),
    void *context)
{
	ssize_t size = hear(visitor);

	if (size < 0 && errno == EAGAIN &&
	    host_seconds() < visitor->arrival + PATIENCE)
		return (true);
	if (size > 0)
		take(context, visitor);
	show_out(visitor);
	return (false);
}

bool
door_answer(struct door *door, void (*take)(void *, struct visitor *),
    void *context)
{
	size_t count = door->count, came = 0;
	int fd;

	door->count = 0;
	for (size_t i = 0; i < count; i++)
		if (serve(&door->waiting[i], take, context))
			door->waiting[door->count++] = door->waiting[i];
	while (came < BACKLOG &&
	    (fd = accept4(door->fd, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		struct visitor visitor = { .socket = fd,
			.passed = { -1, -1 },
			.arrival = host_seconds() },
			       *all;

		came++;
		if (!peer_of(fd, &visitor.peer) ||
		    (geteuid() != 0 && visitor.peer.uid != geteuid())) {
			close(fd);
			continue;
		}
		if (!serve(&visitor, take, context))
			continue;
		all = reallocarray(door->waiting, door->count + 1,
		    sizeof(*all));
		if (all == NULL) {
			close(fd);
			return (false);
		}
		(door->waiting = all)[door->count++] = visitor;
	}
	door->has_overflowed |= came == BACKLOG;
	return (true);
}

void
door_close(struct door *door)
{
	struct sockaddr_un address = { 0 };

	while (door->count > 0)
		show_out(&door->waiting[--door->count]);
	if (getsockname(door->fd, (struct sockaddr *)&address,
		&(socklen_t){ sizeof(address) - 1 }) == 0 &&
	    address.sun_path[0] != '\0')
		unlink(address.sun_path);
	free(door->waiting);
	close(door->fd);
}
