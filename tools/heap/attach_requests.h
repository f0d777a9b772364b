/*
 * Asks running processes to start reporting. Only those with the probe get the
 * signal.
 */
#ifndef TOOLS_HEAP_ATTACH_REQUESTS_H
#define TOOLS_HEAP_ATTACH_REQUESTS_H

#include "tools/record/targets.h"

struct invitation {
	struct proc_info process;
	bool is_target; /* and not a child of one */
	int answer; /* 0 for yes, an errno value, or ETIMEDOUT for none yet */
	unsigned requests;
	unsigned deaf_looks; /* checks that found the signal blocked */
	const char *lack;    /* why it cannot be asked, or NULL */
};

/* All zero is none. */
struct invitations {
	struct invitation *all;
	size_t count;
};

/* Adds the targets, or their children. Fails for want of memory. */
bool invitations_list(struct invitations *invitations,
    const struct targets *targets, bool of_children);

struct invitation *invitations_find(const struct invitations *invitations,
    int32_t pid);

/*
 * Whether some have not answered, or have another recorder that may be leaving.
 */
bool invitations_are_open(const struct invitations *invitations);

/*
 * Signals those, a limited number of times, since a pending signal swallows
 * another. Returns whether to wait and call it again.
 */
bool invitations_send(struct invitations *invitations, uint32_t token);

/*
 * Reports the targets that are not recorded. Returns a sysexits(3) status: a
 * failure if none is.
 */
int invitations_judge(const struct invitations *invitations);

/* Warns of the children that have a probe and are not recorded. */
void invitations_warn(const struct invitations *invitations);

#endif
