/* SPDX-License-Identifier: BSD-2-Clause */
/* Logs the kernel's samples, and its reports of lost ones. */
#include "sampler.h"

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

/* Those of a 32-bit program are left out, so it has the kernel's chain. */
static void
read_registers_and_stack(struct cursor *c, struct user_state *state)
{
	/* DWARF's numbers, in the order of SAMPLED_REGISTERS. */
	static const uint8_t numbers[REGISTER_COUNT] = { 0, 3, 2, 1, 4, 5, 6, 7,
		16, 8, 9, 10, 11, 12, 13, 14, 15 };
	uint64_t room;

	if (cursor_get64(c) != PERF_SAMPLE_REGS_ABI_64)
		return;
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		state->registers.values[numbers[i]] = cursor_get64(c);
	room = cursor_get64(c);
	state->registers.known = c->overrun ? 0 : ALL_REGISTERS;
	state->stack = (struct stack_copy){
		.start = state->registers.values[REGISTER_SP],
		.bytes = c->at,
		.size = MIN(room, c->left)
	};
}

/*
 * Replaces the kernel's user frames with true ones. `rest` is what follows the
 * chain. During an exec the frames are the old program's, and are left out.
 */
static void
find_user_frames(struct sampler *sampler, const struct sampled_thread *thread,
    struct cursor rest, struct perf_chain *chain, size_t event)
{
	uint32_t first = chain->kernel_depth, most = sampler->events.depth;
	uint64_t given[PMCLOG_DEPTH_MAX], *pcs = chain->pcs + first;
	struct user_state state = { .pcs = given,
		.depth = chain->depth - first,
		.is_at_limit = chain->depth == sampler->events.kernel_depth };
	const struct task *task = thread->task;
	const struct region *leaf;
	struct binary *binary;
	size_t depth;

	if (task == NULL || state.depth == 0)
		return;
	leaf = task->exec.is_pending ? NULL : sampled_region(thread, pcs[0]);
	if (leaf == NULL) {
		chain->depth = MAX(first, 1);
		return;
	}
	binary = leaf->binary;
	memcpy(given, pcs, state.depth * sizeof(*pcs));
	read_registers_and_stack(&rest, &state);
	depth = unwind(&sampler->tables, thread, &state, pcs, most - first);
	chain->depth = first + depth;
	if (chain->depth == PMCLOG_DEPTH_MAX && depth > 1)
		pcs[depth - 1] = PMCLOG_PC_CUT;
	stats_count_user_stack(&sampler->stats, event, binary,
	    depth > 1 || chain->depth == most);
	if (depth > 1 && pcs[depth - 1] == PMCLOG_PC_CUT && chain->depth < most)
		stats_count_cut_stack(&sampler->stats, event);
	cache_add_chain(sampler->tasks.cache, &task->regions, pcs, depth);
}

static void
note_kernel_frames(struct sampler *sampler, uint64_t time,
    const struct perf_chain *chain)
{
	if (chain->kernel_depth > 0 && !sampler->has_kernel_frames) {
		kallsyms_start(&sampler->kallsyms, sampler->writer, time);
		sampler->has_kernel_frames = true;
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
	find_user_frames(sampler,
	    &(struct sampled_thread){ .tasks = &sampler->tasks,
		.task = task,
		.tid = tid,
		.time = time },
	    c, &chain, perf->event);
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
log_sample_record(struct sampler *sampler, const struct perf_record *record)
{
	const struct perf_event_header *header = record->header;
	struct cursor c = perf_record_body(record);

	if (header->type == PERF_RECORD_SAMPLE) {
		log_sample(sampler, c, header->misc);
	} else if (header->type == PERF_RECORD_LOST) {
		const struct perf_fd *perf = perf_fds_find(&sampler->perf_fds,
		    cursor_get64(&c));
		uint64_t count = cursor_get64(&c);

		sampler->lost[record->cpu] += count;
		if (perf != NULL)
			log_loss(sampler, record->time, perf, count);
	} else if (header->type == PERF_RECORD_THROTTLE) {
		LOG_WRITE(sampler->writer, DROPNOTIFY, record->time,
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
