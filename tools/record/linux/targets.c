/* Chooses among the running processes. The recorder is never among them. */
#include <errno.h>
#include <inttypes.h>
#include <regex.h>
#include <unistd.h>

#include "tools/cli/message.h"

#include "denial.h"
#include "targets.h"

/*
 * A thread that one starts before it is reached inherits nothing, so the
 * threads are listed again. Where they come and go all the time, that must end.
 */
#define PASSES_MAX 8

int
targets_add(struct targets *targets, int32_t pid)
{
	if (table_add(&targets->pids, &pid, sizeof(pid), 0) == TABLE_NO_ROW)
		return (fail_memory());
	return (EX_OK);
}

static bool
may_be_target(const struct running *process)
{
	return (process->id != getpid() && process->parent != getpid());
}

static int
find_by_name(struct targets *targets, struct roll roll, const char *spec)
{
	int status = EX_OK;
	size_t found = 0;
	regex_t pattern;

	if (regcomp(&pattern, spec, REG_EXTENDED | REG_NOSUB) != 0)
		return (fail_usage(
		    "-t takes a pid or a regular expression, not '%s'", spec));
	for (size_t i = 0; status == EX_OK && i < roll.count; i++) {
		if (!may_be_target(&roll.all[i]) ||
		    regexec(&pattern, roll.all[i].name, 0, NULL, 0) != 0)
			continue;
		status = targets_add(targets, roll.all[i].id);
		found++;
	}
	regfree(&pattern);
	return (found > 0 ?
		status :
		fail(EX_NOINPUT, "no process has a name like '%s'", spec));
}

static int
find_by_pid(struct targets *targets, struct roll roll, const char *spec)
{
	unsigned long long pid = strtoull(spec, NULL, 10);
	const struct running *process = pid > INT32_MAX ?
	    NULL :
	    roll_find(roll, (int32_t)pid);

	if (process == NULL || !may_be_target(process))
		return (fail(EX_NOINPUT, "there is no process %s", spec));
	return (targets_add(targets, process->id));
}

int
targets_find(struct targets *targets, const struct words *specs)
{
	struct roll roll;
	int status = procfs_list(&roll, 0) ? EX_OK : fail_memory();

	for (size_t i = 0; status == EX_OK && i < specs->count; i++) {
		const char *spec = specs->all[i];

		status = spec[strspn(spec, "0123456789")] == '\0' ?
		    find_by_pid(targets, roll, spec) :
		    find_by_name(targets, roll, spec);
	}
	free(roll.all);
	return (status);
}

/* A child's pid is below its parent's only after pids have wrapped. */
static bool
list_family(const struct targets *targets, struct roll *roll)
{
	bool ok = procfs_list(roll, 0);

	for (bool has_grown = ok; has_grown;) {
		has_grown = false;
		for (size_t i = 0; i < roll->count; i++) {
			struct running *process = &roll->all[i];
			const struct running *parent = roll_find(*roll,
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

struct attachment {
	const struct targets *targets;
	struct taps *taps;
	struct table tried; /* threads */
	size_t opened;
};

static int
judge_failure(const struct attachment *attachment,
    const struct running *process, int error)
{
	if (error != EACCES && error != EPERM) {
		errno = error;
		return (denial_report(attachment->taps->failed,
		    denial_now(PRIVILEGE_OWN)));
	}
	if (targets_have(attachment->targets, process->id))
		return (fail(EX_NOPERM,
		    "cannot sample process %" PRId32
		    " (%s): it is another user's, or has "
		    "privileges; record with sudo",
		    process->id, process->name));
	warning("the child %" PRId32
		" (%s) is not sampled: it is another user's, or has "
		"privileges",
	    process->id, process->name);
	return (EX_OK);
}

static int
attach_process(struct attachment *attachment, const struct running *process)
{
	struct roll threads;
	int error = procfs_list(&threads, process->id) ? 0 : ENOMEM;

	for (size_t i = 0; i < threads.count; i++) {
		const struct running *thread = &threads.all[i];
		uint32_t row = table_add(&attachment->tried, &thread->id,
		    sizeof(thread->id), 1);

		if (row == TABLE_NO_ROW)
			error = ENOMEM;
		if (error != 0 || thread->is_zombie ||
		    attachment->tried.rows[row].count > 1)
			continue;
		error = taps_open(attachment->taps, thread->id, false);
		attachment->opened += error == 0;
		error = error == ESRCH ? 0 : error;
	}
	free(threads.all);
	return (error == 0 ? EX_OK : judge_failure(attachment, process, error));
}

static int
attach_family(struct attachment *attachment)
{
	struct roll roll;
	int status = list_family(attachment->targets, &roll) ? EX_OK :
							       fail_memory();

	for (size_t i = 0; status == EX_OK && i < roll.count; i++)
		if (roll.all[i].is_chosen)
			status = attach_process(attachment, &roll.all[i]);
	free(roll.all);
	return (status);
}

int
targets_attach(struct targets *targets, struct taps *taps)
{
	struct attachment attachment = { targets, taps };
	int status = attach_family(&attachment);
	uint32_t tried = 0;

	for (int pass = 1; status == EX_OK && pass < PASSES_MAX &&
	     attachment.tried.row_count > tried;
	     pass++) {
		tried = attachment.tried.row_count;
		status = attach_family(&attachment);
	}
	targets->may_repeat = attachment.opened > 1;
	table_release(&attachment.tried);
	if (status == EX_OK && attachment.opened == 0)
		status = fail(EX_NOINPUT, "process %" PRId32 " has ended",
		    targets_pid(targets, 0));
	return (status);
}

void
targets_adopt(const struct targets *targets, struct tasks *tasks, uint64_t time,
    bool all)
{
	struct roll roll;

	scribe_has_memory(tasks->scribe, list_family(targets, &roll));
	for (size_t i = 0; i < roll.count; i++)
		if (all || roll.all[i].is_chosen)
			procfs_adopt(tasks, time, &roll.all[i]);
	free(roll.all);
}

void
targets_forget(struct targets *targets, struct tasks *tasks, uint64_t time)
{
	table_clear(&targets->former);
	for (struct task *task = tasks->all; task != NULL; task = task->hh.next)
		scribe_has_memory(tasks->scribe,
		    table_add(&targets->former, &task->pid, sizeof(task->pid),
			1) != TABLE_NO_ROW);
	tasks_forget(tasks, time);
}

void
targets_release(struct targets *targets)
{
	table_release(&targets->pids);
	table_release(&targets->former);
}
