/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tries each event, since libpmc knows more names than the machine can count.
 */
#include <sys/param.h>
#include <sys/sysctl.h>

#include <inttypes.h>
#include <pmc.h>
#include <stdio.h>

#include "tools/cli/message.h"
#include "tools/formats/phrases.h"
#include "tools/record/recording.h"

#include "drain.h"
#include "events.h"

/* The least rate of kernels that have no setting for it. */
#define FIXED_MINCOUNT 1000

#define CLOCK_NAME "cpu-clock"

enum event_family {
	FAMILY_OTHER,
	FAMILY_CYCLES,
	FAMILY_CPU_CLOCK /* its rate is given in nanoseconds */
};

/*
 * The names that the recorder takes on Linux too. Each has libpmc's to try in
 * turn.
 */
static const struct alias {
	const char *name;
	enum event_family family;
	const char *tries[5];
} aliases[] = {
#define CYCLES                                                      \
	FAMILY_CYCLES,                                              \
	{                                                           \
		"unhalted-cycles", "cpu_cycles", "pm_cyc", "cycles" \
	}
	{ "cycles", CYCLES },
	{ "cpu-cycles", CYCLES },
	{ "unhalted-cycles", CYCLES },
	{ "unhalted-core-cycles", CYCLES },
#undef CYCLES
	{ "instructions", FAMILY_OTHER,
	    { "instructions", "inst_retired", "instr_executed" } },
	{ "branches", FAMILY_OTHER, { "branches" } },
	{ "branch-misses", FAMILY_OTHER, { "branch-mispredicts" } },
	{ "cache-references", FAMILY_OTHER, { "llc-reference" } },
	{ "cache-misses", FAMILY_OTHER, { "llc-misses" } },
	{ CLOCK_NAME, FAMILY_CPU_CLOCK, { "clock.prof" } },
	{ "task-clock", FAMILY_CPU_CLOCK, { "clock.prof" } },
	{ "page-faults", FAMILY_OTHER, { "page_fault.all" } },
};

/* What counting the recorder's own cycles has shown. */
struct cycles_probe {
	bool is_done;
	bool is_stuck; /* a counter could be had, and counted nothing */
	uint64_t frequency;
};

int
setting_of(const char *name, int otherwise)
{
	int value;
	size_t size = sizeof(value);

	return (sysctlbyname(name, &value, &size, NULL, 0) == 0 ? value :
								  otherwise);
}

static int
start_libpmc(void)
{
	if (pmc_init() == 0)
		return (EX_OK);
	if (errno == ENOENT)
		return (fail(EX_UNAVAILABLE,
		    "hwpmc is not loaded; as root%s, run 'kldload hwpmc'",
		    setting_of("security.jail.jailed", 0) ? " on the host" :
							    ""));
	if (errno == EPROGMISMATCH)
		return (fail(EX_UNAVAILABLE,
		    "hwpmc and libpmc are from different major versions of "
		    "FreeBSD; run the recorder on a userland that matches the "
		    "kernel"));
	return (fail(EX_UNAVAILABLE, "cannot use hwpmc: %s", strerror(errno)));
}

static const struct alias *
alias_called(const char *name)
{
	for (size_t i = 0; i < nitems(aliases); i++)
		if (strcasecmp(name, aliases[i].name) == 0)
			return (&aliases[i]);
	return (NULL);
}

static bool
is_soft(pmc_id_t pmcid)
{
	return (PMC_ID_TO_CLASS(pmcid) == PMC_CLASS_SOFT);
}

/*
 * A virtual machine may show counters that never count. The TSC counts no
 * cycles.
 */
