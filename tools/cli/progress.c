/* SPDX-License-Identifier: BSD-2-Clause */
/* A thread draws the line, so that it shows even while the work is blocked. */
#include <pthread.h>
#include <time.h>

#include "compat/clock.h"
#include "tools/formats/escape.h"

#include "progress.h"
#include "terminal.h"

#define DELAY_SECONDS 0.5
#define TICK_NANOSECONDS 100000000
#define ERASE "\r\033[K"

/* What a line needs beside its subject. */
#define OTHER_COLUMNS 48

static struct {
	const char *command, *subject;
	double began;
	struct meter meter;
	pthread_t thread;
	bool is_running;
	pthread_mutex_t lock;
	pthread_cond_t stopped;
} progress = { .lock = PTHREAD_MUTEX_INITIALIZER,
	.stopped = PTHREAD_COND_INITIALIZER };

static double
seconds_so_far(void)
{
	return (host_seconds() - progress.began);
}

/* A line that wrapped could not be erased. Returns false if none was drawn. */
static bool
draw(struct outbuf *line)
{
	uint64_t done = progress.meter.done, whole = progress.meter.whole;
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	struct winsize size = terminal_size(STDERR_FILENO);

	if (seconds_so_far() < DELAY_SECONDS || size.ws_col < OTHER_COLUMNS ||
	    (foreground != -1 && foreground != getpgrp()))
		return (false);
	outbuf_printf(line, ERASE "%s: ", progress.command);
	outbuf_escape_within(line, DIALECT_TERMINAL, progress.subject,
	    size.ws_col - OTHER_COLUMNS);
	outbuf_printf(line, ": %s", progress.meter.stage);
	if (whole > 0 && done <= whole)
		outbuf_printf(line, ", %d%%",
		    (int)(100 * (double)done / (double)whole));
	outbuf_printf(line, " (%.0f s)", seconds_so_far());
	return (outbuf_flush(line));
}

static void *
tick(void *unused)
{
	struct outbuf line = { .fd = STDERR_FILENO };
	bool is_drawn = false;
	struct timespec next;

	pthread_mutex_lock(&progress.lock);
	while (progress.is_running) {
		is_drawn |= draw(&line);
		clock_gettime(CLOCK_REALTIME, &next);
		next.tv_sec += (next.tv_nsec + TICK_NANOSECONDS) / NANOSECONDS;
		next.tv_nsec = (next.tv_nsec + TICK_NANOSECONDS) % NANOSECONDS;
		pthread_cond_timedwait(&progress.stopped, &progress.lock,
		    &next);
	}
	pthread_mutex_unlock(&progress.lock);
	outbuf_puts(&line, is_drawn ? ERASE : "");
	outbuf_flush(&line);
	free(line.bytes);
	return (unused);
}

void
progress_allow(const char *command)
{
	if (terminal_is_smart(STDERR_FILENO))
		progress.command = command;
	progress.began = host_seconds();
}

struct meter *
progress_start(const char *subject)
{
	if (progress.command == NULL)
		return (NULL);
	progress.subject = subject;
	meter_begin(&progress.meter, "reading", 0);
	progress.is_running = true;
	if (pthread_create(&progress.thread, NULL, tick, NULL) == 0)
		return (&progress.meter);
	progress.is_running = false;
	return (NULL);
}

void
progress_stop(void)
{
	if (!progress.is_running)
		return;
	pthread_mutex_lock(&progress.lock);
	progress.is_running = false;
	pthread_cond_signal(&progress.stopped);
	pthread_mutex_unlock(&progress.lock);
	pthread_join(progress.thread, NULL);
}
