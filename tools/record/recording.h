/* SPDX-License-Identifier: BSD-2-Clause */
/* One run of the recorder: what it does around the work of a sampler. */
#pragma once

#include "compat/clock.h"
#include "tools/cli/options.h"
#include "tools/cli/signals.h"
#include "tools/record/files/cache.h"
#include "tools/record/files/caller.h"

#include "log_writer.h"
#include "request.h"

/* The command that the recorder launches. All zero is none. */
struct child {
	pid_t pid; /* 0 once it has ended */
	const char *name;
	int gate;
	int status;	      /* as a shell would give it */
	bool was_interrupted; /* by its terminal */
};

struct recording {
	const struct record_request *request;
	struct caller caller;
	struct child child;
	struct log_writer writer;
	struct cache cache;
	bool is_open, has_begun, is_stopped;
	int signals; /* to poll */
	double end;  /* as host_seconds() has it */
};

/* This, `sample` and the next three functions return sysexits(3) statuses. */
int recording_run(const struct record_request *request,
    int (*sample)(struct recording *));

/*
 * A sampler first forks the command, if any, and may then open many files. It
 * opens the log once it can sample, and begins once it has started the log.
 */
int recording_fork(struct recording *recording);
int recording_open(struct recording *recording);
int recording_begin(struct recording *recording);

/*
 * Handles signals and flushes the log. Returns false if sampling should stop.
 */
bool recording_continues(struct recording *recording);

/* The sampler of -P and -S. Each system has its own. */
int sample_events(struct recording *recording);

/* Puts a line in `names` for each event that sample_events() can take here. */
int list_events(struct outbuf *names);

/*
 * Spins in user mode for 10 ms, to measure a cycle counter. Returns the exact
 * seconds.
 */
static inline double
spin_briefly(void)
{
	uint64_t start = host_clock(CLOCK_THREAD_CPUTIME_ID), spent;

	while ((spent = host_clock(CLOCK_THREAD_CPUTIME_ID) - start) <
	    NANOSECONDS / 100)
		for (volatile int i = 0; i < 50000; i++)
			continue;
	return ((double)spent / NANOSECONDS);
}