static void
probe_cycles(struct cycles_probe *probe)
{
	pmc_value_t count = 0;
	pmc_id_t pmcid;

	for (const char *const *name = alias_called("cycles")->tries;
	     !probe->is_done && *name != NULL; name++) {
		double seconds;

		if (pmc_allocate(*name, PMC_MODE_TC, 0, PMC_CPU_ANY, &pmcid,
			0) != 0)
			continue;
		if (PMC_ID_TO_CLASS(pmcid) != PMC_CLASS_TSC &&
		    pmc_start(pmcid) == 0) {
			seconds = spin_briefly();
			if ((probe->is_done = pmc_read(pmcid, &count) == 0)) {
				probe->frequency = (uint64_t)((double)count /
				    seconds);
				probe->is_stuck = count == 0;
			}
		}
		pmc_release(pmcid);
	}
	probe->is_done = true;
}

int
event_allocate(const struct planned_event *plan, int cpu, uint32_t *pmcid)
{
	const struct event_spec *spec = plan->spec;
	uint32_t flags = PMC_F_CALLCHAIN;

	if (spec->has_user_frames)
		flags |= PMC_F_USERCALLCHAIN;
	if (spec->follows && !spec->is_system)
		flags |= PMC_F_DESCENDANTS;
	return (pmc_allocate(plan->name,
	    spec->is_system ? PMC_MODE_SS : PMC_MODE_TS, flags,
	    spec->is_system ? cpu : PMC_CPU_ANY, pmcid, plan->rate));
}

/* Whether counters in use can be why an allocation has failed. */
struct usage {
	bool is_cause;
	pid_t owner; /* another one, or 0; that of a process's counter shows
			only while it runs */
};

/* Software events have many counters, and each will do for any of them. */
static void
add_usage(struct usage *usage, const struct pmc_info *counters, int count)
{
	bool has_free_soft = false;

	for (int i = 0; i < count; i++)
		has_free_soft |= counters[i].pm_class == PMC_CLASS_SOFT &&
		    counters[i].pm_rowdisp == PMC_DISP_FREE;
	for (int i = 0; i < count; i++) {
		if (counters[i].pm_rowdisp == PMC_DISP_FREE ||
		    counters[i].pm_class == PMC_CLASS_TSC ||
		    (counters[i].pm_class == PMC_CLASS_SOFT && has_free_soft))
			continue;
		usage->is_cause = true;
		if (counters[i].pm_ownerpid > 0 &&
		    counters[i].pm_ownerpid != getpid())
			usage->owner = counters[i].pm_ownerpid;
	}
}

static struct usage
find_usage(void)
{
	struct usage usage = { .is_cause = false };
	int error = errno;

	for (int cpu = 0; cpu < pmc_ncpu() && usage.owner == 0; cpu++) {
		struct pmc_pmcinfo *info;

		if (pmc_pmcinfo(cpu, &info) != 0)
			continue;
		add_usage(&usage, info->pm_pmcs, pmc_npmc(cpu));
		free(info);
	}
	errno = error;
	return (usage);
}

static int
fail_for_no_counter(const struct event_spec *spec)
{
	return (fail(EX_UNAVAILABLE,
	    "cannot sample %s: this machine has no counter for it; "
	    "most virtual machines have only software events, such as " CLOCK_NAME
	    ", which -L lists",
	    spec->text));
}

int
event_fail(const struct planned_event *plan)
{
	const char *text = plan->spec->text;
	struct process_state state = { .name = "" };
	int error = errno;
	struct usage usage = find_usage();

	if (error == EPERM && plan->spec->is_system &&
	    setting_of("security.jail.jailed", 0))
		return (fail(EX_NOPERM,
		    "cannot sample %s on all CPUs from a jail; record on the "
		    "host, or sample processes with -P",
		    text));
	if (error == EPERM && plan->spec->is_system && geteuid() != 0)
		return (fail(EX_NOPERM,
		    "cannot sample %s on all CPUs: that needs root; record as "
		    "root, or have root run 'sysctl security.bsd.unprivileged_syspmcs=1'",
		    text));
	if (error == EINVAL && usage.owner != 0) {
		system_inspector.describe(usage.owner, &state);
		return (fail(EX_UNAVAILABLE,
		    "cannot sample %s: its counters are in use; stop process "
		    "%d (%s), or sample fewer events; 'pmccontrol -l' lists "
		    "all owners",
		    text, (int)usage.owner, state.name));
	}
	if (error == EINVAL && usage.is_cause)
		return (fail(EX_UNAVAILABLE,
		    "cannot sample %s: its counters are in use; sample fewer "
		    "events, or stop any other recorder; 'pmccontrol -l' lists "
		    "the counters",
		    text));
	if (error == EINVAL || error == EOPNOTSUPP)
		return (fail_for_no_counter(plan->spec));
	return (fail(error == EPERM ? EX_NOPERM : EX_OSERR,
	    "cannot sample %s: %s", text, strerror(error)));
}

