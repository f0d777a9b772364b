/* SPDX-License-Identifier: BSD-2-Clause */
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
bind_anew(struct listener *listener)
{
	struct sockaddr_un address;
	socklen_t size;

	if (getentropy(&listener->token, sizeof(listener->token)) != 0)
		return (false);
	size = peer_address(&address, listener->token &= PROBE_TOKEN_MASK);
	if (bind(listener->fd, (struct sockaddr *)&address, size) != 0)
		return (false);
	return (address.sun_path[0] == '\0' ||
	    chmod(address.sun_path, 0666) == 0);
}

int
listener_open(struct listener *listener)
{
	*listener = (struct listener){ .fd = peer_socket() };
	for (int i = 0; listener->fd >= 0 && i < BIND_TRIES; i++) {
		if (bind_anew(listener) && listen(listener->fd, BACKLOG) == 0)
			return (EX_OK);
		if (errno != EADDRINUSE)
			break;
	}
	return (fail(EX_OSERR, "cannot make a socket for the probe: %s",
	    strerror(errno)));
}

static void
show_out(const struct connection *connection)
{
	close(connection->socket);
	for (size_t i = 0; i < PROBE_DESCRIPTORS; i++)
		close(connection->passed[i]);
}

static void
take_descriptors(struct connection *connection, struct msghdr *message)
{
	const struct cmsghdr *header = CMSG_FIRSTHDR(message);

	if (header == NULL || header->cmsg_level != SOL_SOCKET ||
	    header->cmsg_type != SCM_RIGHTS)
		return;
	memcpy(connection->passed, CMSG_DATA(header),
	    MIN(header->cmsg_len - CMSG_LEN(0), sizeof(connection->passed)));
}

/* Returns what recvmsg does. A hello is sent in one piece. */
static ssize_t
hear(struct connection *connection)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(connection->passed))];
	} control;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ .iov_base = &connection->hello,
		    .iov_len = sizeof(connection->hello) },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control)
	};
	ssize_t size = recvmsg(connection->socket, &message,
	    MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

	if (size >= 0)
		take_descriptors(connection, &message);
	if (size != sizeof(connection->hello) ||
	    connection->hello.version != PROBE_VERSION)
		connection->hello = (struct probe_hello){ .error = EPROTO };
	connection->hello.name[PROBE_NAME_SIZE - 1] = '\0';
	return (size);
}

/* Returns whether it has to wait. */
static bool
serve(struct connection *connection, void (*take)(void *, struct connection *),
    void *context)
{
	ssize_t size = hear(connection);

	if (size < 0 && errno == EAGAIN &&
	    host_seconds() < connection->arrival + PATIENCE)
		return (true);
	if (size > 0)
		take(context, connection);
	show_out(connection);
	return (false);
}

bool
listener_accept(struct listener *listener,
    void (*take)(void *, struct connection *), void *context)
{
	size_t count = listener->count, came = 0;
	int fd;

	listener->count = 0;
	for (size_t i = 0; i < count; i++)
		if (serve(&listener->waiting[i], take, context))
			listener->waiting[listener->count++] =
			    listener->waiting[i];
	while (came < BACKLOG &&
	    (fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		struct connection connection = { .socket = fd,
			.passed = { -1, -1 },
			.arrival = host_seconds() },
				  *all;

		came++;
		if (!peer_of(fd, &connection.peer) ||
		    (geteuid() != 0 && connection.peer.uid != geteuid())) {
			close(fd);
			continue;
		}
		if (!serve(&connection, take, context))
			continue;
		all = reallocarray(listener->waiting, listener->count + 1,
		    sizeof(*all));
		if (all == NULL) {
			close(fd);
			return (false);
		}
		(listener->waiting = all)[listener->count++] = connection;
	}
	listener->has_overflowed |= came == BACKLOG;
	return (true);
}

void
listener_close(struct listener *listener)
{
	struct sockaddr_un address = { 0 };

	while (listener->count > 0)
		show_out(&listener->waiting[--listener->count]);
	if (getsockname(listener->fd, (struct sockaddr *)&address,
		&(socklen_t){ sizeof(address) - 1 }) == 0 &&
	    address.sun_path[0] != '\0')
		unlink(address.sun_path);
	free(listener->waiting);
	close(listener->fd);
}
