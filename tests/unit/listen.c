/* pmclog-stat -R host:port, on the loopback address. */
#include <sys/socket.h>

#include <arpa/inet.h>
#include <netinet/in.h>

#include <poll.h>
#include <pwd.h>
#include <signal.h>

#include "tools/stat/sender.h"

#include "child.h"
#include "logs.h"

#define OTHER_USER 54321

/* A socket on a free port of the loopback address. */
static int
bound_socket(struct sockaddr_in *address)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(*address);

	*address = (struct sockaddr_in){ .sin_family = AF_INET,
		.sin_addr = { htonl(INADDR_LOOPBACK) } };
	assert_int_equal(bind(fd, (struct sockaddr *)address, size), 0);
	assert_int_equal(getsockname(fd, (struct sockaddr *)address, &size), 0);
	return (fd);
}

static pid_t
start_listener(const struct sockaddr_in *address, const char *flag, int *from)
{
	pid_t child = start_child(from);
	char word[32];

	if (child > 0)
		return (child);
	snprintf(word, sizeof(word), "127.0.0.1:%d", ntohs(address->sin_port));
	execlp("pmclog-stat", "pmclog-stat", "-R", word, flag, (char *)NULL);
	_exit(1);
}

/* Waits until something listens there. */
static int
connect_to(const struct sockaddr_in *address)
{
	for (int tries = 0; tries < 6000; tries++) {
		int fd = socket(AF_INET, SOCK_STREAM, 0);

		if (connect(fd, (const struct sockaddr *)address,
			sizeof(*address)) == 0)
			return (fd);
		close(fd);
		poll(NULL, 0, 10);
	}
	fail_msg("nothing listens");
	abort();
}

/* Returns the connection. */
static int
send_bytes(const struct sockaddr_in *address, const void *bytes, size_t size)
{
	int fd = connect_to(address);

	assert_int_equal(write(fd, bytes, size), size);
	return (fd);
}

/* As nc(1) does, it stays until the listener closes the connection. */
static void
finish_sending(int fd)
{
	char byte;

	shutdown(fd, SHUT_WR);
	assert_true(read(fd, &byte, 1) <= 0);
	close(fd);
}

static void
send_to(const struct sockaddr_in *address, const struct log *log)
{
	finish_sending(send_bytes(address, log->bytes, log->size));
}

static struct log *
log_of(int samples)
{
	struct log *log = start_log();

	while (samples-- > 0)
		add(log, RECORD(CALLCHAIN, CHAIN(1)));
	return (log);
}

static pid_t
start_on_free_port(struct sockaddr_in *address, const char *flag, int *from)
{
	close(bound_socket(address));
	return (start_listener(address, flag, from));
}

static void
assert_says(const char *text)
{
	if (strstr(output, text) == NULL)
		fail_msg("no '%s' in: %s", text, output);
}

TEST(a_log_may_come_over_a_connection)
{
	const char *flags[] = { "-G-", "-T" };
	const char *results[] = { "[1 samples]", "Samples: 1 " };
	struct log *log = start_log();
	struct sockaddr_in address;
	pid_t child;
	int from;

	add(log, RECORD(CALLCHAIN, CHAIN(1)));
	for (size_t i = 0; i < nitems(flags); i++) {
		close(bound_socket(&address));
		child = start_listener(&address, flags[i], &from);
		send_to(&address, log);
		assert_int_equal(finish_child(child, from), EX_OK);
		assert_non_null(strstr(output, results[i]));
		assert_non_null(strstr(output, "WARNING: 127.0.0.1:"));
	}
}

TEST(a_port_that_is_taken_is_explained)
{
	struct sockaddr_in address;
	int fd = bound_socket(&address), from;
	pid_t child;

	assert_int_equal(listen(fd, 1), 0);
	child = start_listener(&address, "-T", &from);
	assert_int_equal(finish_child(child, from), EX_NOINPUT);
	assert_non_null(strstr(output, "cannot listen"));
	close(fd);
}

TEST(it_waits_for_a_real_log_and_says_who_sent_it)
{
	static const char request[] = "GET / HTTP/1.0\r\n\r\n";
	struct log *log = log_of(3);
	struct sockaddr_in address;
	int from, waiting[3];
	pid_t child = start_on_free_port(&address, "-T", &from);
	char user[100];

	finish_sending(connect_to(&address));
	finish_sending(send_bytes(&address, request, strlen(request)));
	finish_sending(send_bytes(&address, log->bytes, 50));
	waiting[0] = connect_to(&address);
	waiting[1] = send_bytes(&address, request, strlen(request));
	waiting[2] = send_bytes(&address, log->bytes, 50);
	send_to(&address, log);
	assert_int_equal(finish_child(child, from), EX_OK);
	assert_says("it sent no log");
	assert_says("not a hwpmc log");
	assert_says("Samples: 3 ");
	snprintf(user, sizeof(user), ", user %s\n",
	    SOME(getpwuid(geteuid()))->pw_name);
	assert_says("the log comes from 127.0.0.1 port ");
	assert_says(user);
	for (size_t i = 0; i < nitems(waiting); i++)
		close(waiting[i]);
}

