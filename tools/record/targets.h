/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The processes that are sampled, and their children. Functions return
 * sysexits(3) statuses.
 */
#pragma once

#include "libpmclog/support/table.h"
#include "tools/cli/options.h"

#include "proc.h"

/* All zero is none. */
struct targets {
	struct table pids;
	struct table former; /* forgotten descendants, even orphans */
	bool may_repeat;     /* a thread may have its events twice */
};

/* The processes that -t names. */
int targets_find(struct targets *targets, const struct words *specs);

int targets_add(struct targets *targets, int32_t pid);

static inline bool
targets_have(const struct targets *targets, int32_t pid)
{
	return (table_find(&targets->pids, &pid, sizeof(pid)) != TABLE_NO_ROW);
}

static inline int32_t
targets_pid(const struct targets *targets, uint32_t index)
{
	return (*(const int32_t *)table_key(&targets->pids, index));
}

/*
 * Lists all processes, with is_chosen set for `targets` and their descendants.
 * Fails if out of memory.
 */
bool targets_list_with_descendants(const struct targets *targets,
    struct proc_list *procs);

void targets_release(struct targets *targets);
