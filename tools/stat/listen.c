/* Accepts a connection. */
#include <sys/socket.h>

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli/message.h"

#include "listen.h"

bool
is_address(const char *word)
{
	const char *colon = strrchr(word, ':');

	return (colon != NULL && colon > word && colon[1] != '\0' &&
	    word[0] != '.' && strchr(word, '/') == NULL &&
	    access(word, F_OK) != 0);
}

/* Returns what getaddrinfo does. An IPv6 address may stand in brackets. */
static int
resolve(const char *address, struct addrinfo **list)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	const char *colon = strrchr(address, ':');
	size_t brackets = address[0] == '[' && colon[-1] == ']';
	char *host = strndup(address + brackets,
	    colon - address - 2 * brackets);
	int error = host == NULL ? EAI_MEMORY :
				   getaddrinfo(host, colon + 1, &hints, list);

	free(host);
	return (error);
}

/* Returns a socket, or -1 with errno set. */
static int
listen_on(const struct addrinfo *at)
{
	int fd = socket(at->ai_family, at->ai_socktype, at->ai_protocol);
	int yes = 1, error;

	if (fd < 0)
		return (-1);
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
	if (bind(fd, at->ai_addr, at->ai_addrlen) == 0 && listen(fd, 1) == 0)
		return (fd);
	error = errno;
	close(fd);
	errno = error;
	return (-1);
}

int
listen_at(const char *address)
{
	int listener = -1, connection = -1, status = EX_OK;
	struct addrinfo *list;
	int error = resolve(address, &list);

	if (error != 0)
		return (fail(EX_NOINPUT,
		    "%s: is neither a file nor an address to listen at: %s",
		    address, gai_strerror(error)));
	for (struct addrinfo *at = list; at && listener < 0; at = at->ai_next)
		listener = listen_on(at);
	if (listener >= 0)
		connection = accept(listener, NULL, NULL);
	if (connection < 0 || dup2(connection, STDIN_FILENO) < 0)
		status = fail(EX_NOINPUT, "%s: cannot listen: %s", address,
		    strerror(errno));
	if (connection > STDIN_FILENO)
		close(connection);
	if (listener > STDIN_FILENO)
		close(listener);
	freeaddrinfo(list);
	return (status);
}
