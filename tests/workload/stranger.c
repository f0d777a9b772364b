/*
 * stranger listen TOKEN: waits at a recorder's address, and says what the first
 * probe to call gives it.
 * stranger ask PID TOKEN: sends a probe the request to report there.
 */
#include <poll.h>
#include <stdio.h>

#include "compat/peer.h"
#include "tools/probe/protocol.h"

static int
eavesdrop(uint32_t token)
{
	struct sockaddr_un address;
	socklen_t size = peer_address(&address, token);
	int door = peer_socket();
	char bytes[256];

	if (bind(door, (struct sockaddr *)&address, size) != 0 ||
	    listen(door, 1) != 0)
		return (1);
	puts("listening");
	fflush(stdout);
	poll(&(struct pollfd){ door, POLLIN }, 1, -1);
	printf("%zd bytes\n",
	    read(accept4(door, NULL, NULL, 0), bytes, sizeof(bytes)));
	if (address.sun_path[0] != '\0')
		unlink(address.sun_path);
	return (0);
}

int
main(int argc, char **argv)
{
	uint32_t token = strtoul(argv[argc - 1], NULL, 10) & PROBE_TOKEN_MASK;

	if (argc == 3)
		return (eavesdrop(token));
	return (sigqueue((pid_t)strtol(argv[2], NULL, 10), PROBE_SIGNAL,
		    (union sigval){
			.sival_int = (int)(PROBE_START | token) }) != 0);
}
