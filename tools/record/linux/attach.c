/* Opens events on the targets' threads, and logs what /proc shows of them. */
#include <errno.h>
#include <inttypes.h>

#include "tools/cli/message.h"

#include "attach.h"
#include "denial.h"

/*
 * A thread that one starts before it is reached inherits nothing, so the
 * threads are listed again. Where they come and go all the time, that must end.
 */
#define PASSES_MAX 8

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
		    "cannot sample process %" PRId32 " (%s): it belongs to "
		    "another user, or is privileged; record with sudo",
		    process->id, process->name));
	warning("child process %" PRId32 " (%s) is not sampled: it belongs "
		"to another user, or is privileged",
	    process->id, process->name);
	return (EX_OK);
}

static int
attach_process(struct attachment *attachment, const struct running *process)
{
	struct proc_list threads;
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
	struct proc_list procs;
	int status = targets_list_family(attachment->targets, &procs) ?
	    EX_OK :
	    fail_memory();

	for (size_t i = 0; status == EX_OK && i < procs.count; i++)
		if (procs.all[i].is_chosen)
			status = attach_process(attachment, &procs.all[i]);
	free(procs.all);
	return (status);
}

int
targets_attach(struct targets *targets, struct taps *taps)
{
	struct attachment attachment = { .targets = targets, .taps = taps };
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
	struct proc_list procs;

	log_writer_has_memory(tasks->writer,
	    targets_list_family(targets, &procs));
	for (size_t i = 0; i < procs.count; i++)
		if (all || procs.all[i].is_chosen)
			procfs_adopt(tasks, time, &procs.all[i]);
	free(procs.all);
}

void
targets_forget(struct targets *targets, struct tasks *tasks, uint64_t time)
{
	table_clear(&targets->former);
	for (struct task *task = tasks->all; task != NULL; task = task->hh.next)
		log_writer_has_memory(tasks->writer,
		    table_add(&targets->former, &task->pid, sizeof(task->pid),
			1) != TABLE_NO_ROW);
	tasks_forget(tasks, time);
}
