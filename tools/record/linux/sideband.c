/* SPDX-License-Identifier: BSD-2-Clause */
/* Logs the kernel's records of processes, threads and mappings. */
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
	if (task == NULL || c.overrun)
		return;
	if (mapped.build_id[0] == '\0')
		log_writer_has_memory(tasks->writer,
		    moved_code_expect(task, mapped.start, mapped.end));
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
log_sideband(struct sampler *sampler, const struct perf_record *record)
{
	const struct perf_event_header *header = record->header;
	struct cursor c = perf_record_body(record);
	uint64_t time = record->time;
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
