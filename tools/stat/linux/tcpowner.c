/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the tables of sockets in /proc/net. */
#include <sys/socket.h>
#include <sys/utsname.h>

#include <linux/filter.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>

#include "libpmclog/support/array.h"
#include "tools/stat/tcpowner.h"

/* A table that changes while it is read may leave a socket out. */
#define TRIES 3

/* The place of the flags in a TCP header. */
#define FLAGS_OFFSET 13

/* The columns of a table that are used. */
enum column {
	COLUMN_LOCAL = 1,
	COLUMN_REMOTE,
	COLUMN_STATE,
	COLUMN_UID = 7,
	COLUMN_INODE = 9,
	COLUMN_COUNT
};

/* An address is written as 32-bit words in the host's byte order. */
static bool
is_endpoint(const char *text, const struct endpoint *wanted)
{
	size_t digits = strcspn(text, ":");
	uint32_t words[4];
	struct endpoint got;

	if ((digits != 8 && digits != 32) || text[digits] != ':')
		return (false);
	for (size_t i = 0; i < digits / 8; i++) {
		char word[9] = "";

		memcpy(word, text + 8 * i, 8);
		words[i] = strtoul(word, NULL, 16);
	}
	if (digits == 8)
		got.address = address_from_ipv4((struct in_addr){
		    .s_addr = words[0] });
	else
		memcpy(&got.address, words, sizeof(words));
	got.port = strtoul(text + digits + 1, NULL, 16);
	return (endpoints_equal(&got, wanted));
}

/* Before 6.17, a socket that its process has closed may be shown as root's. */
static bool
remembers_owners(void)
{
	struct utsname names;

	return (uname(&names) == 0 && strverscmp(names.release, "6.17") >= 0);
}

/* Once its FIN is acknowledged, any closed socket is shown as root's. */
static bool
shows_owner(char *const *columns)
{
	return (strcmp(columns[COLUMN_INODE], "0") != 0 ||
	    (strtoul(columns[COLUMN_STATE], NULL, 16) == TCP_FIN_WAIT1 &&
		(strcmp(columns[COLUMN_UID], "0") != 0 || remembers_owners())));
}

static bool
search_table(const char *path, const struct endpoint *from,
    const struct endpoint *to, uid_t *owner)
{
	FILE *table = fopen(path, "re");
	bool is_found = false;
	char line[512];

	if (table == NULL)
		return (false);
	while (!is_found && fgets(line, sizeof(line), table) != NULL) {
		char *columns[COLUMN_COUNT], *rest = line;
		size_t count = 0;

		while (count < COLUMN_COUNT &&
		    (columns[count] = strtok_r(rest, " ", &rest)) != NULL)
			count++;
		is_found = count == COLUMN_COUNT &&
		    is_endpoint(columns[COLUMN_LOCAL], from) &&
		    is_endpoint(columns[COLUMN_REMOTE], to) &&
		    shows_owner(columns);
		if (is_found)
			*owner = strtoul(columns[COLUMN_UID], NULL, 10);
	}
	fclose(table);
	return (is_found);
}

bool
tcp_find_owner(const struct endpoint *from, const struct endpoint *to,
    uid_t *owner)
{
	for (int i = 0; i < TRIES; i++)
		if (search_table("/proc/net/tcp", from, to, owner) ||
		    search_table("/proc/net/tcp6", from, to, owner))
			return (true);
	return (false);
}

/* Each connection inherits a filter that drops its FIN, which is sent again. */
void
tcp_hold_owners(int listener)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, FLAGS_OFFSET),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, TH_FIN, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
	};
	struct sock_fprog filter = { .len = nitems(code), .filter = code };

	setsockopt(listener, SOL_SOCKET, SO_ATTACH_FILTER, &filter,
	    sizeof(filter));
}

void
tcp_release_owner(int fd)
{
	int unused = 0;

	setsockopt(fd, SOL_SOCKET, SO_DETACH_FILTER, &unused, sizeof(unused));
}
