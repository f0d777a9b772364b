/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Records through hwpmc, in rounds. Each round writes a numbered marker into
 * the kernel's log, and has every CPU's buffer written out. Buffers are written
 * in turn, so once a marker has arrived, so has all that is older than the one
 * before.
 */
#include <sys/param.h>
#include <sys/sysctl.h>
#include <sys/utsname.h>

#include <inttypes.h>
#include <math.h>
#include <pmc.h>
#include <poll.h>

#include "compat/clock.h"
#include "compat/host.h"
#include "tools/cli/message.h"
#include "tools/formats/phrases.h"
#include "tools/record/targets.h"

#include "drain.h"
#include "events.h"

/*
 * The counters of a recording. The kernel releases them when the recorder ends,
 * however that happens. Functions return sysexits(3) statuses.
 */

/* All zero is none. */
struct counter_set {
	struct counter {
		uint32_t pmcid;
		const struct event_spec *spec;
	} * all;
	size_t count;
	bool have_started; /* all of them; the kernel must not stop one twice */
};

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

/* Allocates those of `count` events, and makes them known to `annotator`. */
static int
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
	const char *remedy = strerror(errno);
	int status = errno == EPERM ? EX_NOPERM :
	    errno == EBUSY	    ? EX_UNAVAILABLE :
				      EX_OSERR;

	if (errno == ESRCH)
		return (fail(EX_NOINPUT, "process %" PRId32 " has ended",
		    process->id));
	if (errno == EBUSY)
		remedy =
		    "another recorder is sampling it or its children; stop "
		    "that recorder first";
	else if (errno == EPERM && geteuid() != 0 &&
	    setting_of("security.bsd.unprivileged_proc_debug", 1) == 0)
		remedy =
		    "security.bsd.unprivileged_proc_debug is 0; record as root, or have "
		    "root run 'sysctl security.bsd.unprivileged_proc_debug=1'";
	else if (errno == EPERM && geteuid() != 0)
		remedy =
		    "it belongs to another user, or is privileged; record as root";
	return (fail(status, "cannot sample process %" PRId32 " (%s): %s",
	    process->id, process->name, remedy));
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

/* Attaches the counters of processes to `targets`, and starts all. */
static int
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

/*
 * Stops and releases them. Releasing one flushes every CPU, so on a large
 * machine the last would run on.
 */
static void
counters_close(struct counter_set *counters)
{
	for (size_t i = 0; counters->have_started && i < counters->count; i++)
		pmc_stop(counters->all[i].pmcid);
	for (size_t i = 0; i < counters->count; i++)
		pmc_release(counters->all[i].pmcid);
	free(counters->all);
	*counters = (struct counter_set){ .all = NULL };
}

#define ROUND_SECONDS 0.1

/* Exits and JIT files are looked for once in this many rounds. */
#define ROUNDS_PER_SWEEP 10

/* The kernel gets this many seconds to write its buffers. */
#define PATIENCE 30

/*
 * The clock's rate is measured between the best of two sets of this many
 * markers.
 */
#define CALIBRATION_MARKERS 8

struct round_marker {
	uint32_t round;
	uint64_t before, after; /* its call, on the monotonic clock */
	int64_t date;		/* after its call, in nanoseconds since 1970 */
	struct pmclog_moment moment; /* once it has arrived */
};

/* Of all users of hwpmc, since it was loaded. */
struct losses {
	uint64_t samples; /* before they reached a buffer */
	uint64_t records; /* of any type, for which no buffer was free */
};

struct hwpmc_sampler {
	struct recording *recording;
	struct planned_event plans[EVENTS_MAX];
	struct counter_set counters;
	struct targets targets;
	struct drain drain;
	struct record_queue waiting;
	struct annotator annotator;
	struct utsname system;
	char kernel_path[PATH_MAX], kernel_build_id[BUILD_ID_MAX + 1];

	struct round_marker markers[64]; /* the latest, by round */
	uint32_t round, arrived, first_round;
	struct pmclog_moment latest[3]; /* of the markers that arrived last */
	bool lacks_tsc_freq;
	struct losses counted;
	uint64_t unlogged_drops, lost_records;
	uint32_t drops_round; /* at whose end those are logged */
};

static uint64_t
statistic(const char *name)
{
	uint64_t value = 0;
	size_t size = sizeof(value);

	sysctlbyname(name, &value, &size, NULL, 0);
	return (value);
}

