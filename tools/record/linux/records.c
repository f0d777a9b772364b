/* SPDX-License-Identifier: BSD-2-Clause */
/* Logs the kernel's records: samples, losses, processes and mappings. */
#include "libpmclog/support/cursor.h"
#include "tools/record/tasks.h"

#include "sampler.h"

/* Of Linux 5.12, whose headers may be missing. */
#define MISC_BUILD_ID (1 << 14)
#define BUILD_ID_BYTES 20

static void
take_identity(struct map_entry *mapped, struct cursor c, bool has_build_id)
{
	size_t size = cursor_get8(&c);

	cursor_take(&c, has_build_id ? 3 : 7);
	if (has_build_id)
		build_id_to_hex(mapped->build_id, c.at, MIN(size, c.left));
	else
		mapped->inode = cursor_get64(&c);
}

static void
take_mapping(struct tasks *tasks, uint64_t time, struct cursor c, uint16_t misc)
{
	struct task *task = tasks_find(tasks, (int32_t)cursor_get32(&c));
	struct map_entry mapped = { 0 };

	cursor_get32(&c);
	mapped.start = cursor_get64(&c);
	mapped.end = mapped.start + cursor_get64(&c);
	mapped.offset = cursor_get64(&c);
	take_identity(&mapped, cursor_part(&c, 4 + BUILD_ID_BYTES),
	    (misc & MISC_BUILD_ID) != 0);
	cursor_take(&c, 8);
	mapped.path = cursor_get_string(&c);
	if (task != NULL && !c.overrun)
		tasks_map(tasks, time, task, &mapped);
}

/* Those outside the recorder's pid namespace have the idle process's pid. */
static void
take_name(struct tasks *tasks, uint64_t time, struct cursor c, uint16_t misc)
{
	int32_t pid = (int32_t)cursor_get32(&c),
		tid = (int32_t)cursor_get32(&c);
	const char *name = cursor_get_string(&c);
	struct task *task = tasks_find(tasks, pid);

	if (pid > 0 && (misc & PERF_RECORD_MISC_COMM_EXEC) != 0)
		tasks_exec(tasks, time, pid, name);
	else if (task != NULL)
		tasks_name_thread(tasks, time, task, tid, name);
}

static void
take_task(struct tasks *tasks, uint64_t time, struct cursor c, bool is_fork)
{
	struct task_ids parent, ids;

	ids.pid = (int32_t)cursor_get32(&c);
	parent.pid = (int32_t)cursor_get32(&c);
	ids.tid = (int32_t)cursor_get32(&c);
	parent.tid = (int32_t)cursor_get32(&c);
	if (ids.pid > 0 && is_fork)
		tasks_fork(tasks, time, parent, ids);
	else
		tasks_exit(tasks, time, ids);
}

/* After a gap nothing is sure, and no name is better than a wrong one. */
void
log_sideband(struct sampler *sampler, const struct perf_event_header *header,
    uint64_t time)
{
	struct cursor c = cursor_on(header + 1, header->size - sizeof(*header),
	    !HOST_IS_LITTLE_ENDIAN);
	struct tasks *tasks = &sampler->tasks;

	if (sampler->has_gap)
		return;
	switch (header->type) {
	case PERF_RECORD_MMAP2:
		take_mapping(tasks, time, c, header->misc);
		break;
	case PERF_RECORD_COMM:
		take_name(tasks, time, c, header->misc);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_task(tasks, time, c, header->type == PERF_RECORD_FORK);
		break;
	case RECORD_GAP:
		targets_forget(&sampler->targets, tasks, time);
		sampler->has_gap = true;
		sampler->gaps++;
		break;
	default:
		break;
	}
}

struct perf_chain {
	uint64_t pcs[PMCLOG_DEPTH_MAX];
	uint32_t depth, kernel_depth;
};

/*
 * Marks among the addresses say whose they are. A virtual machine's are left
 * out.
 */
static void
read_chain(struct cursor *c, struct perf_chain *chain)
{
	uint64_t count = cursor_get64(c), context = 0;

	chain->depth = chain->kernel_depth = 0;
	for (uint64_t i = 0; i < count && !c->overrun; i++) {
		uint64_t pc = cursor_get64(c);

		if (pc >= PERF_CONTEXT_MAX)
			context = pc;
		else if (chain->depth < PMCLOG_DEPTH_MAX &&
		    (context == PERF_CONTEXT_KERNEL ||
			context == PERF_CONTEXT_USER))
			chain->pcs[chain->depth++] = pc;
		if (context == PERF_CONTEXT_KERNEL)
			chain->kernel_depth = chain->depth;
	}
}

/* arm64 signs return addresses in their top bits. */
static bool
is_code(const struct task *task, uint64_t pc)
{
	return (regions_find(&task->regions, pc) != NULL ||
	    (HOST_SIGNS_RETURNS &&
		regions_find(&task->regions, pc & (((uint64_t)1 << 48) - 1)) !=
		    NULL));
}

/*
 * The kernel follows what it takes for frame pointers as far as they lead, so a
 * chain ends where it leaves the code. During an exec it is the old program's.
 */
static void
trim_user_frames(struct sampler *sampler, const struct task *task,
    struct perf_chain *chain, size_t event)
{
	uint32_t first = chain->kernel_depth, end = first + 1;
	const struct region *leaf;

