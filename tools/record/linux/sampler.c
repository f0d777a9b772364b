/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens the events, logs what is there, and then logs what comes. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>

#include "compat/clock.h"
#include "tools/cli/message.h"
#include "tools/formats/phrases.h"

#include "events.h"
#include "kernel_symbols.h"
#include "sampler.h"

/*
 * The log is written so often, in seconds. Files and memory are read only then,
 * and a short process would be gone after a longer wait.
 */
#define ROUND 0.025

/* A record reaches its buffer within this many nanoseconds of its stamp. */
#define SETTLING 20000000

/* JIT files are searched for this often, in nanoseconds. */
#define JIT_LOOK NANOSECONDS

static bool
is_attached(const struct sampler *sampler)
{
	return (sampler->recording->request->targets.count > 0);
}

static int
open_perf_fds(struct sampler *sampler, pid_t tid, enum privilege needed)
{
	if ((errno = perf_fds_open(&sampler->perf_fds, tid,
		 tid != ALL_THREADS)) == 0)
		return (EX_OK);
	return (denial_report(sampler->perf_fds.failed, denial_now(needed)));
}

static int
open_process_events(struct sampler *sampler)
{
	pid_t child = sampler->recording->child.pid;
	int status;

	if (!is_attached(sampler)) {
		status = targets_add(&sampler->targets, child);
		return (status != EX_OK ?
			status :
			open_perf_fds(sampler, child, PRIVILEGE_OWN));
	}
	status = targets_find(&sampler->targets,
	    &sampler->recording->request->targets);
	return (status != EX_OK ?
		status :
		targets_attach(&sampler->targets, &sampler->perf_fds));
}

/* It is slow: if it came later, short processes would be gone unread. */
static int
read_kernel_symbols(struct sampler *sampler)
{
	bool is_needed = false, ok;
	FILE *file;

	for (size_t i = 0; i < sampler->events.count; i++)
		is_needed |= !sampler->events.all[i].attr.exclude_kernel;
	file = is_needed ? fopen("/proc/kallsyms", "re") : NULL;
	ok = kallsyms_read(&sampler->kallsyms, file);
	if (file != NULL)
		fclose(file);
	return (ok ? EX_OK : fail_memory());
}

static int
open_events(struct sampler *sampler)
{
	const struct record_request *request = sampler->recording->request;
	int status = recording_fork(sampler->recording);

	if (status != EX_OK)
		return (status);
	sampler->perf_fds = (struct perf_fds){ .events = &sampler->events,
		.buffers = &sampler->buffers,
		.system_has_sideband = request_has(request, true) };
	if ((status = events_negotiate(&sampler->events, request)) != EX_OK ||
	    (status = read_kernel_symbols(sampler)) != EX_OK ||
	    (status = buffers_map(&sampler->buffers,
		 events_buffer_size(&sampler->events))) != EX_OK ||
	    (status = perf_queue_start(&sampler->queue, &sampler->buffers)) !=
		EX_OK)
		return (status);
	events_fit_stacks(&sampler->events, sampler->buffers.size);
	sampler->start = host_nanoseconds();
	if ((sampler->lost = array_new(sampler->buffers.cpus,
		 sizeof(uint64_t))) == NULL)
		return (fail_memory());
	for (size_t i = 0; status == EX_OK && i < request->events.count; i++)
		status = spec_check_cpus(&request->events.all[i],
		    sampler->buffers.cpus);
	if (status == EX_OK && request_has(request, true))
		status = open_perf_fds(sampler, ALL_THREADS, PRIVILEGE_SYSTEM);
	if (status == EX_OK && request_has(request, false))
		status = open_process_events(sampler);
	return (status);
}