static struct losses
read_losses(void)
{
	return ((struct losses){
	    .samples = statistic("kern.hwpmc.stats.intr_bufferfull") +
		statistic("kern.hwpmc.stats.overwrites"),
	    .records = statistic("kern.hwpmc.stats.buffer_requests_failed") });
}

/* Root may set the statistics to zero. */
static void
count_losses(struct hwpmc_sampler *sampler)
{
	struct losses now = read_losses(), old = sampler->counted;
	uint64_t records = now.records - MIN(old.records, now.records);

	if (sampler->unlogged_drops == 0)
		sampler->drops_round = sampler->round + 1;
	sampler->unlogged_drops += now.samples - MIN(old.samples, now.samples) +
	    records;
	sampler->lost_records += records;
	if (records > 0)
		sampler->annotator.processes.loss = sampler->round + 1;
	sampler->counted = now;
}

static struct round_marker *
marker_of(struct hwpmc_sampler *sampler, uint32_t round)
{
	return (&sampler->markers[round % nitems(sampler->markers)]);
}

/* A marker that finds no buffer is no lost sample. */
static void
write_marker(struct hwpmc_sampler *sampler)
{
	struct round_marker marker = { .round = ++sampler->round,
		.before = host_nanoseconds() };

	sampler->counted.records += pmc_writelog(marker.round) != 0;
	marker.after = host_nanoseconds();
	marker.date = (int64_t)host_clock(CLOCK_REALTIME);
	*marker_of(sampler, marker.round) = marker;
}

static void
end_round(struct hwpmc_sampler *sampler)
{
	count_losses(sampler);
	write_marker(sampler);
	pmc_flush_logfile();
}

static void
collect(struct hwpmc_sampler *sampler)
{
	size_t first = sampler->waiting.count;
	int error = drain_collect(&sampler->drain, &sampler->waiting);

	if (error != 0)
		outbuf_fail(&sampler->recording->writer.held, error);
	for (size_t i = first; i < sampler->waiting.count; i++) {
		const struct pmclog_record *record =
		    &sampler->waiting.all[i]->record;

		if (record->type == PMCLOG_TYPE_INITIALIZE)
			sampler->lacks_tsc_freq = record->tsc_freq == 0;
		if (record->type != PMCLOG_TYPE_USERDATA)
			continue;
		sampler->arrived = record->data;
		memmove(sampler->latest + 1, sampler->latest,
		    2 * sizeof(*sampler->latest));
		marker_of(sampler, record->data)->moment = sampler->latest[0] =
		    pmclog_moment_of(record);
	}
}

/*
 * Waits until all that the kernel has logged so far has arrived. Its writer can
 * miss a wake-up, so that is repeated. Returns false if it does not come.
 */
static bool
wait_for_kernel(struct hwpmc_sampler *sampler)
{
	double end = host_seconds() + PATIENCE;
	uint32_t flushed;

	end_round(sampler);
	flushed = sampler->round;
	while (sampler->arrived <= flushed && host_seconds() < end &&
	    sampler->recording->writer.held.error == 0) {
		end_round(sampler);
		poll(NULL, 0, 5);
		collect(sampler);
	}
	return (sampler->arrived > flushed);
}

/* The one whose call was quickest, since its stamp is known best. */
static struct round_marker
best_marker(struct hwpmc_sampler *sampler)
{
	uint32_t first = sampler->round + 1;
	struct round_marker best = { .after = UINT64_MAX };

	for (int i = 0; i < CALIBRATION_MARKERS; i++)
		write_marker(sampler);
	wait_for_kernel(sampler);
	for (uint32_t round = first; round < first + CALIBRATION_MARKERS;
	     round++) {
		const struct round_marker *marker = marker_of(sampler, round);

		if (marker->round == round && marker->moment.time != 0 &&
		    marker->after - marker->before < best.after - best.before)
			best = *marker;
	}
	return (best);
}

/*
 * Only x86 kernels log the rate of their stamps. Returns 0 if it cannot be
 * measured.
 */
static uint64_t
measure_tsc_freq(struct hwpmc_sampler *sampler)
{
	struct round_marker first = best_marker(sampler), last;

	poll(NULL, 0, 100);
	last = best_marker(sampler);
	if (first.round == 0 || last.round == 0 ||
	    last.moment.time <= first.moment.time)
		return (0);
	return ((uint64_t)((double)(last.moment.time - first.moment.time) * 2 *
	    NANOSECONDS /
	    (double)(last.before + last.after - first.before - first.after)));
}

