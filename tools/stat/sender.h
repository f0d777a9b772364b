/* SPDX-License-Identifier: BSD-2-Clause */
/* Who is at the other end of a connection, and whether they may send a log. */
#pragma once

#include <sys/socket.h>

#include "tcpowner.h"

struct sender {
	struct endpoint endpoint;
	bool has_user; /* it is on this machine, and the kernel tells whose */
	uid_t user;
};

/* The machines that --sender names. All zero names none. */
struct senders {
	bool is_any;
	struct in6_addr *addresses; /* to free */
	size_t count;
};

/* Adds the hosts in `list`, which has commas. Returns a sysexits(3) status. */
int senders_add(struct senders *senders, const char *list);

/* `address` is of IPv4 or IPv6. */
struct endpoint endpoint_of(const struct sockaddr *address);
bool endpoint_is_loopback(const struct endpoint *endpoint);

/* Who is at `peer`, the other end of the accepted socket `fd`. */
struct sender sender_of(int fd, const struct sockaddr *peer);

/* Why a listener that runs as `user` rejects `sender`; or NULL. */
const char *sender_objection(const struct sender *sender,
    const struct senders *senders, uid_t user);

/* As in "127.0.0.1 port 40312, user root". */
struct sender_name {
	char text[160];
};

struct sender_name sender_name(const struct sender *sender);