static void
log_counter(struct sampler *sampler, uint64_t time, size_t index, unsigned cpu)
{
	const struct sampled_event *event = &sampler->events.all[index];

	LOG_WRITE(sampler->writer, PMCALLOCATEDYN, time,
	    .pmcid = event_pmcid(&sampler->events, index, cpu),
	    .flags = sampler->events.depth == 1 ? 0 :
						  PMCLOG_COUNTER_CALLCHAINS |
		    (event->spec.has_user_frames ? PMCLOG_COUNTER_USER_FRAMES :
						   0),
	    .text = event->name, .rate = event->attr.sample_period,
	    .event = event->number);
	if (event->spec.is_system)
		log_writer_has_memory(sampler->writer,
		    stats_add_cpu(&sampler->stats, index, cpu));
}

static void
log_attachments(struct sampler *sampler, uint64_t time, size_t index)
{
	uint32_t pmcid = event_pmcid(&sampler->events, index, 0);
	char path[LOG_WRITER_PATH_MAX];

	for (uint32_t i = 0; i < sampler->targets.pids.row_count; i++) {
		int32_t pid = targets_pid(&sampler->targets, i);

		procfs_program(pid, path);
		LOG_WRITE(sampler->writer, PMCATTACH, time, pid, .pmcid = pmcid,
		    .text = path);
	}
	if (!sampler->perf_fds.system_has_sideband)
		sampler->tasks.exec_pmcid = pmcid;
}

static void
log_counters(struct sampler *sampler, uint64_t time)
{
	const struct perf_events *events = &sampler->events;

	log_writer_note(sampler->writer, time,
	    &(struct pmclog_note){ .kind = PMCLOG_NOTE_MAX_DEPTH,
		.count = events->depth });
	for (uint32_t i = 0; i < sampler->perf_fds.ids.row_count; i++) {
		const struct perf_fd *perf = &sampler->perf_fds.all[i];

		if (perf->event != PERF_FD_SIDEBAND &&
		    events->all[perf->event].spec.is_system)
			log_counter(sampler, time, perf->event, perf->cpu);
	}
	sampler->stats.depth = events->depth;
	for (size_t i = 0; i < events->count; i++) {
		const struct sampled_event *event = &events->all[i];

		snprintf(sampler->stats.events[i].name, EVENT_NAME_SIZE, "%s",
		    event->name);
		if (!event->spec.is_system) {
			log_counter(sampler, time, i, 0);
			log_attachments(sampler, time, i);
		}
		if (event_is_clock(event))
			log_writer_note(sampler->writer, time,
			    &(struct pmclog_note){
				.kind = PMCLOG_NOTE_FREQUENCY,
				.count = NANOSECONDS,
				.text = event->name });
	}
}

/* The idle process has the name that FreeBSD gives it. */
static void
log_start(struct sampler *sampler)
{
	uint64_t time = sampler->start;
	bool is_system = sampler->perf_fds.system_has_sideband;

	log_writer_start(sampler->writer, time);
	log_counters(sampler, time);
	vdso_note(sampler->writer, time);
	if (is_system)
		LOG_WRITE(sampler->writer, PROC_CREATE, time, 0,
		    .text = "idle");
	if (is_system || is_attached(sampler))
		targets_adopt(&sampler->targets, &sampler->tasks, time,
		    is_system);
	sampler->ready = host_nanoseconds();
}

static void
take(void *context, const struct perf_record *record)
{
	if (record->is_sideband)
		log_sideband(context, record);
	else
		log_sample_record(context, record);
}

static void
catch_up(struct sampler *sampler, uint64_t time)
{
	log_writer_has_memory(sampler->writer,
	    perf_queue_deliver(&sampler->queue, time, take, sampler) &&
		!sampler->tables.out_of_memory);
}

/*
 * All that came before is logged first, so that none of it undoes the new
 * start.
 */
static void
close_gap(struct sampler *sampler)
{
	uint64_t time = host_nanoseconds();

	catch_up(sampler, time);
	sampler->has_gap = false;
	targets_adopt(&sampler->targets, &sampler->tasks, time,
	    sampler->perf_fds.system_has_sideband);
}

