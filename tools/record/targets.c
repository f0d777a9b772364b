/* SPDX-License-Identifier: BSD-2-Clause */
/* Chooses among the running processes. The recorder is never among them. */
#include <regex.h>
#include <unistd.h>

#include "tools/cli/message.h"

#include "targets.h"

int
targets_add(struct targets *targets, int32_t pid)
{
	if (table_add(&targets->pids, &pid, sizeof(pid), 0) == TABLE_NO_ROW)
		return (fail_memory());
	return (EX_OK);
}

static bool
may_be_target(const struct proc_info *process)
{
	return (process->id != getpid() && process->parent != getpid());
}

static int
find_by_name(struct targets *targets, struct proc_list procs, const char *spec)
{
	int status = EX_OK;
	size_t found = 0;
	regex_t pattern;

	if (regcomp(&pattern, spec, REG_EXTENDED | REG_NOSUB) != 0)
		return (fail_usage(
		    "-t takes a pid or a regular expression, not '%s'", spec));
	for (size_t i = 0; status == EX_OK && i < procs.count; i++) {
		if (!may_be_target(&procs.all[i]) ||
		    regexec(&pattern, procs.all[i].name, 0, NULL, 0) != 0)
			continue;
		status = targets_add(targets, procs.all[i].id);
		found++;
	}
	regfree(&pattern);
	return (found > 0 ?
		status :
		fail(EX_NOINPUT, "no process name matches '%s'", spec));
}

static int
find_by_pid(struct targets *targets, struct proc_list procs, const char *spec)
{
	unsigned long long pid = strtoull(spec, NULL, 10);
	const struct proc_info *process = pid > INT32_MAX ?
	    NULL :
	    proc_list_find(procs, (int32_t)pid);

	if (process == NULL || !may_be_target(process))
		return (fail(EX_NOINPUT, "there is no process %s", spec));
	return (targets_add(targets, process->id));
}

int
targets_find(struct targets *targets, const struct words *specs)
{
	struct proc_list procs;
	int status = proc_list_read(&procs) ? EX_OK : fail_memory();

	for (size_t i = 0; status == EX_OK && i < specs->count; i++) {
		const char *spec = specs->all[i];

		status = spec[strspn(spec, "0123456789")] == '\0' ?
		    find_by_pid(targets, procs, spec) :
		    find_by_name(targets, procs, spec);
	}
	free(procs.all);
	return (status);
}

/* A child's pid is below its parent's only after pids have wrapped. */
bool
targets_list_with_descendants(const struct targets *targets,
    struct proc_list *procs)
{
	bool ok = proc_list_read(procs);

	for (bool has_grown = ok; has_grown;) {
		has_grown = false;
		for (size_t i = 0; i < procs->count; i++) {
			struct proc_info *process = &procs->all[i];
			const struct proc_info *parent = proc_list_find(*procs,
			    process->parent);

			if (process->is_chosen || process->id == getpid())
				continue;
			process->is_chosen = targets_have(targets,
						 process->id) ||
			    table_count(&targets->former, &process->id,
				sizeof(process->id)) > 0 ||
			    (parent != NULL && parent->is_chosen);
			has_grown |= process->is_chosen;
		}
	}
	return (ok);
}

void
targets_release(struct targets *targets)
{
	table_release(&targets->pids);
	table_release(&targets->former);
}
