/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Accepts connections until one brings a log. Their bytes are only peeked at,
 * so that the chosen one can be read from its start.
 */
#include <sys/socket.h>

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/input/codec.h"
#include "libpmclog/input/magic.h"
#include "libpmclog/stream/stream.h"
#include "libpmclog/support/error.h"
#include "tools/cli/message.h"

#include "listen.h"
#include "sender.h"

/* One more that has sent no log yet pushes out the oldest. */
#define CONNECTIONS_MAX 128

#define WARNINGS_MAX 20

/* A socket holds so much, but maybe not a whole block of a compressed log. */
#define COMPRESSED_ENOUGH ((size_t)16 * 1024)

struct connection {
	int fd;
	struct sender sender;
	void *stream; /* NULL until it sends */
	size_t seen;  /* bytes that the stream has been fed */
};

struct listener {
	const char *address;
	int fd;
	struct senders senders;
	struct connection connections[CONNECTIONS_MAX];
	size_t count;
	unsigned warnings;
	uint8_t buffer[2 * MAGIC_WINDOW];
};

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
	int fd = socket(at->ai_family, at->ai_socktype | SOCK_NONBLOCK,
	    at->ai_protocol);
	int yes = 1, error;

	if (fd < 0)
		return (-1);
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
	tcp_hold_owners(fd);
	if (bind(fd, at->ai_addr, at->ai_addrlen) == 0 &&
	    listen(fd, SOMAXCONN) == 0)
		return (fd);
	error = errno;
	close(fd);
	errno = error;
	return (-1);
}

static int
fail_to_listen(const struct listener *listener)
{
	return (fail(EX_NOINPUT, "%s: cannot listen: %s", listener->address,
	    strerror(errno)));
}

static int
start_listening(struct listener *listener)
{
	const struct senders *senders = &listener->senders;
	struct endpoint own = { 0 };
	struct addrinfo *list;
	int error = resolve(listener->address, &list), status = EX_OK;

	if (error != 0)
		return (fail(EX_NOINPUT,
		    "%s: is neither a file nor an address to listen on: %s",
		    listener->address, gai_strerror(error)));
	for (struct addrinfo *at = list; at != NULL && listener->fd < 0;
	     at = at->ai_next) {
		own = endpoint_of(at->ai_addr);
		listener->fd = listen_on(at);
	}
	if (listener->fd < 0)
		status = fail_to_listen(listener);
	else if (!endpoint_is_loopback(&own) && senders->count == 0 &&
	    !senders->is_any)
		note("%s: accepts a log only from this machine; allow another "
		     "machine with --sender HOST",
		    listener->address);
	freeaddrinfo(list);
	return (status);
}

static void
report_ignored(struct listener *listener, const struct sender *sender,
    const char *why)
{
	if (listener->warnings > WARNINGS_MAX)
		return;
	if (listener->warnings++ == WARNINGS_MAX)
		warning("%s: further ignored connections are not reported",
		    listener->address);
	else
		warning("%s: ignored %s: %s", listener->address,
		    sender_name(sender).text, why);
}

static void
drop(struct listener *listener, size_t index)
{
	struct connection *connection = &listener->connections[index];

	close(connection->fd);
	pmclog_close(connection->stream);
	memmove(connection, connection + 1,
	    (--listener->count - index) * sizeof(*connection));
}

static void
drop_oldest(struct listener *listener)
{
	report_ignored(listener, &listener->connections[0].sender,
	    "it has sent no log, and too many other connections are waiting");
	drop(listener, 0);
}

/* An error of one connection is no error of the listener. */
static int
accept_one(struct listener *listener)
{
	struct sockaddr_storage peer = { 0 };
	socklen_t size = sizeof(peer);
	int fd = accept4(listener->fd, (struct sockaddr *)&peer, &size, 0);
	struct sender sender;
	const char *objection;

	if (fd < 0 && (errno == EMFILE || errno == ENFILE)) {
		if (listener->count == 0)
			return (fail_to_listen(listener));
		drop_oldest(listener);
	}
	if (fd < 0)
		return (EX_OK);
	sender = sender_of(fd, (struct sockaddr *)&peer);
	tcp_release_owner(fd);
	objection = sender_objection(&sender, &listener->senders, geteuid());
	if (objection != NULL) {
		report_ignored(listener, &sender, objection);
		close(fd);
		return (EX_OK);
	}
	if (listener->count == CONNECTIONS_MAX)
		drop_oldest(listener);
	listener->connections[listener->count++] =
	    (struct connection){ .fd = fd, .sender = sender };
	return (EX_OK);
}

