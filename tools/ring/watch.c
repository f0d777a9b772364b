/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Waits for records and signals. A log is written by a child, from its copy of
 * the ring, so that the input never waits for a disk.
 */
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/cli/signals.h"
#include "tools/command/stream_input.h"

#include "dump.h"
#include "watch.h"

#define DEFAULT_SIZE ((uint64_t)64 << 20)

/* Ctrl-C reaches the recorder too, which needs a moment to send its last. */
#define SECONDS_TO_END 1.0

/* No pipe holds more of what was sent before a signal. */
#define STEPS_TO_DRAIN 32

static const int caught_signals[] = { SIGUSR1, SIGCHLD, SIGHUP, SIGINT, SIGTERM,
	0 };

struct watch {
	const struct ring_request *request;
	struct input input;
	struct stream_input incoming;
	struct ring ring;
	int signals;
	double dump_due, end_due; /* INFINITY if there is none */
	double last_due; /* of the latest signal, which may want another */
	pid_t writer;	 /* or 0 */
	int status;
};

static bool
take_record(void *context, const struct pmclog_record *record,
    const struct pmclog_part *part)
{
	struct watch *watch = context;
	bool lacked_rate = watch->ring.lacked_rate;
	bool ok = ring_add(&watch->ring, record, part);

	if (watch->ring.lacked_rate && !lacked_rate)
		warning("%s: has no clock rate for --keep %s, so only --size "
			"limits what is kept; supply the rate with --tsc-freq",
		    watch->input.name, watch->ring.keep.text);
	return (ok);
}

static void
keep_status(struct watch *watch, int status)
{
	if (watch->status == EX_OK)
		watch->status = status;
}

static void
reap_writer(struct watch *watch, int flags)
{
	int how;

	if (watch->writer == 0 || waitpid(watch->writer, &how, flags) <= 0)
		return;
	watch->writer = 0;
	keep_status(watch,
	    WIFEXITED(how) ? WEXITSTATUS(how) :
			     fail(EX_IOERR, "a log was not written: %s",
				 strsignal(WTERMSIG(how))));
}

static void
ask_for_dump(struct watch *watch)
{
	watch->last_due = host_seconds() + watch->request->after;
	watch->dump_due = fmin(watch->dump_due, watch->last_due);
}

static void
take_signals(struct watch *watch)
{
	double after = watch->request->after;

	for (int number; (number = signals_next().number) != 0;) {
		if (number == SIGCHLD)
			reap_writer(watch, WNOHANG);
		else if (number == SIGUSR1)
			ask_for_dump(watch);
		else if (isinf(watch->end_due))
			watch->end_due = host_seconds() +
			    fmax(after, SECONDS_TO_END);
		else
			watch->end_due = 0;
	}
}

/* Returns whether there was input. */
static bool
wait_until(struct watch *watch, double time)
{
	struct pollfd sources[] = { { .fd = STDIN_FILENO, .events = POLLIN },
		{ .fd = watch->signals, .events = POLLIN } };
	bool has_input;

	poll(sources, nitems(sources),
	    watch->incoming.has_more ? 0 : host_milliseconds_until(time));
	has_input = watch->incoming.has_more || sources[0].revents != 0;
	if (has_input)
		stream_input_step(&watch->incoming, take_record, watch);
	stream_input_report(&watch->incoming, false);
	if (sources[1].revents != 0)
		take_signals(watch);
	return (has_input && !watch->incoming.has_ended);
}

/* The child finishes its log, whatever ends the pipeline. */
static void
start_writer(struct watch *watch)
{
	if (watch->ring.first == NULL) {
		note("%s: has sent nothing yet, so no log is written",
		    watch->input.name);
	} else if ((watch->writer = fork()) < 0) {
		watch->writer = 0;
		keep_status(watch,
		    fail(EX_OSERR, "cannot fork to write a log: %s",
			strerror(errno)));
	} else if (watch->writer == 0) {
		for (const int *number = caught_signals; *number != 0; number++)
			signal(*number, SIG_IGN);
		close(STDIN_FILENO);
		_exit(dump_write(&watch->ring, &watch->request->options,
		    &watch->input));
	}
}

static void
follow(struct watch *watch)
{
	while (!watch->incoming.has_ended && host_seconds() < watch->end_due) {
		double due = watch->writer == 0 ? watch->dump_due : INFINITY;

		if (host_seconds() < due) {
			wait_until(watch, fmin(due, watch->end_due));
			continue;
		}
		watch->dump_due = watch->last_due > host_seconds() ?
		    watch->last_due :
		    INFINITY;
		for (int i = 0; i < STEPS_TO_DRAIN && wait_until(watch, 0); i++)
			continue;
		if (!watch->incoming.has_ended)
			start_writer(watch);
	}
}

static void
finish(struct watch *watch)
{
	stream_input_report(&watch->incoming, true);
	reap_writer(watch, 0);
	signal(SIGUSR1, SIG_IGN);
	if (watch->ring.first != NULL)
		keep_status(watch,
		    dump_write(&watch->ring, &watch->request->options,
			&watch->input));
	else if (!is_error(watch->incoming.error) &&
	    !watch->incoming.has_damage)
		stream_input_fail(&watch->incoming,
		    (struct pmclog_error){ .fault = PMCLOG_FAULT_EMPTY });
}

/* A FIFO is not waited for here, where signals would go unanswered. */
static int
prepare(struct watch *watch, const char *log)
{
	const struct options *options = &watch->request->options;
	int status = input_name(&watch->input, log, options);

	if (status == EX_OK && strcmp(log, "-") != 0)
		status = stream_input_redirect(&watch->input,
		    O_NONBLOCK | O_NOCTTY);
	if (status == EX_OK)
		status = dump_check(options, &watch->input);
	if (status == EX_OK &&
	    (watch->signals = signals_catch(caught_signals)) < 0)
		status = EX_OSERR;
	return (status != EX_OK ?
		status :
		stream_input_open(&watch->incoming, &watch->input));
}

int
ring_watch(const char *log, const struct ring_request *request)
{
	struct watch watch = { .request = request,
		.ring = { .keep = request->keep,
		    .size = request->size != 0 ? request->size : DEFAULT_SIZE,
		    .tsc_freq = request->options.tsc_freq },
		.dump_due = INFINITY,
		.end_due = INFINITY };
	int status;

	signal(SIGUSR1, SIG_IGN);
	if ((status = prepare(&watch, log)) != EX_OK)
		return (status);
	follow(&watch);
	finish(&watch);
	keep_status(&watch, stream_input_close(&watch.incoming));
	ring_release(&watch.ring);
	return (watch.status);
}
