/*
 * Asks running processes to report. Only one that has the probe gets the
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
	unsigned deaf_looks; /* how often it had a probe that could not hear */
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
 * To those, a limited number of times, since a signal that is pending swallows
 * another. Returns whether to wait, and call it again.
 */
bool invitations_send(struct invitations *invitations, uint32_t token);

/*
 * Says which targets are not recorded. Fails, with an exit status, if none is.
 */
int invitations_judge(const struct invitations *invitations);

/* The same for the children that have a probe. */
void invitations_warn(const struct invitations *invitations);

#endif
