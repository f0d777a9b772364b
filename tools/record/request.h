/* SPDX-License-Identifier: BSD-2-Clause */
/* The command line of pmclog-record. */
#pragma once

#include "tools/cli/options.h"

#define EVENTS_MAX 16

#define DEFAULT_LOG "pmclog.out"

/* Default rates. Each gives about a thousand samples a second. */
#define CLOCK_RATE 1000000 /* nanoseconds */
#define CYCLES_RATE 2000003

/* A pmcid has 12 bits for a CPU, and the highest number stands for any. */
#define CPU_NUMBER_MAX 4094

/* All zero stands for all CPUs. */
struct cpu_choice {
	bool is_limited;
	uint8_t bits[CPU_NUMBER_MAX / 8 + 1];
};

static inline bool
cpu_is_chosen(const struct cpu_choice *choice, unsigned cpu)
{
	return (!choice->is_limited ||
	    (cpu <= CPU_NUMBER_MAX &&
		(choice->bits[cpu / 8] >> cpu % 8 & 1) != 0));
}

/* One -S or -P. */
struct event_spec {
	const char *text;	 /* as it was given */
	char name[128];		 /* without the qualifiers of modes */
	bool in_user, in_kernel; /* as those ask; neither if there are none */
	bool is_system, is_default;
	unsigned rate, frequency; /* of -n or of -F; or 0 */
	bool follows;		  /* children */
	bool has_user_frames;	  /* beneath those of the kernel */
	struct cpu_choice cpus;
};

/* -n, -F, -c, -d and -U apply to the events after them. */
struct event_specs {
	struct event_spec all[EVENTS_MAX];
	size_t count;
	unsigned rate, frequency;
	unsigned follow_toggles, user_frame_toggles;
	struct cpu_choice cpus;
	char unused_flag; /* one of those, with no event after it */
	bool has_unused_frequency;
};

/* An odd number of toggles is on, as for pmcstat; none leaves the default. */
static inline bool
is_toggled_on(unsigned toggles, bool by_default)
{
	return (toggles == 0 ? by_default : toggles % 2 == 1);
}

static inline bool
events_follow(const struct event_specs *events)
{
	return (is_toggled_on(events->follow_toggles, true));
}

struct record_request {
	struct options options; /* its operands are the command */
	const char *log;
	bool keeps_old_log; /* under another name */
	struct event_specs events;
	struct words targets;
	unsigned depth; /* 0 for the system's limit */
	double seconds; /* 0 for no limit */
	uint64_t cache_size;
	bool allocations, list_events, frame_pointers;
};

extern const struct option_row record_rows[];

/* Checks `request`, and fills in the defaults. Returns a sysexits(3) status. */
int request_finish(struct record_request *request);

bool request_has(const struct record_request *request, bool is_system);

/*
 * Sets `*rate` to the events between the samples of `spec`: as -n or -F asks,
 * or else `usual`. `frequency` is the event's own in hertz, or 0 if it has
 * none. Returns a sysexits(3) status.
 */
int spec_rate(const struct event_spec *spec, uint64_t usual, uint64_t frequency,
    uint64_t *rate);

/* Fails if -c of `spec` names a CPU from `count` on. Returns such a status. */
int spec_check_cpus(const struct event_spec *spec, unsigned count);
