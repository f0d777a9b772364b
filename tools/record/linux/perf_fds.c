/* Opens events, and leads their records to the buffers. */
#include <sys/ioctl.h>

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "libpmclog/support/array.h"

#include "events.h"
#include "perf_fds.h"
#include "procfs.h"
#include "tools/cli/message.h"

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
keep(struct taps *taps, struct tap tap)
{
	uint32_t count = taps->ids.row_count;
	struct tap *all = array_room(taps->all, count, sizeof(*all));
	uint64_t id;

	if (all == NULL)
		return (ENOMEM);
	taps->all = all;
	if (ioctl(tap.fd, PERF_EVENT_IOC_SET_OUTPUT,
		buffers_fd(taps->buffers, tap.cpu, tap.event == TAP_NEWS)) !=
		0 ||
	    ioctl(tap.fd, PERF_EVENT_IOC_ID, &id) != 0)
		return (errno);
	all[count] = tap;
	return (table_add(&taps->ids, &id, sizeof(id), 0) == count ? 0 :
								     ENOMEM);
}

/* A CPU that is offline has no device. */
static int
open_on_cpus(struct taps *taps, unsigned event, pid_t tid, bool waits_for_exec)
{
	struct perf_event_attr attr = event == TAP_NEWS ?
	    taps->events->news :
	    taps->events->all[event].attr;
	int error = 0;

	attr.inherit = tid != ALL_THREADS;
	attr.disabled = attr.enable_on_exec = waits_for_exec;
	taps->failed = event == TAP_NEWS ? "processes" :
					   taps->events->all[event].name;
	for (unsigned cpu = 0; error == 0 && cpu < taps->buffers->cpus; cpu++) {
		struct tap tap = { .cpu = cpu, .event = event };

		if (event != TAP_NEWS &&
		    !cpu_is_chosen(&taps->events->all[event].spec.cpus, cpu))
			continue;
		if ((tap.fd = open_on_any_core(attr, tid, (int)cpu)) < 0)
			error = errno == ENODEV ? 0 : errno;
		else if ((error = keep(taps, tap)) != 0)
			close(tap.fd);
	}
	return (error);
}

/*
 * News come first, so that a thread which inherits samples has inherited those.
 */
int
taps_open(struct taps *taps, pid_t tid, bool waits_for_exec)
{
	bool is_system = tid == ALL_THREADS;
	int error = 0;

	if (is_system == taps->system_has_news)
		error = open_on_cpus(taps, TAP_NEWS, tid, waits_for_exec);
	for (unsigned i = 0; error == 0 && i < taps->events->count; i++)
		if (taps->events->all[i].spec.is_system == is_system)
			error = open_on_cpus(taps, i, tid, waits_for_exec);
	return (error);
}

const struct tap *
taps_find(const struct taps *taps, uint64_t id)
{
	uint32_t row = table_find(&taps->ids, &id, sizeof(id));

	return (row == TABLE_NO_ROW ? NULL : &taps->all[row]);
}

void
taps_stop(const struct taps *taps)
{
	for (uint32_t i = 0; i < taps->ids.row_count; i++)
		if (taps->all[i].event != TAP_NEWS)
			ioctl(taps->all[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t
tap_lost(const struct tap *tap)
{
	uint64_t values[2];

	return (tap->event != TAP_NEWS &&
		    read(tap->fd, values, sizeof(values)) == sizeof(values) ?
		values[1] :
		0);
}

void
taps_release(struct taps *taps)
{
	for (uint32_t i = 0; i < taps->ids.row_count; i++)
		close(taps->all[i].fd);
	free(taps->all);
	table_release(&taps->ids);
}

/* Opens events on the targets' threads, and logs what /proc shows of them. */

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
    const struct proc_info *process, int error)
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