enum trial {
	TRIAL_SOFTWARE,
	TRIAL_HARDWARE,
	TRIAL_UNKNOWN_NAME,
	TRIAL_NO_COUNTER,
	TRIAL_REFUSED /* errno says why */
};

/*
 * libpmc gives EINVAL for a name that it does not know, and so does the kernel
 * when no counter is free. Only the second shows in the driver's count of
 * errors. On a machine with no counters, libpmc takes instructions for the
 * clock.
 */
static enum trial
try_name(const struct planned_event *plan, struct cycles_probe *probe)
{
	struct pmc_driverstats before = { 0 }, after = { 0 };
	int cpu = 0, error;
	pmc_id_t pmcid;

	while (!cpu_is_chosen(&plan->spec->cpus, cpu))
		cpu++;
	pmc_get_driver_stats(&before);
	if (event_allocate(plan, cpu, &pmcid) == 0) {
		pmc_release(pmcid);
		if (is_soft(pmcid))
			return (strcasecmp(plan->name, "instructions") == 0 ?
				TRIAL_NO_COUNTER :
				TRIAL_SOFTWARE);
		probe_cycles(probe);
		return (probe->is_stuck ? TRIAL_NO_COUNTER : TRIAL_HARDWARE);
	}
	error = errno;
	pmc_get_driver_stats(&after);
	if ((errno = error) == EINVAL &&
	    after.pm_syscall_errors == before.pm_syscall_errors)
		return (TRIAL_UNKNOWN_NAME);
	return (error == EOPNOTSUPP ||
		    (error == EINVAL && !find_usage().is_cause) ?
		TRIAL_NO_COUNTER :
		TRIAL_REFUSED);
}

/* Leaves the name that was tried last in `plan`. */
static enum trial
try_names(struct planned_event *plan, const struct alias *alias,
    struct cycles_probe *probe)
{
	enum trial trial;

	plan->rate = CYCLES_RATE;
	plan->name = plan->spec->name;
	if (alias == NULL)
		return (try_name(plan, probe));
	for (const char *const *name = alias->tries; *name != NULL; name++) {
		plan->name = *name;
		trial = try_name(plan, probe);
		if (trial != TRIAL_UNKNOWN_NAME && trial != TRIAL_NO_COUNTER)
			return (trial);
	}
	return (TRIAL_NO_COUNTER);
}

/*
 * The ticks in a second of one of the kernel's clocks, or 0 for another event.
 */
static uint64_t
ticks_of(const char *name)
{
	const char *last = name + strlen(name) -
	    MIN(strlen(name), strlen("hard"));
	struct clockinfo clocks = { 0 };
	size_t size = sizeof(clocks);

	if (strcasestr(name, "clock") == NULL)
		return (0);
	sysctlbyname("kern.clockrate", &clocks, &size, NULL, 0);
	if (strcasecmp(last, "hard") == 0)
		return (clocks.hz);
	if (strcasecmp(last, "stat") == 0)
		return (clocks.stathz);
	return (strcasecmp(last, "prof") == 0 ? clocks.profhz : 0);
}

