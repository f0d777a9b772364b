/* pmclog-stat -R host:port, on the loopback address. */
#include <sys/socket.h>

#include <arpa/inet.h>
#include <netinet/in.h>

#include <poll.h>

#include "child.h"
#include "logs.h"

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

static void
send_to(const struct sockaddr_in *address, const struct log *log)
{
	for (int tries = 0; tries < 6000; tries++) {
		int fd = socket(AF_INET, SOCK_STREAM, 0);
		bool is_sent = connect(fd, (const struct sockaddr *)address,
				   sizeof(*address)) == 0 &&
		    write(fd, log->bytes, log->size) == (ssize_t)log->size;

		close(fd);
		if (is_sent)
			return;
		poll(NULL, 0, 10);
	}
	fail_msg("nothing listens");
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
	for (size_t i = 0; i < COUNT_OF(flags); i++) {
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

RUN_TESTS(cmocka_unit_test(a_log_may_come_over_a_connection),
    cmocka_unit_test(a_port_that_is_taken_is_explained))