/* A zombie answers a signal, and the record of an exit can be lost. */
static bool
has_target_left(const struct sampler *sampler)
{
	for (uint32_t i = 0; i < sampler->targets.pids.row_count; i++) {
		int32_t pid = targets_pid(&sampler->targets, i);

		if (tasks_find(&sampler->tasks, pid) != NULL &&
		    (kill(pid, 0) == 0 || errno != ESRCH))
			return (true);
	}
	return (false);
}

static void
follow(struct sampler *sampler)
{
	struct recording *recording = sampler->recording;
	uint64_t next_look = 0;

	while (recording_continues(recording) &&
	    (!is_attached(sampler) || has_target_left(sampler))) {
		double left = fmin(ROUND,
		    fmax(0, recording->end - host_seconds()));
		uint64_t time;

		perf_queue_wait(&sampler->queue, recording->signals,
		    (int)ceil(1000 * left));
		catch_up(sampler, time = host_nanoseconds() - SETTLING);
		if (time >= next_look && time > sampler->ready) {
			tasks_note_jit_files(&sampler->tasks, time, false);
			next_look = time + JIT_LOOK;
		}
		if (sampler->has_gap)
			close_gap(sampler);
	}
}

static void
report(const struct sampler *sampler, double seconds)
{
	stats_report(&sampler->stats, sampler->recording, seconds,
	    sampler->events.copies_stacks ?
		"use a higher -n or --frame-pointers, raise 'ulimit -l', or "
		"write the log to a faster disk or pipe" :
		"use a higher -n, or write the log to a faster disk or pipe");
	if (sampler->throttlings > 0)
		warning("the kernel throttled sampling %" PRIu64
			" time%s; use a "
			"higher -n, or raise kernel.perf_event_max_sample_rate",
		    sampler->throttlings, plural(sampler->throttlings));
	if (sampler->gaps > 0)
		warning(
		    "the recorder fell behind in tracking processes %" PRIu64
		    " "
		    "time%s; samples taken before it caught up have no names",
		    sampler->gaps, plural(sampler->gaps));
	if (sampler->has_kernel_frames && sampler->kallsyms.count == 0)
		warning(
		    "kernel frames have no names, since /proc/kallsyms hides their "
		    "addresses; run 'sudo sysctl kernel.kptr_restrict=0'");
}

static void
log_end(struct sampler *sampler)
{
	uint64_t time;

	perf_fds_stop(&sampler->perf_fds);
	catch_up(sampler, time = host_nanoseconds());
	for (struct task *task = sampler->tasks.all; task != NULL;
	     task = task->hh.next)
		tasks_finish_exec(&sampler->tasks, task, 0);
	tasks_note_jit_files(&sampler->tasks, time, true);
	log_last_losses(sampler, time);
	LOG_WRITE(sampler->writer, CLOSELOG, time, 0);
	if (log_writer_flush(sampler->writer))
		report(sampler,
		    fmin((double)time / 1e9, sampler->recording->end) -
			(double)sampler->ready / 1e9);
}

int
sample_events(struct recording *recording)
{
	struct sampler sampler = { .recording = recording,
		.writer = &recording->writer,
		.tasks = { .writer = &recording->writer,
		    .exec_pmcid = PMC_ID_INVALID,
		    .cache = &recording->cache },
		.stats.recorder = RECORDER_PERF };
	int status = elf_start() ? open_events(&sampler) :
				   fail(EX_OSERR, "cannot initialize libelf");

	if (status == EX_OK && (status = recording_open(recording)) == EX_OK) {
		log_start(&sampler);
		status = recording_begin(recording);
	}
	if (status == EX_OK) {
		follow(&sampler);
		log_end(&sampler);
	}
	stats_release(&sampler.stats);
	perf_fds_release(&sampler.perf_fds);
	perf_queue_release(&sampler.queue);
	buffers_release(&sampler.buffers);
	unwind_tables_release(&sampler.tables);
	tasks_release(&sampler.tasks);
	kallsyms_release(&sampler.kallsyms);
	targets_release(&sampler.targets);
	free(sampler.lost);
	return (status);
}
