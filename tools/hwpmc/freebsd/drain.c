/* SPDX-License-Identifier: BSD-2-Clause */
/* Parses what each read brings, and attaches the state of processes to it. */
#include <sys/param.h>
#include <sys/jail.h>
#include <sys/linker.h>
#include <sys/sysctl.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <fcntl.h>
#include <pmc.h>
#include <stdio.h>

#include "compat/clock.h"
#include "compat/memorymap.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/table.h"
#include "libpmclog/support/threads/thread_pool.h"
#include "tools/cli/message.h"
#include "tools/record/freebsd/kinfo.h"
#include "tools/record/proc.h"

#include "drain.h"

/* A process's list of files opens with its program and its directories. */
#define LEADING_FILES 6

static void
read_leading_files(int32_t pid, struct process_state *state)
{
	const int name[] = { CTL_KERN, KERN_PROC, KERN_PROC_FILEDESC, pid };
	const size_t least = offsetof(struct kinfo_file, kf_path) + 1;
	struct kinfo_file files[LEADING_FILES] = { 0 };
	size_t size = sizeof(files);

	/* The rest does not fit, and the kernel does not go through it. */
	if (sysctl(name, nitems(name), files, &size, NULL, 0) != 0 &&
	    errno != ENOMEM)
		return;
	for (size_t at = 0; at + least <= size;) {
		const struct kinfo_file *file = (const void *)((char *)files +
		    at);

		if ((size_t)file->kf_structsize < least ||
		    (at += file->kf_structsize) > size)
			break;
		if (file->kf_fd == KF_FD_TYPE_TEXT) {
			strlcpy(state->program, file->kf_path,
			    sizeof(state->program));
			state->program_inode =
			    file->kf_un.kf_file.kf_file_fileid;
		} else if (file->kf_fd == KF_FD_TYPE_ROOT &&
		    file->kf_path[0] == '/') {
			strlcpy(state->root, file->kf_path,
			    sizeof(state->root));
			state->has_root = true;
		}
	}
}

static bool
read_jail(int jid, const char *parameter, char *value, size_t size)
{
	struct iovec pairs[] = {
		{ .iov_base = (char *)"jid", .iov_len = sizeof("jid") },
		{ .iov_base = &jid, .iov_len = sizeof(jid) },
		{ .iov_base = (char *)parameter,
		    .iov_len = strlen(parameter) + 1 },
		{ .iov_base = value, .iov_len = size },
	};

	return (jail_get(pairs, nitems(pairs), JAIL_DYING) >= 0);
}

/* The root of another user's process is hidden, but that of its jail is not. */
static bool
describe(int32_t pid, struct process_state *state)
{
	struct kinfo_proc process;

	if (!kinfo_read(pid, &process))
		return (false);
	*state = (struct process_state){ .birth = kinfo_birth(&process,
					     kinfo_boot_time()) };
	strlcpy(state->name, process.ki_comm, sizeof(state->name));
	read_leading_files(pid, state);
	/* It may have entered a jail between the two. */
	kinfo_read(pid, &process);
	if (process.ki_jid == 0 ||
	    !read_jail(process.ki_jid, "name", state->jail,
		sizeof(state->jail)))
		snprintf(state->jail, sizeof(state->jail), "%d",
		    process.ki_jid);
	if (!state->has_root && process.ki_jid != 0)
		state->has_root = read_jail(process.ki_jid, "path", state->root,
		    sizeof(state->root));
	if (strcmp(state->root, "/") == 0)
		state->root[0] = '\0';
	return (true);
}

struct file_filter {
	void (*take)(void *context, const struct map_entry *mapped);
	void *context;
};

static void
take_if_file(void *context, const struct map_entry *mapped)
{
	const struct file_filter *filter = context;

	if (mapped->path[0] == '/')
		filter->take(filter->context, mapped);
}

static void
list_kernel_files(const struct file_filter *filter)
{
	for (int id = kldnext(0); id > 0; id = kldnext(id)) {
		struct kld_file_stat file = { .version = sizeof(file) };

		if (kldstat(id, &file) == 0)
			filter->take(filter->context,
			    &(struct map_entry){
				.start = (uintptr_t)file.address,
				.path = file.pathname });
	}
}