	if (task == NULL || chain->depth == first)
		return;
	leaf = regions_find(&task->regions, chain->pcs[first]);
	if (first > 0 && (leaf == NULL || task->exec.is_pending))
		chain->depth = first;
	if (leaf == NULL || task->exec.is_pending)
		return;
	while (end < chain->depth && is_code(task, chain->pcs[end] - 1))
		end++;
	chain->depth = end;
	stats_count_user_stack(&sampler->stats, event, leaf->binary,
	    end > first + 1 || end >= sampler->events.depth);
	cache_add_chain(sampler->tasks.cache, &task->regions,
	    chain->pcs + first, end - first);
}

static void
note_kernel_frames(struct sampler *sampler, uint64_t time,
    const struct perf_chain *chain)
{
	if (chain->kernel_depth > 0 && !sampler->has_read_kallsyms) {
		FILE *file = fopen("/proc/kallsyms", "re");

		kallsyms_start(&sampler->kallsyms, file, sampler->writer, time);
		sampler->has_read_kallsyms = true;
		if (file != NULL)
			fclose(file);
	}
	for (uint32_t i = 0; i < chain->kernel_depth; i++)
		kallsyms_note(&sampler->kallsyms, sampler->writer, time,
		    chain->pcs[i] - (i > 0));
}

/*
 * Of the events that one thread has twice, the first to be heard from counts.
 */
static bool
is_repeat(struct sampler *sampler, struct lwp *thread,
    const struct perf_fd *perf, uint64_t id)
{
	size_t events = sampler->events.count;
	uint64_t *source;

	if (!sampler->targets.may_repeat || thread == NULL)
		return (false);
	if (thread->sources == NULL)
		thread->sources = array_new(sampler->buffers.cpus * events,
		    sizeof(id));
	if (!log_writer_has_memory(sampler->writer, thread->sources != NULL))
		return (false);
	source = &thread->sources[perf->cpu * events + perf->event];
	if (*source == 0)
		*source = id;
	return (*source != id);
}

static void
log_sample(struct sampler *sampler, struct cursor c, uint16_t misc)
{
	int32_t pid = (int32_t)cursor_get32(&c),
		tid = (int32_t)cursor_get32(&c);
	uint64_t time = cursor_get64(&c), id = cursor_get64(&c);
	const struct perf_fd *perf = perf_fds_find(&sampler->perf_fds, id);
	struct task *task = tasks_find(&sampler->tasks, pid);
	const struct event_spec *spec;
	struct perf_chain chain;
	bool is_user;

	if (perf == NULL || time < sampler->ready ||
	    (double)time / 1e9 > sampler->recording->end)
		return;
	spec = &sampler->events.all[perf->event].spec;
	if (!spec->is_system &&
	    ((!spec->follows && !targets_have(&sampler->targets, pid)) ||
		is_repeat(sampler, task_thread(task, tid), perf, id)))
		return;
	read_chain(&c, &chain);
	is_user = chain.depth > 0 ?
	    chain.kernel_depth == 0 :
	    (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	if (is_user && task != NULL)
		tasks_finish_exec(&sampler->tasks, task, 0);
	if (!is_user && !spec->has_user_frames)
		chain.depth = chain.kernel_depth;
	trim_user_frames(sampler, task, &chain, perf->event);
	note_kernel_frames(sampler, time, &chain);
	LOG_WRITE(sampler->writer, CALLCHAIN, time, pid, tid,
	    .pmcid = event_pmcid(&sampler->events, perf->event, perf->cpu),
	    .flags = is_user ? PMCLOG_SAMPLE_USER : 0, .cpu = perf->cpu,
	    .pcs = chain.pcs, .depth = chain.depth);
	log_writer_has_memory(sampler->writer,
	    stats_count_sample(&sampler->stats, perf->event, perf->cpu,
		chain.depth, pid == 0 && !is_user));
}

/* The events of a CPU share its buffer, so the number is that of them all. */
static void
log_loss(struct sampler *sampler, uint64_t time, const struct perf_fd *perf,
    uint64_t count)
{
	if (count == 0)
		return;
	sampler->stats.lost += count;
	log_writer_drops(sampler->writer, time,
	    event_pmcid(&sampler->events, perf->event, perf->cpu), perf->cpu,
	    count);
}

/* A throttled event takes no samples for a while, and none are counted. */
void
log_sample_record(struct sampler *sampler,
    const struct perf_event_header *header, const struct queued *queued)
{
	struct cursor c = cursor_on(header + 1, header->size - sizeof(*header),
	    !HOST_IS_LITTLE_ENDIAN);

	if (header->type == PERF_RECORD_SAMPLE) {
		log_sample(sampler, c, header->misc);
	} else if (header->type == PERF_RECORD_LOST) {
		const struct perf_fd *perf = perf_fds_find(&sampler->perf_fds,
		    cursor_get64(&c));
		uint64_t count = cursor_get64(&c);

		sampler->lost[queued->cpu] += count;
		if (perf != NULL)
			log_loss(sampler, queued->time, perf, count);
	} else if (header->type == PERF_RECORD_THROTTLE) {
		LOG_WRITE(sampler->writer, DROPNOTIFY, queued->time,
		    .dropped = 0);
		sampler->throttlings++;
	}
}

/*
 * Each event knows its whole loss. A CPU's logged ones are set against those.
 */
void
log_last_losses(struct sampler *sampler, uint64_t time)
{
	const struct perf_fds *perf_fds = &sampler->perf_fds;

	for (uint32_t i = 0; i < perf_fds->ids.row_count; i++) {
		const struct perf_fd *perf = &perf_fds->all[i];
		uint64_t lost = perf_fd_lost(perf);
		uint64_t logged = MIN(lost, sampler->lost[perf->cpu]);

		sampler->lost[perf->cpu] -= logged;
		log_loss(sampler, time, perf, lost - logged);
	}
}
