/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An address on the loopback interface is anyone's, so there the user counts.
 */
#include <arpa/inet.h>
#include <netdb.h>
#include <pwd.h>
#include <stdint.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"

#include "sender.h"

#define IPV4_OFFSET 12 /* in a mapped address */

struct endpoint
endpoint_of(const struct sockaddr *address)
{
	struct sockaddr_in6 ipv6;
	struct sockaddr_in ipv4;

	if (address->sa_family == AF_INET6) {
		memcpy(&ipv6, address, sizeof(ipv6));
		return ((struct endpoint){ .address = ipv6.sin6_addr,
		    .port = ntohs(ipv6.sin6_port) });
	}
	memcpy(&ipv4, address, sizeof(ipv4));
	return ((struct endpoint){ .address = address_from_ipv4(ipv4.sin_addr),
	    .port = ntohs(ipv4.sin_port) });
}

bool
endpoint_is_loopback(const struct endpoint *endpoint)
{
	const struct in6_addr *address = &endpoint->address;

	return (IN6_IS_ADDR_LOOPBACK(address) ||
	    (IN6_IS_ADDR_V4MAPPED(address) &&
		address->s6_addr[IPV4_OFFSET] == IN_LOOPBACKNET));
}

/* An IPv6 address may stand in brackets. */
static int
add_host(struct senders *senders, char *host)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	size_t length = strlen(host);
	struct addrinfo *list;
	int error, status = EX_OK;

	if (length > 2 && host[0] == '[' && host[length - 1] == ']') {
		host[length - 1] = '\0';
		host++;
	}
	if ((error = getaddrinfo(host, NULL, &hints, &list)) != 0)
		return (fail(EX_NOHOST, "--sender '%s': %s", host,
		    gai_strerror(error)));
	for (struct addrinfo *at = list; at != NULL && status == EX_OK;
	     at = at->ai_next) {
		struct in6_addr address = endpoint_of(at->ai_addr).address;

		if (!ARRAY_ADD(senders->addresses, senders->count, &address))
			status = fail_memory();
	}
	freeaddrinfo(list);
	return (status);
}

int
senders_add(struct senders *senders, const char *list)
{
	char *copy = strdup(list), *rest = copy;
	int status = copy == NULL ? fail_memory() : EX_OK;

	while (status == EX_OK && rest != NULL) {
		char *host = strsep(&rest, ",");

		if (strcmp(host, "any") == 0)
			senders->is_any = true;
		else
			status = add_host(senders, host);
	}
	free(copy);
	return (status);
}

struct sender
sender_of(int fd, const struct sockaddr *peer)
{
	struct sender sender = { .endpoint = endpoint_of(peer) };
	struct sockaddr_storage address = { 0 };
	socklen_t size = sizeof(address);

	if (getsockname(fd, (struct sockaddr *)&address, &size) == 0) {
		struct endpoint own = endpoint_of((struct sockaddr *)&address);

		sender.has_user = tcp_find_owner(&sender.endpoint, &own,
		    &sender.user);
	}
	return (sender);
}

static bool
is_named(const struct senders *senders, const struct in6_addr *address)
{
	for (size_t i = 0; i < senders->count; i++)
		if (IN6_ARE_ADDR_EQUAL(&senders->addresses[i], address))
			return (true);
	return (senders->is_any);
}

const char *
sender_objection(const struct sender *sender, const struct senders *senders,
    uid_t user)
{
	bool is_loopback = endpoint_is_loopback(&sender->endpoint);

	if (is_named(senders, &sender->endpoint.address)) {
		if (!is_loopback)
			return (NULL);
	} else if (senders->count > 0 || (!is_loopback && !sender->has_user)) {
		return ("--sender does not allow that address");
	}
	if (!sender->has_user)
		return ("the system cannot identify the sending user");
	if (sender->user != user && sender->user != 0)
		return ("only this user and root may send a log");
	return (NULL);
}

struct sender_name
sender_name(const struct sender *sender)
{
	const struct in6_addr *address = &sender->endpoint.address;
	char host[INET6_ADDRSTRLEN], user[80] = "";
	struct sender_name name;

	if (IN6_IS_ADDR_V4MAPPED(address))
		inet_ntop(AF_INET, &address->s6_addr[IPV4_OFFSET], host,
		    sizeof(host));
	else
		inet_ntop(AF_INET6, address, host, sizeof(host));
	if (sender->has_user) {
		const struct passwd *entry = getpwuid(sender->user);

		if (entry != NULL)
			snprintf(user, sizeof(user), ", user %s",
			    entry->pw_name);
		else
			snprintf(user, sizeof(user), ", user %ju",
			    (uintmax_t)sender->user);
	}
	snprintf(name.text, sizeof(name.text), "%s port %u%s", host,
	    sender->endpoint.port, user);
	return (name);
}
