/* SPDX-License-Identifier: BSD-2-Clause */
/* Unix sockets between a probe and its recorder. All is async-signal-safe. */
#pragma once

#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#ifdef __FreeBSD__
#include <sys/ucred.h>
#endif

#include <stdbool.h>
#include <stddef.h>

#include "libpmclog/support/hex.h"

/* On Linux it has no file, so a chroot or a private /tmp does not hide it. */
#ifdef __FreeBSD__
#define PEER_NAME "/tmp/pmcprobe."
#else
#define PEER_NAME "\0pmcprobe."
#endif

/* Returns the address's length. sun_path is empty if there is no file. */
static inline socklen_t
peer_address(struct sockaddr_un *address, uint32_t token)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX,
		.sun_path = PEER_NAME };
	return (put_hex32(address->sun_path + sizeof(PEER_NAME) - 1, token) -
	    (char *)address);
}

static inline int
peer_socket(void)
{
	return (socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

struct peer {
	pid_t pid; /* 0 if it is in another pid namespace */
	uid_t uid; /* effective */
};

/* Asks the kernel who the other end was when it listened or connected. */
static inline bool
peer_of(int fd, struct peer *peer)
{
#ifdef __FreeBSD__
	struct xucred other;
	socklen_t size = sizeof(other);

	if (getsockopt(fd, SOL_LOCAL, LOCAL_PEERCRED, &other, &size) != 0)
		return (false);
	*peer = (struct peer){ other.cr_pid, other.cr_uid };
#else
	struct ucred other;
	socklen_t size = sizeof(other);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &other, &size) != 0)
		return (false);
	*peer = (struct peer){ .pid = other.pid, .uid = other.uid };
#endif
	return (true);
}
