/* Allocates a counter for each event of processes, and for each CPU of the
 * others. */
#include <inttypes.h>
#include <pmc.h>

#include "tools/cli/message.h"

#include "counters.h"

/* A CPU that is offline gives ENXIO. */
static int
open_counter(struct counter_set *counters, const struct planned_event *plan,
    size_t event, int cpu, struct annotator *annotator)
{
	struct counter counter = { .spec = plan->spec };

	if (event_allocate(plan, cpu, &counter.pmcid) != 0)
		return (errno == ENXIO && !plan->spec->cpus.is_limited ?
			EX_OK :
			event_fail(plan));
	if (!ARRAY_ADD(counters->all, counters->count, &counter) ||
	    !annotator_add_counter(annotator, counter.pmcid, event) ||
	    (plan->spec->is_system &&
		!stats_add_cpu(&annotator->stats, event, cpu)))
		return (fail_memory());
	return (EX_OK);
}

int
counters_open(struct counter_set *counters, const struct planned_event *plans,
    size_t count, struct annotator *annotator)
{
	int status = EX_OK;

	for (size_t i = 0; i < count; i++) {
		int cpus = plans[i].spec->is_system ? pmc_ncpu() : 1;

		for (int cpu = 0; status == EX_OK && cpu < cpus; cpu++)
			if (cpu_is_chosen(&plans[i].spec->cpus, cpu))
				status = open_counter(counters, &plans[i], i,
				    cpu, annotator);
	}
	return (status);
}

static int
fail_to_attach(const struct proc_info *process)
{
	const char *cure = strerror(errno);
	int status = errno == EPERM ? EX_NOPERM :
	    errno == EBUSY	    ? EX_UNAVAILABLE :
				      EX_OSERR;

	if (errno == ESRCH)
		return (fail(EX_NOINPUT, "process %" PRId32 " has ended",
		    process->id));
	if (errno == EBUSY)
		cure = "another recorder is sampling it or its children; stop "
		       "that recorder first";
	else if (errno == EPERM && geteuid() != 0 &&
	    setting_of("security.bsd.unprivileged_proc_debug", 1) == 0)
		cure =
		    "security.bsd.unprivileged_proc_debug is 0; record as root, or have "
		    "root run 'sysctl security.bsd.unprivileged_proc_debug=1'";
	else if (errno == EPERM && geteuid() != 0)
		cure =
		    "it belongs to another user, or is privileged; record as root";
	return (fail(status, "cannot sample process %" PRId32 " (%s): %s",
	    process->id, process->name, cure));
}

static bool
descends_from_target(struct proc_list procs, const struct targets *targets,
    const struct proc_info *process)
{
	for (size_t steps = 0;
	     steps < procs.count && process != NULL && process->id != 0;
	     steps++) {
		if (targets_have(targets, process->parent))
			return (true);
		process = proc_list_find(procs, process->parent);
	}
	return (false);
}

/*
 * The kernel undoes the whole attachment if it meets a process twice. And a
 * counter that is attached to its owner logs nothing, as when the target is the
 * user's shell.
 */
static int
attach(const struct counter *counter, const struct targets *targets,
    struct proc_list procs)
{
	bool follows = counter->spec->follows;

	for (uint32_t i = 0; i < targets->pids.row_count; i++) {
		const struct proc_info gone = { .id = targets_pid(targets, i) };
		const struct proc_info *process = proc_list_find(procs,
		    gone.id);

		if (follows && descends_from_target(procs, targets, process))
			continue;
		if (pmc_attach(counter->pmcid, gone.id) != 0)
			return (fail_to_attach(process != NULL ? process :
								 &gone));
	}
	if (follows &&
	    descends_from_target(procs, targets,
		proc_list_find(procs, getpid())))
		pmc_detach(counter->pmcid, getpid());
	return (EX_OK);
}

int
counters_start(struct counter_set *counters, const struct targets *targets)
{
	struct proc_list procs;
	int status = proc_list_read(&procs) ? EX_OK : fail_memory();

	for (size_t i = 0; status == EX_OK && i < counters->count; i++)
		if (!counters->all[i].spec->is_system)
			status = attach(&counters->all[i], targets, procs);
	free(procs.all);
	for (size_t i = 0; status == EX_OK && i < counters->count; i++)
		if (pmc_start(counters->all[i].pmcid) != 0)
			status = fail(errno == ESRCH ? EX_NOINPUT : EX_OSERR,
			    "cannot start %s: %s", counters->all[i].spec->text,
			    strerror(errno));
	counters->have_started = status == EX_OK;
	return (status);
}

/* Releasing one flushes every CPU, so on a large machine the last would run on.
 */
void
counters_close(struct counter_set *counters)
{
	for (size_t i = 0; counters->have_started && i < counters->count; i++)
		pmc_stop(counters->all[i].pmcid);
	for (size_t i = 0; i < counters->count; i++)
		pmc_release(counters->all[i].pmcid);
	free(counters->all);
	*counters = (struct counter_set){ .all = NULL };
}