TEST(a_log_may_start_slowly_among_many_silent_connections)
{
	struct log *log = log_of(2);
	struct sockaddr_in address;
	int from, silent[140], fd;
	pid_t child = start_on_free_port(&address, "-T", &from);

	for (size_t i = 0; i < nitems(silent); i++)
		silent[i] = connect_to(&address);
	fd = send_bytes(&address, log->bytes, 2);
	finish_sending(connect_to(&address)); /* so it has seen those bytes */
	assert_int_equal(write(fd, log->bytes + 2, log->size - 2),
	    log->size - 2);
	finish_sending(fd);
	assert_int_equal(finish_child(child, from), EX_OK);
	assert_says("Samples: 2 ");
	for (size_t i = 0; i < nitems(silent); i++)
		close(silent[i]);
}

static void
send_as_other_user(const struct sockaddr_in *address, bool closes_at_once)
{
	struct log *log = log_of(7);
	pid_t sender = fork();
	int status;

	if (sender == 0) {
		int fd;

		if (setuid(OTHER_USER) != 0)
			_exit(1);
		fd = connect_to(address);
		send(fd, log->bytes, log->size, MSG_NOSIGNAL);
		if (!closes_at_once)
			finish_sending(fd);
		_exit(0);
	}
	assert_int_equal(waitpid(sender, &status, 0), sender);
	assert_int_equal(status, 0);
}

/* Linux shows a socket that has been closed as root's. */
TEST(another_user_is_ignored_even_after_closing)
{
	struct sockaddr_in address;
	pid_t child;
	int from, status;

	if (geteuid() != 0)
		skip();
	child = start_on_free_port(&address, "-T", &from);
	send_as_other_user(&address, false);
	kill(child, SIGSTOP);
	assert_int_equal(waitpid(child, &status, WUNTRACED), child);
	send_as_other_user(&address, true);
	poll(NULL, 0, 100); /* for its FIN to be acknowledged */
	kill(child, SIGCONT);
	send_to(&address, log_of(1));
	assert_int_equal(finish_child(child, from), EX_OK);
	assert_says("user 54321: only this user and root may send a log");
	assert_says("Samples: 1 ");
}

static bool
may_send(const char *host, int user, const char *named)
{
	struct sender sender = { .has_user = user >= 0, .user = user };
	struct senders senders = { 0 };
	bool is_taken;

	assert_int_equal(inet_pton(AF_INET6, host, &sender.endpoint.address),
	    1);
	if (named != NULL)
		assert_int_equal(senders_add(&senders, named), EX_OK);
	is_taken = sender_objection(&sender, &senders, 1000) == NULL;
	free(senders.addresses);
	return (is_taken);
}

/* No connection is made here. The listener is user 1000; -1 is unknown. */
TEST(another_machine_must_be_named)
{
	const char *remote = "::ffff:192.0.2.7", *local = "::ffff:127.0.0.9";

	assert_false(may_send(remote, -1, NULL));
	assert_false(may_send(remote, -1, "192.0.2.8"));
	assert_true(may_send(remote, -1, "192.0.2.8,192.0.2.7"));
	assert_true(may_send(remote, -1, "any"));
	assert_true(may_send("2001:db8::1", -1, "[2001:db8::1]"));
	assert_true(may_send(remote, 1000, NULL)); /* this machine's address */
	assert_false(may_send(remote, 1001, NULL));

	assert_true(may_send(local, 1000, NULL));
	assert_true(may_send("::1", 0, NULL));
	assert_false(may_send(local, -1, NULL));
	assert_false(may_send(local, 1001, "any"));
	assert_false(may_send("::1", 1001, "::1"));
	assert_false(may_send(local, 1000, "192.0.2.7"));
}

RUN_TESTS(cmocka_unit_test(a_log_may_come_over_a_connection),
    cmocka_unit_test(a_port_that_is_taken_is_explained),
    cmocka_unit_test(it_waits_for_a_real_log_and_says_who_sent_it),
    cmocka_unit_test(a_log_may_start_slowly_among_many_silent_connections),
    cmocka_unit_test(another_user_is_ignored_even_after_closing),
    cmocka_unit_test(another_machine_must_be_named))