static void
list_mappings(int32_t pid, void (*take)(void *, const struct map_entry *),
    void *context)
{
	struct file_filter filter = { .take = take, .context = context };
	int fd = pid <= 0 ? -1 : memory_map_open(pid);

	if (pid == PMCLOG_KERNEL_PID)
		list_kernel_files(&filter);
	if (fd < 0)
		return;
	maps_read(fd, take_if_file, &filter);
	close(fd);
}

static bool
is_alive(int32_t pid)
{
	struct kinfo_proc process;

	return (kinfo_read(pid, &process) && process.ki_stat != SZOMB);
}

const struct inspector system_inspector = { .describe = describe,
	.list_mappings = list_mappings,
	.is_alive = is_alive };

/* Calls `take` for each thread of process `pid`. */
static void
inspect_threads(int32_t pid, void (*take)(void *, int32_t, const char *),
    void *context)
{
	const int name[] = { CTL_KERN, KERN_PROC,
		KERN_PROC_PID | KERN_PROC_INC_THREAD, pid };
	size_t count;
	struct kinfo_proc *threads = kinfo_list(name, nitems(name), &count);

	for (size_t i = 0; i < count; i++) {
		task_name text;

		strlcpy(text, threads[i].ki_tdname, sizeof(text));
		strlcat(text, threads[i].ki_moretdname, sizeof(text));
		take(context, threads[i].ki_tid, text);
	}
	free(threads);
}

/*
 * With this many records waiting, the kernel is left to drop and count the
 * rest.
 */
#define ARRIVED_MAX 250000

/* A thread that is being sampled is looked at once in this many seconds. */
#define LOOK_INTERVAL 1

/* What only the thread uses. */
struct reader {
	void *stream;
	struct record_queue batch; /* from one read */
	struct table listed;	   /* pids whose threads were listed for it */
	int32_t described;	   /* the pid of `state`, if that was for it */
	bool is_alive;
	struct process_state state;

	double looks_expire;
	struct table threads; /* tid -> 1 if it has been looked at */
	task_name *names;     /* for each row of those */
	size_t names_room;
};

/* One look is later than all records of the batch, so it serves several. */
static struct process_state *
state_of(struct reader *reader, int32_t pid)
{
	if (pid != reader->described)
		reader->is_alive = system_inspector.describe(pid,
		    &reader->state);
	reader->described = pid;
	reader->state.thread_name[0] = '\0';
	return (reader->is_alive ? &reader->state : NULL);
}

/*
 * Returns the thread's row, or TABLE_NO_ROW. A name that is not kept is no
 * loss.
 */
static uint32_t
add_thread(struct reader *reader, int32_t tid)
{
	uint32_t count = reader->threads.row_count, row;
	task_name *names = array_reserve(reader->names, &reader->names_room,
	    count, sizeof(*names));

	if (names == NULL)
		return (TABLE_NO_ROW);
	reader->names = names;
	if ((row = table_add(&reader->threads, &tid, sizeof(tid), 0)) == count)
		names[row][0] = '\0';
	return (row);
}

static void
keep_thread_name(void *context, int32_t tid, const char *name)
{
	struct reader *reader = context;
	uint32_t row = add_thread(reader, tid);

	if (row != TABLE_NO_ROW)
		strlcpy(reader->names[row], name, sizeof(task_name));
}

static const struct process_state *
state_for_sample(struct reader *reader, const struct pmclog_record *sample)
{
	uint32_t row = add_thread(reader, sample->tid);
	struct process_state *state;

	if (row == TABLE_NO_ROW || reader->threads.rows[row].count++ > 0 ||
	    (state = state_of(reader, sample->pid)) == NULL)
		return (NULL);
	if (reader->names[row][0] == '\0' &&
	    table_count(&reader->listed, &sample->pid, sizeof(sample->pid)) ==
		0) {
		table_add(&reader->listed, &sample->pid, sizeof(sample->pid),
		    1);
		inspect_threads(sample->pid, keep_thread_name, reader);
	}
	memcpy(state->thread_name, reader->names[row], sizeof(task_name));
	return (state);
}

