/* SPDX-License-Identifier: BSD-2-Clause */
/* The events that can be sampled, and how the kernel is asked for them. */
#pragma once

#include <linux/perf_event.h>

#include "tools/formats/outbuf.h"
#include "tools/record/request.h"

/* Of Linux 6.0, whose headers may be missing. */
#define FORMAT_LOST (1U << 4)

/* x86-64's general registers and its pc, as bits of sample_regs_user. */
#define SAMPLED_REGISTERS 0xff01ff

struct sampled_event {
	struct event_spec spec;
	char name[48];
	uint32_t number;
	bool lacks_cycles; /* so it is the clock */
	struct perf_event_attr attr;
	double frequency; /* a guess at its samples in a second of a busy CPU */
};

struct perf_events {
	struct sampled_event all[EVENTS_MAX];
	size_t count;
	bool copies_stacks;
	unsigned depth;	       /* of a chain in the log */
	unsigned kernel_depth; /* of one that the kernel gives */
	struct perf_event_attr
	    sideband; /* of processes and mappings, and no samples */
};

/*
 * Finds what this system allows of `request`, and reports where that is less.
 * Returns a sysexits(3) status.
 */
int events_negotiate(struct perf_events *events,
    const struct record_request *request);

/* The bytes that a CPU's buffer of samples should have. */
uint64_t events_buffer_size(const struct perf_events *events);

/* Copies no more of each stack than suits buffers of `buffer_size` bytes. */
void events_fit_stacks(struct perf_events *events, size_t buffer_size);

bool event_is_clock(const struct sampled_event *event);

/* As perf_event_open(2). */
int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu);

/* The counter of an event on a CPU. */
uint32_t event_pmcid(const struct perf_events *events, size_t index,
    unsigned cpu);

/* An event that counts nothing, on the clock of the others. */
struct perf_event_attr event_dummy(void);

/* Each is the highest perf_event_paranoid that allows it. */
enum privilege {
	PRIVILEGE_SYSTEM,
	PRIVILEGE_KERNEL,
	PRIVILEGE_OWN
};

struct denial {
	int errnum;
	enum privilege needed;
	long paranoid;
	bool is_root;
};

/* That of a call which has just failed. */
struct denial denial_now(enum privilege needed);

void denial_describe(struct outbuf *out, struct denial denial);

/* Explains why `event` cannot be sampled. Returns a sysexits(3) status. */
int denial_report(const char *event, struct denial denial);
