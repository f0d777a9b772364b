/* The records that a backlog holds, and which of them it may forget. */
#ifndef STAT_LIVE_HELD_H
#define STAT_LIVE_HELD_H

#include "pmclog.h"

struct held {
	struct pmclog_moment moment;
	double arrival;
	uint32_t length;
	int32_t pid;   /* in a fork, the child; the kernel's if it has none */
	int32_t other; /* in a fork, the parent */
	uint8_t type;
	bool shows_jail;
	bool is_done; /* with: it is to be dropped */
};

static inline bool
held_is_sample(const struct held *held)
{
	return (held->type == PMCLOG_TYPE_CALLCHAIN ||
	    held->type == PMCLOG_TYPE_PCSAMPLE);
}

static inline bool
held_is_exit(const struct held *held)
{
	return (held->type == PMCLOG_TYPE_SYSEXIT ||
	    held->type == PMCLOG_TYPE_PROCEXIT);
}

/*
 * Marks as done the records of each process that ended among the first old
 * ones, unless a process that stays has its mappings. Fails for want of memory.
 */
bool held_forget_dead(struct held *, size_t count, size_t old,
    bool in_file_order);

#endif