static void
warn_of_mincount(const char *name, int least, uint64_t ticks, uint64_t wanted)
{
	struct pmclog_event event = { .unit = "", .frequency = ticks };
	struct outbuf words = { .fd = OUTBUF_IN_MEMORY };

	describe_rate(&words, &event, least);
	outbuf_puts(&words, " instead of ");
	describe_rate(&words, &event, wanted);
	if (setting_of("kern.hwpmc.mincount", -1) >= 0)
		outbuf_printf(&words,
		    "; to allow that rate, run 'sysctl "
		    "kern.hwpmc.mincount=%" PRIu64 "' as root",
		    wanted);
	warning("hwpmc accepts no rate below %d, so %s is sampled at %s", least,
	    name, message_text(&words));
	free(words.bytes);
}

/* The nearest whole number of ticks, and at least one. */
static uint64_t
ticks_in(uint64_t nanoseconds, uint64_t ticks_per_second)
{
	return (MAX(1,
	    (nanoseconds * ticks_per_second + NANOSECONDS / 2) / NANOSECONDS));
}

static uint64_t
usual_rate(const struct planned_event *plan, const struct alias *alias,
    bool is_hardware, uint64_t ticks, int least)
{
	if (ticks != 0)
		return (ticks_in(CLOCK_RATE, ticks));
	if (!is_hardware)
		return (least);
	if (alias != NULL &&
	    (alias->family == FAMILY_CYCLES ||
		strcmp(alias->name, "instructions") == 0 ||
		strcmp(alias->name, "branches") == 0))
		return (CYCLES_RATE);
	return (pmc_pmu_sample_rate_get(plan->name));
}

/*
 * The CPU clock has its rate in nanoseconds, as on Linux, but hwpmc counts
 * ticks.
 */
static int
settle_rate(struct planned_event *plan, struct annotated_event *logged,
    const struct alias *alias, bool is_hardware,
    const struct cycles_probe *probe)
{
	enum event_family family = alias == NULL ? FAMILY_OTHER : alias->family;
	uint64_t ticks = is_hardware ? 0 : ticks_of(plan->name);
	int least = MAX(1, setting_of("kern.hwpmc.mincount", FIXED_MINCOUNT));
	bool in_nanoseconds = family == FAMILY_CPU_CLOCK && ticks != 0;
	int status = spec_rate(plan->spec,
	    usual_rate(plan, alias, is_hardware, ticks, least),
	    family == FAMILY_CYCLES ? probe->frequency : ticks, &plan->rate);

	if (status != EX_OK)
		return (status);
	if (in_nanoseconds && plan->spec->rate != 0)
		plan->rate = ticks_in(plan->rate, ticks);
	if (plan->rate < (uint64_t)least)
		warn_of_mincount(logged->name[0] != '\0' ? logged->name :
							   plan->name,
		    least, ticks, plan->rate);
	else if (ticks != 0 && plan->spec->frequency > ticks)
		warning("%s ticks only %" PRIu64 " times a second", plan->name,
		    ticks);
	plan->rate = MAX(plan->rate, (uint64_t)least);
	logged->frequency = in_nanoseconds ? NANOSECONDS : ticks;
	logged->rate = in_nanoseconds ? plan->rate * NANOSECONDS / ticks :
					plan->rate;
	return (EX_OK);
}

/*
 * A software event keeps the kernel's name, as in pmcstat's logs, if it has no
 * other.
 */
static void
describe_for_log(struct annotated_event *logged, const struct event_spec *spec,
    const char *name, bool needs_name)
{
	*logged = (struct annotated_event){ .drops_user = spec->in_kernel &&
		    !spec->in_user,
		.drops_kernel = spec->in_user && !spec->in_kernel };
	if (needs_name || spec->in_user || spec->in_kernel)
		snprintf(logged->name, sizeof(logged->name), "%s", name);
}

static int
plan_event(struct planned_event *plan, struct annotated_event *logged,
    struct cycles_probe *probe, bool quiet)
{
	const struct event_spec *spec = plan->spec;
	const struct alias *alias = alias_called(spec->name);
	enum trial trial = try_names(plan, alias, probe);
	bool lacks_cycles = trial == TRIAL_NO_COUNTER && alias != NULL &&
	    alias->family == FAMILY_CYCLES;
	char clock[sizeof(spec->name) + sizeof(CLOCK_NAME)];
	int status;