static void
log_drops(struct hwpmc_sampler *sampler, uint64_t time)
{
	annotator_log_drops(&sampler->annotator, time, sampler->unlogged_drops);
	sampler->unlogged_drops = 0;
}

static void
take_marker(struct hwpmc_sampler *sampler, const struct pmclog_record *record)
{
	struct process_table *processes = &sampler->annotator.processes;
	const struct round_marker *marker = marker_of(sampler, record->data);

	if (marker->round == record->data) {
		processes->clock.time = record->time;
		processes->clock.date = marker->date;
	}
	processes->has_started |= record->data >= sampler->first_round;
	process_table_end_round(processes, record->data, record->time);
	if (record->data >= sampler->drops_round)
		log_drops(sampler, record->time);
	if (record->data % ROUNDS_PER_SWEEP == 0)
		process_table_note_jit_files(processes, record->time, false);
}

static void
take(void *context, const struct queued_record *pending)
{
	struct hwpmc_sampler *sampler = context;

	if (pending->record.type == PMCLOG_TYPE_USERDATA)
		take_marker(sampler, &pending->record);
	else
		annotator_write(&sampler->annotator, pending);
}

/* hwpmc gives a chain with user frames one address less than its limit. */
static unsigned
depth_for(const struct record_request *request)
{
	unsigned most = MAX(2, setting_of("kern.hwpmc.callchaindepth", 128)) -
	    1;

	if (request->depth > most + 1)
		warning(
		    "call chains are limited to %u frames; for -z %u, as root "
		    "run 'kldunload hwpmc; kenv kern.hwpmc.callchaindepth=%u; "
		    "kldload hwpmc'",
		    most, request->depth,
		    MIN(request->depth + 1, PMCLOG_DEPTH_MAX));
	return (request->depth != 0 ? MIN(request->depth, most) : most);
}

static const char *
text_setting(const char *name, char *text, size_t size)
{
	size--;
	return (sysctlbyname(name, text, &size, NULL, 0) == 0 ? text : "");
}

static void
describe_system(struct hwpmc_sampler *sampler)
{
	struct annotator *annotator = &sampler->annotator;

	uname(&sampler->system);
	annotator->release = sampler->system.release;
	annotator->architecture = host_architecture(MACHINE_ARCH);
	annotator->processes.kernel_path = text_setting("kern.bootfile",
	    sampler->kernel_path, sizeof(sampler->kernel_path));
	annotator->processes.kernel_build_id = text_setting("kern.build_id",
	    sampler->kernel_build_id, sizeof(sampler->kernel_build_id));
	annotator->stats.depth = depth_for(sampler->recording->request);
}

static int
find_targets(struct hwpmc_sampler *sampler)
{
	struct recording *recording = sampler->recording;

	if (recording->request->targets.count > 0)
		return (targets_find(&sampler->targets,
		    &recording->request->targets));
	if (recording->child.pid == 0)
		return (EX_OK);
	sampler->annotator.processes.command = recording->child.pid;
	return (targets_add(&sampler->targets, recording->child.pid));
}

static int
start(struct hwpmc_sampler *sampler)
{
	struct recording *recording = sampler->recording;
	const struct record_request *request = recording->request;
	int status;

	if ((status = recording_fork(recording)) != EX_OK ||
	    (status = events_plan(request, sampler->plans,
		 sampler->annotator.events)) != EX_OK ||
	    (status = find_targets(sampler)) != EX_OK)
		return (status);
	describe_system(sampler);
	sampler->counted = read_losses();
	if ((status = drain_start(&sampler->drain)) != EX_OK ||
	    (status = counters_open(&sampler->counters, sampler->plans,
		 request->events.count, &sampler->annotator)) != EX_OK ||
	    (status = recording_open(recording)) != EX_OK)
		return (status);
	if (!wait_for_kernel(sampler))
		return (fail(EX_OSERR, "hwpmc did not write a readable log"));
	if (sampler->lacks_tsc_freq)
		sampler->annotator.tsc_freq = measure_tsc_freq(sampler);
	if ((status = counters_start(&sampler->counters, &sampler->targets)) !=
	    EX_OK)
		return (status);
	end_round(sampler);
	sampler->first_round = sampler->round;
	/* What was lost so far are mappings, which will be listed again. */
	sampler->unlogged_drops = sampler->lost_records = 0;
	return (recording_begin(recording));
}

