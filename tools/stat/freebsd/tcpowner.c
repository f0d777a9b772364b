/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the list of TCP sockets. Only root may call net.inet.tcp.getcred. */
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/socketvar.h>
#include <sys/sysctl.h>

#include <netinet/in.h>
#include <netinet/in_pcb.h>
#include <netinet/tcp.h>
#include <netinet/tcp_fsm.h>
#include <netinet/tcp_var.h>

#include <stdlib.h>

#include "tools/stat/tcpowner.h"

#define LIST "net.inet.tcp.pcblist"

/* Returns the list, to free, or NULL. It may grow while it is asked for. */
static char *
read_list(size_t *size)
{
	char *list;

	if (sysctlbyname(LIST, NULL, size, NULL, 0) != 0 ||
	    (list = malloc(*size *= 2)) == NULL)
		return (NULL);
	if (sysctlbyname(LIST, list, size, NULL, 0) == 0)
		return (list);
	free(list);
	return (NULL);
}

static bool
connects(const struct xinpcb *pcb, const struct endpoint *from,
    const struct endpoint *to)
{
	const struct in_conninfo *ends = &pcb->inp_inc;
	struct endpoint local = { .address = ends->inc6_laddr,
		.port = ntohs(ends->inc_lport) };
	struct endpoint remote = { .address = ends->inc6_faddr,
		.port = ntohs(ends->inc_fport) };

	if ((pcb->inp_vflag & INP_IPV4) != 0) {
		local.address = address_from_ipv4(ends->inc_laddr);
		remote.address = address_from_ipv4(ends->inc_faddr);
	}
	return (endpoints_equal(&local, from) && endpoints_equal(&remote, to));
}

/* An entry with no socket, as one that is still connecting, has user 0. */
static bool
shows_owner(const struct xtcpcb *entry)
{
	return (entry->t_state >= TCPS_ESTABLISHED &&
	    entry->t_state != TCPS_TIME_WAIT &&
	    entry->xt_inp.xi_socket.xso_len != 0);
}

/* The entries lie between two of struct xinpgen, which is shorter than one. */
bool
tcp_find_owner(const struct endpoint *from, const struct endpoint *to,
    uid_t *owner)
{
	size_t size = 0;
	char *list = read_list(&size);
	bool is_found = false;
	struct xtcpcb entry;

	if (list == NULL)
		return (false);
	for (size_t at = sizeof(struct xinpgen);
	     !is_found && at + sizeof(entry) <= size; at += sizeof(entry)) {
		memcpy(&entry, list + at, sizeof(entry));
		is_found = entry.xt_len == sizeof(entry) &&
		    shows_owner(&entry) && connects(&entry.xt_inp, from, to);
		if (is_found)
			*owner = entry.xt_inp.xi_socket.so_uid;
	}
	free(list);
	return (is_found);
}

/* A closed socket keeps its owner here until both ends have closed. */
void
tcp_hold_owners(int listener)
{
	(void)listener;
}

void
tcp_release_owner(int fd)
{
	(void)fd;
}
