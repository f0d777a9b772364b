/* Launches the command, waits for it, and gives its status. */
#include <math.h>
#include <poll.h>
#include <signal.h>

#include "compat/clock.h"
#include "compat/host.h"
#include "tools/cli/message.h"

#include "recording.h"

static const int caught_signals[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM,
	SIGUSR1, SIGUSR2, 0 };

int
recording_fork(struct recording *recording)
{
	const struct record_request *request = recording->request;
	int status = request->options.operands.count == 0 ?
	    EX_OK :
	    child_fork(&recording->child, &request->options.operands,
		&recording->caller, log_writer_takes_output(request->log));

	host_allow_many_files();
	return (status);
}

int
recording_open(struct recording *recording)
{
	int status = log_writer_open(&recording->writer,
	    recording->request->log, &recording->caller);

	recording->is_open = status == EX_OK;
	signal(SIGPIPE, SIG_IGN);
	if (status == EX_OK &&
	    (recording->signals = signals_catch(caught_signals)) < 0)
		status = EX_OSERR;
	return (status);
}

int
recording_begin(struct recording *recording)
{
	double seconds = recording->request->seconds;
	int status = child_release(&recording->child);

	if (status != EX_OK)
		return (status);
	recording->has_begun = true;
	recording->end = seconds > 0 ? host_seconds() + seconds : INFINITY;
	log_writer_begin(&recording->writer, recording->request->keeps_old_log);
	return (EX_OK);
}

/*
 * With a command, it is the command that decides what a signal means. SIGCHLD
 * only wakes us: the command's end is seen even if that signal is lost.
 */
static void
take_signals(struct recording *recording)
{
	struct child *child = &recording->child;

	for (struct caught caught; (caught = signals_next()).number != 0;) {
		if (caught.number == SIGCHLD)
			continue;
		if (child->name != NULL)
			child_take_signal(child, caught);
		else if (caught.number != SIGUSR1 && caught.number != SIGUSR2)
			recording->is_stopped = true;
	}
	child_reap(child);
	recording->is_stopped |= child->name != NULL && child->pid == 0;
}

bool
recording_goes_on(struct recording *recording)
{
	take_signals(recording);
	return (log_writer_flush(&recording->writer) &&
	    !recording->is_stopped && host_seconds() < recording->end);
}

static void
wait_for_child(struct recording *recording)
{
	struct child *child = &recording->child;

	take_signals(recording);
	if (child->pid != 0 && !recording->request->options.quiet)
		note("the recording has ended; waiting for %s", child->name);
	while (child->pid != 0) {
		poll(&(struct pollfd){ .fd = recording->signals,
			 .events = POLLIN },
		    1, 1000);
		take_signals(recording);
	}
	/* A shell's loop ends only if what it ran has died of the signal. */
	if (child->was_interrupted)
		signals_suffer(SIGINT);
}

int
recording_run(const struct record_request *request,
    int (*sample)(struct recording *))
{
	struct recording recording = { .request = request };
	int status = log_writer_check(request->log), closing = EX_OK;

	if (status == EX_OK && caller_find(&recording.caller) != 0)
		status = fail(EX_USAGE,
		    "SUDO_UID and SUDO_GID must both be numeric ids");
	if (status == EX_OK)
		status = cache_start(&recording.cache, request->cache_size,
		    &recording.caller);
	if (status == EX_OK)
		status = sample(&recording);
	if (recording.is_open)
		closing = log_writer_close(&recording.writer,
		    recording.has_begun);
	if (!recording.has_begun)
		child_cancel(&recording.child);
	cache_finish(&recording.cache);
	if (recording.has_begun)
		wait_for_child(&recording);
	if (status == EX_OK)
		status = closing;
	return (status != EX_OK ? status : recording.child.status);
}