/*
 * poll(2) is to wait until the socket `fd` has this many bytes, or has ended.
 */
static void
await_bytes(int fd, size_t count)
{
	int mark = (int)count;

	setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &mark, sizeof(mark));
}

/*
 * Whether a readable connection starts a log; if not, it sets `error`. With no
 * new bytes it has ended, or holds all that it can.
 */
static enum answer
has_log(struct listener *listener, struct connection *connection,
    struct pmclog_error *error)
{
	ssize_t got = recv(connection->fd, listener->buffer,
	    sizeof(listener->buffer), MSG_PEEK | MSG_DONTWAIT);
	size_t seen = connection->seen;
	bool at_end = got <= (ssize_t)seen;
	const struct pmclog_record *record;
	enum pmclog_state state;

	*error = memory_error();
	if (connection->stream == NULL &&
	    (connection->stream = pmclog_open(PMCLOG_FD_NONE)) == NULL)
		return (ANSWER_NO);
	connection->seen = at_end ? seen : (size_t)got;
	if (pmclog_feed(connection->stream,
		at_end ? NULL : (const char *)listener->buffer + seen,
		(int)(connection->seen - seen)) != 0)
		return (ANSWER_NO);
	do {
		state = pmclog_stream_next(connection->stream, &record);
		*error = *pmclog_stream_error(connection->stream);
	} while (state == PMCLOG_ERROR && error->fault == PMCLOG_FAULT_DAMAGE);
	if (state == PMCLOG_OK || stream_is_archive(connection->stream))
		return (ANSWER_YES);
	if (state == PMCLOG_ERROR || at_end)
		return (ANSWER_NO);
	if (connection->seen >= COMPRESSED_ENOUGH &&
	    codec_of(listener->buffer, connection->seen) != NULL)
		return (ANSWER_YES);
	await_bytes(connection->fd, connection->seen + 1);
	return (ANSWER_UNSURE);
}

/* Returns the readable connection if it starts a log, or else NULL. */
static const struct connection *
examine(struct listener *listener, size_t index)
{
	struct connection *connection = &listener->connections[index];
	struct pmclog_error error;
	enum answer answer = has_log(listener, connection, &error);
	char text[256] = "it sent no log";

	if (answer != ANSWER_NO)
		return (answer == ANSWER_YES ? connection : NULL);
	if (is_error(error) && error.fault != PMCLOG_FAULT_EMPTY)
		pmclog_error_text(&error, text, sizeof(text));
	report_ignored(listener, &connection->sender, text);
	drop(listener, index);
	return (NULL);
}

static int
choose(const struct listener *listener, const struct connection *connection)
{
	await_bytes(connection->fd, 1);
	if (dup2(connection->fd, STDIN_FILENO) < 0)
		return (fail_to_listen(listener));
	note("%s: the log comes from %s", listener->address,
	    sender_name(&connection->sender).text);
	return (EX_OK);
}

static int
wait_for_log(struct listener *listener)
{
	int status = EX_OK;

	while (status == EX_OK) {
		struct pollfd sources[CONNECTIONS_MAX + 1];
		size_t count = listener->count;
		const struct connection *chosen;

		for (size_t i = 0; i <= count; i++)
			sources[i] = (struct pollfd){ .events = POLLIN,
				.fd = i < count ? listener->connections[i].fd :
						  listener->fd };
		if (poll(sources, count + 1, -1) < 0 && errno != EINTR)
			return (fail_to_listen(listener));
		for (size_t i = 0; i < count; i++)
			if (sources[i].revents != 0 &&
			    (chosen = examine(listener,
				 i - (count - listener->count))) != NULL)
				return (choose(listener, chosen));
		if (sources[count].revents != 0)
			status = accept_one(listener);
	}
	return (status);
}

int
listen_at(const char *address, const char *senders)
{
	struct listener *listener = calloc(1, sizeof(*listener));
	int status = EX_OK;

	if (listener == NULL)
		return (fail_memory());
	listener->address = address;
	listener->fd = -1;
	if (senders != NULL)
		status = senders_add(&listener->senders, senders);
	if (status == EX_OK && (status = start_listening(listener)) == EX_OK)
		status = wait_for_log(listener);
	while (listener->count > 0)
		drop(listener, listener->count - 1);
	if (listener->fd > STDIN_FILENO)
		close(listener->fd);
	free(listener->senders.addresses);
	free(listener);
	return (status);
}
