/* SPDX-License-Identifier: BSD-2-Clause */
/* Asks the kernel which user has the other end of a TCP connection. */
#pragma once

#include <sys/types.h>

#include <netinet/in.h>
#include <stdbool.h>
#include <string.h>

/* An IPv4 address is mapped into IPv6. */
struct endpoint {
	struct in6_addr address;
	uint16_t port; /* in the host's byte order */
};

static inline struct in6_addr
address_from_ipv4(struct in_addr ipv4)
{
	struct in6_addr address = { .s6_addr = { [10] = 0xff, [11] = 0xff } };

	memcpy(&address.s6_addr[12], &ipv4, sizeof(ipv4));
	return (address);
}

static inline bool
endpoints_equal(const struct endpoint *a, const struct endpoint *b)
{
	return (a->port == b->port &&
	    IN6_ARE_ADDR_EQUAL(&a->address, &b->address));
}

/*
 * Finds the `owner` of the socket at `from` that is connected to `to`. Returns
 * false if this machine has none, hides it, or has forgotten whose it was.
 */
bool tcp_find_owner(const struct endpoint *from, const struct endpoint *to,
    uid_t *owner);

/*
 * Keeps the owners of the connections to the socket `listener` known, even if
 * they close at once, until tcp_release_owner() is called on the accepted `fd`.
 */
void tcp_hold_owners(int listener);
void tcp_release_owner(int fd);
