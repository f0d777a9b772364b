/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens events, and leads their records to the buffers. */
#include <sys/ioctl.h>

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"

#include "events.h"
#include "perf_fds.h"
#include "procfs.h"

/* The small cores of Intel's hybrid CPUs have a unit of their own. */
static int
open_on_any_core(struct perf_event_attr attr, pid_t tid, int cpu)
{
	int fd = event_open(&attr, tid, cpu);
	long unit;

	if (fd >= 0 || errno != ENOENT)
		return (fd);
	if ((unit = setting_of("/sys/bus/event_source/devices/cpu_atom/type",
		 0)) == 0 ||
	    attr.type == PERF_TYPE_RAW) {
		errno = ENOENT;
		return (-1);
	}
	attr.config |= (uint64_t)unit << 32;
	return (event_open(&attr, tid, cpu));
}

static int
keep(struct perf_fds *perf_fds, struct perf_fd perf)
{
	uint32_t count = perf_fds->ids.row_count;
	struct perf_fd *all = array_room(perf_fds->all, count, sizeof(*all));
	uint64_t id;

	if (all == NULL)
		return (ENOMEM);
	perf_fds->all = all;
	if (ioctl(perf.fd, PERF_EVENT_IOC_SET_OUTPUT,
		buffers_fd(perf_fds->buffers, perf.cpu,
		    perf.event == PERF_FD_SIDEBAND)) != 0 ||
	    ioctl(perf.fd, PERF_EVENT_IOC_ID, &id) != 0)
		return (errno);
	all[count] = perf;
	return (table_add(&perf_fds->ids, &id, sizeof(id), 0) == count ?
		0 :
		ENOMEM);
}

/* A CPU that is offline has no device. */
static int
open_on_cpus(struct perf_fds *perf_fds, unsigned event, pid_t tid,
    bool waits_for_exec)
{
	struct perf_event_attr attr = event == PERF_FD_SIDEBAND ?
	    perf_fds->events->sideband :
	    perf_fds->events->all[event].attr;
	int error = 0;

	attr.inherit = tid != ALL_THREADS;
	attr.disabled = attr.enable_on_exec = waits_for_exec;
	perf_fds->failed = event == PERF_FD_SIDEBAND ?
	    "processes" :
	    perf_fds->events->all[event].name;
	for (unsigned cpu = 0; error == 0 && cpu < perf_fds->buffers->cpus;
	     cpu++) {
		struct perf_fd perf = { .cpu = cpu, .event = event };

		if (event != PERF_FD_SIDEBAND &&
		    !cpu_is_chosen(&perf_fds->events->all[event].spec.cpus,
			cpu))
			continue;
		if ((perf.fd = open_on_any_core(attr, tid, (int)cpu)) < 0)
			error = errno == ENODEV ? 0 : errno;
		else if ((error = keep(perf_fds, perf)) != 0)
			close(perf.fd);
	}
	return (error);
}

/*
 * News come first, so that a thread which inherits samples has inherited those.
 */
int
perf_fds_open(struct perf_fds *perf_fds, pid_t tid, bool waits_for_exec)
{
	bool is_system = tid == ALL_THREADS;
	int error = 0;

	if (is_system == perf_fds->system_has_sideband)
		error = open_on_cpus(perf_fds, PERF_FD_SIDEBAND, tid,
		    waits_for_exec);
	for (unsigned i = 0; error == 0 && i < perf_fds->events->count; i++)
		if (perf_fds->events->all[i].spec.is_system == is_system)
			error = open_on_cpus(perf_fds, i, tid, waits_for_exec);
	return (error);
}

const struct perf_fd *
perf_fds_find(const struct perf_fds *perf_fds, uint64_t id)
{
	uint32_t row = table_find(&perf_fds->ids, &id, sizeof(id));

	return (row == TABLE_NO_ROW ? NULL : &perf_fds->all[row]);
}

void
perf_fds_stop(const struct perf_fds *perf_fds)
{
	for (uint32_t i = 0; i < perf_fds->ids.row_count; i++)
		if (perf_fds->all[i].event != PERF_FD_SIDEBAND)
			ioctl(perf_fds->all[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t
perf_fd_lost(const struct perf_fd *perf)
{
	uint64_t values[2];

	return (perf->event != PERF_FD_SIDEBAND &&
		    read(perf->fd, values, sizeof(values)) == sizeof(values) ?
		values[1] :
		0);
}

void
perf_fds_release(struct perf_fds *perf_fds)
{
	for (uint32_t i = 0; i < perf_fds->ids.row_count; i++)
		close(perf_fds->all[i].fd);
	free(perf_fds->all);
	table_release(&perf_fds->ids);
}

/*
 * A thread that one starts before it is reached inherits nothing, so the
 * threads are listed again. Where they come and go all the time, that must end.
 */
#define PASSES_MAX 8

struct attachment {
	const struct targets *targets;
	struct perf_fds *perf_fds;
	struct table tried; /* threads */
	size_t opened;
};

static int
judge_failure(const struct attachment *attachment,
    const struct proc_info *process, int error)
{
	if (error != EACCES && error != EPERM) {
		errno = error;
		return (denial_report(attachment->perf_fds->failed,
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
attach_process(struct attachment *attachment, const struct proc_info *process)
{
	struct proc_list threads;
	int error = procfs_list(&threads, process->id) ? 0 : ENOMEM;

	for (size_t i = 0; i < threads.count; i++) {
		const struct proc_info *thread = &threads.all[i];
		uint32_t row = table_add(&attachment->tried, &thread->id,
		    sizeof(thread->id), 1);

		if (row == TABLE_NO_ROW)
			error = ENOMEM;
		if (error != 0 || thread->is_zombie ||
		    attachment->tried.rows[row].count > 1)
			continue;
		error = perf_fds_open(attachment->perf_fds, thread->id, false);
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
	int status = targets_list_with_descendants(attachment->targets,
			 &procs) ?
	    EX_OK :
	    fail_memory();

	for (size_t i = 0; status == EX_OK && i < procs.count; i++)
		if (procs.all[i].is_chosen)
			status = attach_process(attachment, &procs.all[i]);
	free(procs.all);
	return (status);
}

int
targets_attach(struct targets *targets, struct perf_fds *perf_fds)
{
	struct attachment attachment = { .targets = targets,
		.perf_fds = perf_fds };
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
	    targets_list_with_descendants(targets, &procs));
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