static bool
has_target_left(const struct hwpmc_sampler *sampler)
{
	for (uint32_t i = 0; i < sampler->targets.pids.row_count; i++)
		if (system_inspector.is_alive(targets_pid(&sampler->targets,
			i)))
			return (true);
	return (sampler->recording->request->targets.count == 0);
}

static void
follow(struct hwpmc_sampler *sampler)
{
	struct recording *recording = sampler->recording;
	double next = host_seconds() + ROUND_SECONDS;

	while (recording_continues(recording) && has_target_left(sampler)) {
		struct pollfd wait = { .fd = recording->signals,
			.events = POLLIN };

		if (host_seconds() < next) {
			poll(&wait, 1,
			    host_milliseconds_until(fmin(next,
				recording->end)));
			continue;
		}
		next = host_seconds() + ROUND_SECONDS;
		if (sampler->round % ROUNDS_PER_SWEEP == 0)
			process_table_find_exits(&sampler->annotator.processes,
			    sampler->round + 1);
		end_round(sampler);
		collect(sampler);
		record_queue_deliver(&sampler->waiting,
		    (struct pmclog_moment){ .time = sampler->latest[1].time,
			.offset = sampler->latest[2].offset },
		    take, sampler);
	}
}

static const char *
remedy_for_drops(const struct hwpmc_sampler *sampler)
{
	const struct event_specs *events = &sampler->recording->request->events;

	if (sampler->lost_records > 0)
		return (
		    "use a higher -n, or raise kern.hwpmc.nbuffers_pcpu with "
		    "kenv(1) and reload hwpmc");
	for (size_t i = 0; i < events->count; i++)
		if (events->all[i].has_user_frames)
			return (
			    "with -U, a sample is lost if its thread stays in the "
			    "kernel for two ticks");
	return ("if that is too many, use a higher -n, or raise "
		"kern.hwpmc.nsamples with kenv(1) and reload hwpmc");
}

static void
report(const struct hwpmc_sampler *sampler, double seconds)
{
	uint64_t unknown = sampler->annotator.processes.unknown_roots;

	stats_report(&sampler->annotator.stats, sampler->recording, seconds,
	    remedy_for_drops(sampler));
	if (unknown > 0 && !sampler->recording->request->options.quiet)
		note(
		    "%" PRIu64
		    " program%s exited in a jail or chroot before the "
		    "recorder found the root directory; to get function names, "
		    "use --jail-root when you analyze the log",
		    unknown, plural(unknown));
}

/*
 * The kernel discards the samples that it has yet to log of a counter that is
 * stopped.
 */
static void
finish(struct hwpmc_sampler *sampler, double seconds)
{
	struct process_table *processes = &sampler->annotator.processes;
	const struct pmclog_moment all = { .time = UINT64_MAX };
	uint64_t time;
	bool is_whole;

	end_round(sampler);
	counters_close(&sampler->counters);
	is_whole = wait_for_kernel(sampler);
	record_queue_deliver(&sampler->waiting, all, take, sampler);
	log_drops(sampler, time = sampler->latest[0].time);
	process_table_find_exits(processes, sampler->round);
	process_table_end_round(processes, sampler->round, time);
	process_table_note_jit_files(processes, time, true);
	if (is_whole)
		LOG_WRITE(processes->writer, CLOSELOG, time, 0);
	if (!log_writer_flush(processes->writer))
		return;
	report(sampler, seconds);
	if (!is_whole)
		warning(
		    "the kernel did not write its last buffers in %d seconds",
		    PATIENCE);
}

int
sample_events(struct recording *recording)
{
	struct hwpmc_sampler sampler = { .recording = recording,
		.first_round = UINT32_MAX,
		.annotator = { .stats.recorder = RECORDER_ANNOTATED,
		    .processes = { .writer = &recording->writer,
			.cache = &recording->cache,
			.inspector = &system_inspector } } };
	int status = elf_start() ? start(&sampler) :
				   fail(EX_OSERR, "cannot initialize libelf");
	double began = host_seconds();

	if (status == EX_OK) {
		follow(&sampler);
		finish(&sampler, host_seconds() - began);
	}
	counters_close(&sampler.counters);
	drain_stop(&sampler.drain);
	record_queue_release(&sampler.waiting);
	annotator_release(&sampler.annotator);
	targets_release(&sampler.targets);
	return (status);
}