	if (lacks_cycles)
		trial = try_names(plan, alias = alias_called(CLOCK_NAME),
		    probe);
	if (trial == TRIAL_UNKNOWN_NAME)
		return (fail_usage(
		    "there is no event '%s'; -L lists the events", spec->name));
	if (trial == TRIAL_NO_COUNTER)
		return (fail_for_no_counter(spec));
	if (trial == TRIAL_REFUSED)
		return (event_fail(plan));
	snprintf(clock, sizeof(clock), CLOCK_NAME "%s",
	    spec->text + strcspn(spec->text, ",:"));
	describe_for_log(logged, spec, lacks_cycles ? clock : spec->text,
	    alias != NULL || trial == TRIAL_HARDWARE);
	status = settle_rate(plan, logged, alias, trial == TRIAL_HARDWARE,
	    probe);
	if (status == EX_OK && !quiet)
		announce_event(spec, logged->name, logged->rate,
		    logged->frequency, lacks_cycles);
	return (status);
}

int
events_plan(const struct record_request *request, struct planned_event *plans,
    struct annotated_event *logged)
{
	struct cycles_probe probe = { .is_done = false };
	int status = start_libpmc();

	for (size_t i = 0; status == EX_OK && i < request->events.count; i++) {
		plans[i].spec = &request->events.all[i];
		if ((status = spec_check_cpus(plans[i].spec, pmc_ncpu())) ==
		    EX_OK)
			status = plan_event(&plans[i], &logged[i], &probe,
			    request->options.quiet);
	}
	return (status);
}

/* libpmc has no way to give these names but to print them, each after a tab. */
static void
list_table_of_cpu(struct outbuf *names)
{
	FILE *own = stdout;
	char *lines = NULL, *rest, *name;
	size_t size;

	if ((stdout = open_memstream(&lines, &size)) != NULL) {
		pmc_pmu_print_counters(NULL);
		fclose(stdout);
	}
	stdout = own;
	for (rest = lines; (name = strsep(&rest, "\t\n")) != NULL;)
		if (name[0] != '\0')
			outbuf_printf(names, "%s\n", name);
	free(lines);
}

static void
list_class(struct outbuf *names, enum pmc_class class)
{
	const char **all;
	int count;

	if (pmc_event_names_of_class(class, &all, &count) != 0)
		return;
	for (int i = 0; i < count; i++)
		outbuf_printf(names, "%s\n", all[i]);
	free(all);
}

int
list_events(struct outbuf *names)
{
	const struct event_spec spec = { .text = "" };
	struct planned_event plan = { .spec = &spec };
	struct cycles_probe probe = { .is_done = false };
	const struct pmc_cpuinfo *cpu;
	int status = start_libpmc();

	if (status != EX_OK || pmc_cpuinfo(&cpu) != 0)
		return (status);
	for (size_t i = 0; i < nitems(aliases); i++)
		if (try_names(&plan, &aliases[i], &probe) != TRIAL_NO_COUNTER)
			outbuf_printf(names, "%s\n", aliases[i].name);
	list_class(names, PMC_CLASS_SOFT);
	if (try_names(&plan, alias_called("cycles"), &probe) ==
	    TRIAL_NO_COUNTER)
		return (EX_OK);
	if (pmc_pmu_enabled())
		list_table_of_cpu(names);
	for (uint32_t i = 0; i < cpu->pm_nclass && !pmc_pmu_enabled(); i++)
		if (cpu->pm_classes[i].pm_class != PMC_CLASS_SOFT &&
		    (cpu->pm_classes[i].pm_caps & PMC_CAP_INTERRUPT) != 0)
			list_class(names, cpu->pm_classes[i].pm_class);
	return (EX_OK);
}
