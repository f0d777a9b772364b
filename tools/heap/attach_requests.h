/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Asks running processes to start reporting. Only those with the probe get the
 * signal.
 */
#pragma once

#include "tools/record/targets.h"

struct attach_request {
	struct proc_info process;
	bool is_target; /* and not a child of one */
	int answer; /* 0 for yes, an errno value, or ETIMEDOUT for none yet */
	unsigned requests;
	unsigned blocked_checks; /* checks that found the signal blocked */
	const char *lack;	 /* why it cannot be asked, or NULL */
};

/* All zero is none. */
struct attach_requests {
	struct attach_request *all;
	size_t count;
};

/* Adds the targets, or their children. Fails if out of memory. */
bool attach_requests_list(struct attach_requests *requests,
    const struct targets *targets, bool of_children);

struct attach_request *
attach_requests_find(const struct attach_requests *requests, int32_t pid);

/*
 * Whether some have not answered, or have another recorder that may be leaving.
 */
bool attach_requests_are_open(const struct attach_requests *requests);

/*
 * Signals those, a limited number of times, since a pending signal swallows
 * another. Returns whether to wait and call it again.
 */
bool attach_requests_send(struct attach_requests *requests, uint32_t token);

/*
 * Reports the targets that are not recorded. Returns a sysexits(3) status: a
 * failure if none is.
 */
int attach_requests_report(const struct attach_requests *requests);

/* Warns of the children that have a probe and are not recorded. */
void attach_requests_warn(const struct attach_requests *requests);