static const struct process_state *
state_for(struct reader *reader, const struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_CALLCHAIN)
		return (state_for_sample(reader, record));
	if (record->type == PMCLOG_TYPE_PROCEXEC ||
	    (record->type == PMCLOG_TYPE_MAP_IN &&
		record->pid != PMCLOG_KERNEL_PID))
		return (state_of(reader, record->pid));
	return (NULL);
}

/* Returns 0 or an errno value. */
static int
parse(struct reader *reader, const char *bytes, size_t size)
{
	const struct pmclog_record *record;
	enum pmclog_state state;

	if (host_seconds() >= reader->looks_expire) {
		table_clear(&reader->threads);
		reader->looks_expire = host_seconds() + LOOK_INTERVAL;
	}
	table_clear(&reader->listed);
	reader->described = PMCLOG_KERNEL_PID;
	if (pmclog_feed(reader->stream, bytes, (int)size) != 0)
		return (ENOMEM);
	while ((state = pmclog_stream_next(reader->stream, &record)) ==
	    PMCLOG_OK)
		if (!record_queue_add(&reader->batch, record,
			state_for(reader, record)))
			return (ENOMEM);
	return (state == PMCLOG_ERROR ? EBADMSG : 0);
}

static void
hand_over(struct drain *drain, struct record_queue *batch, int error)
{
	pthread_mutex_lock(&drain->lock);
	while (drain->arrived.count >= ARRIVED_MAX && !drain->is_stopping)
		pthread_cond_wait(&drain->was_emptied, &drain->lock);
	if (!record_queue_move(&drain->arrived, batch))
		error = ENOMEM;
	if (drain->error == 0)
		drain->error = error;
	pthread_mutex_unlock(&drain->lock);
}

static void *
read_log(void *context)
{
	struct drain *drain = context;
	struct reader reader = { .stream = pmclog_open(PMCLOG_FD_NONE) };
	char bytes[1 << 16];
	ssize_t size;

	while ((size = io_read(drain->fd, bytes, sizeof(bytes))) > 0)
		hand_over(drain, &reader.batch,
		    reader.stream == NULL ? ENOMEM :
					    parse(&reader, bytes, size));
	pmclog_close(reader.stream);
	record_queue_release(&reader.batch);
	table_release(&reader.listed);
	table_release(&reader.threads);
	free(reader.names);
	return (NULL);
}

/*
 * The kernel keeps the writing end, so the thread ends when the log is taken
 * away.
 */
int
drain_start(struct drain *drain)
{
	int ends[2], error;

	if (pipe2(ends, O_CLOEXEC) != 0)
		return (fail(EX_OSERR, "cannot make a pipe: %s",
		    strerror(errno)));
	*drain = (struct drain){ .fd = ends[0],
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.was_emptied = PTHREAD_COND_INITIALIZER };
	error = thread_start(&drain->thread, read_log, drain);
	if ((drain->has_started = error == 0) &&
	    pmc_configure_logfile(ends[1]) != 0)
		error = errno;
	close(ends[1]);
	if (!drain->has_started)
		close(ends[0]);
	if (error == ENOMEM)
		return (fail(EX_OSERR,
		    "hwpmc has no free buffer for a log; stop the other "
		    "recorders, which 'pmccontrol -l' lists"));
	return (error == 0 ?
		EX_OK :
		fail(EX_OSERR, "cannot read hwpmc's log: %s", strerror(error)));
}

int
drain_collect(struct drain *drain, struct record_queue *buffer)
{
	int error;

	pthread_mutex_lock(&drain->lock);
	error = record_queue_move(buffer, &drain->arrived) ? drain->error :
							     ENOMEM;
	pthread_cond_signal(&drain->was_emptied);
	pthread_mutex_unlock(&drain->lock);
	return (error);
}

void
drain_stop(struct drain *drain)
{
	if (!drain->has_started)
		return;
	pthread_mutex_lock(&drain->lock);
	drain->is_stopping = true;
	pthread_cond_signal(&drain->was_emptied);
	pthread_mutex_unlock(&drain->lock);
	pmc_configure_logfile(-1);
	pthread_join(drain->thread, NULL);
	close(drain->fd);
	record_queue_release(&drain->arrived);
}
