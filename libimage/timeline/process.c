/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps processes by pid, and their versions. */
#include "libpmclog/support/array.h"

#include "process.h"

struct process *
process_in(struct processes *processes, int32_t pid)
{
	struct process *process = process_find(processes, pid), **all;
	uint32_t count = processes->pids.count;

	if (process != NULL ||
	    (all = array_room(processes->all, count,
		 sizeof(struct process *))) == NULL)
		return (process);
	processes->all = all;
	if ((process = calloc(1, sizeof(*process))) != NULL &&
	    numbering_add(&processes->pids,
		(struct numbering_key){ .narrow = pid }) != TABLE_NO_ROW)
		return (all[count] = process);
	free(process);
	return (NULL);
}

const struct pmcimage_space *
process_last_space(const struct process *process)
{
	if (process->version_count == 0)
		return (process->first);
	return (process->versions[process->version_count - 1].space);
}

bool
process_change(struct process *process, struct pmclog_moment moment,
    const struct pmcimage_space *space, bool is_exec)
{
	struct version version = { .since = moment,
		.space = space,
		.run = process->run,
		.is_exec = is_exec };
	size_t count = process->version_count;
	struct version *versions;

	if (space == process_last_space(process))
		return (true);
	versions = array_room(process->versions, count, sizeof(*versions));
	if (versions == NULL)
		return (false);
	/* Time can go back only in what is read in file order. */
	if (count > 0 && version.since.time < versions[count - 1].since.time)
		version.since.time = versions[count - 1].since.time;
	process->versions = versions;
	versions[process->version_count++] = version;
	return (true);
}

void
processes_release(struct processes *processes)
{
	for (uint32_t i = 0; i < processes->pids.count; i++) {
		free(processes->all[i]->versions);
		free(processes->all[i]);
	}
	free(processes->all);
	numbering_release(&processes->pids);
	processes->all = NULL;
}
