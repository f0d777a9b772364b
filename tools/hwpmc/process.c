/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps a table of processes, and decides which root each of their paths starts
 * at.
 */
#include <sys/stat.h>

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "libimage/timeline/jails.h"
#include "libpmclog/support/path.h"
#include "tools/command/output/output.h"

#include "files.h"

/*
 * Finds the root that a logged path starts at. The kernel logs a path under the
 * root of its process, which may have changed again when the recorder looks.
 */

/* Roots that a process may have had. All zero is none. */
struct root_candidates {
	const char *all[3]; /* each is empty for / */
	size_t count;
};

/* Adds `root`, unless it is NULL or is there already. */
static void
roots_add(struct root_candidates *roots, const char *root)
{
	for (size_t i = 0; root != NULL && i < roots->count; i++)
		if (strcmp(roots->all[i], root) == 0)
			return;
	if (root != NULL)
		roots->all[roots->count++] = root;
}

/*
 * The only root, or the one under which `path` is the file at `host_path`,
 * which may be empty; or else the one under which it exists. NULL if that is
 * not clear.
 */
static const char *
roots_choose(const struct root_candidates *roots, const char *path,
    const char *host_path)
{
	struct stat known, first, file;
	const char *choice = NULL;
	bool is_known, differ = false;

	if (roots->count == 1)
		return (roots->all[0]);
	is_known = stat(host_path, &known) == 0;
	for (size_t i = 0; i < roots->count; i++) {
		char joined[PATH_MAX + 1];

		snprintf(joined, sizeof(joined), "%s%s", roots->all[i], path);
		if (stat(joined, &file) != 0)
			continue;
		if (is_known && is_same_file(&file, &known))
			return (roots->all[i]);
		if (choice == NULL) {
			choice = roots->all[i];
			first = file;
		}
		differ |= !is_same_file(&file, &first);
	}
	return (differ ? NULL : choice);
}

/*
 * After this many rounds, the records that were under way have all been taken.
 */
#define ROUNDS_TO_SETTLE 4

/* The mappings of a process are listed at most once in this many rounds. */
#define ROUNDS_BETWEEN_CHECKS 10

#define UNKNOWN_JAIL_NOTE ""

struct interned {
	UT_hash_handle hh;
	char text[];
};

/*
 * Equal strings get one address. After a failure, it is that of an empty one.
 */
static const char *
intern(struct process_table *table, const char *text)
{
	struct interned *string;

	HASH_FIND_STR(table->strings, text, string);
	if (string != NULL)
		return (string->text);
	if ((string = calloc(1, sizeof(*string) + strlen(text) + 1)) != NULL) {
		memcpy(string->text, text, strlen(text) + 1);
		HASH_ADD_STR(table->strings, text, string);
	}
	if (log_writer_has_memory(table->writer,
		string != NULL && HASH_ADDED(string)))
		return (string->text);
	free(string);
	return ("");
}

static uint64_t
checksum_of(const char *text)
{
	return (1 + crc32(0, (const Bytef *)text, strlen(text)));
}

static struct live_process *
find(const struct process_table *table, int32_t pid)
{
	struct live_process *process;

	HASH_FIND(hh, table->all, &pid, sizeof(pid), process);
	return (process);
}

static struct live_process *
find_or_add(struct process_table *table, int32_t pid)
{
	struct live_process *process = find(table, pid);

	if (process != NULL)
		return (process);
	if ((process = calloc(1, sizeof(*process))) != NULL) {
		process->pid = pid;
		process->logged = process->seen = (struct confinement){
			.root = intern(table, ""),
			.jail = intern(table, NOTE_NO_JAIL)
		};
		HASH_ADD(hh, table->all, pid, sizeof(pid), process);
	}
	if (log_writer_has_memory(table->writer,
		process != NULL && HASH_ADDED(process)))
		return (process);
	free(process);
	return (NULL);
}

static void
free_process(struct live_process *process)
{
	regions_release(&process->regions);
	table_release(&process->threads);
	jit_watch_release(&process->jit);
	free(process);
}

static void
forget(struct process_table *table, int32_t pid, uint64_t time)
{
	struct live_process *process = find(table, pid);

	if (process == NULL)
		return;
	jit_watch_note(&process->jit, table->writer, time, process->pid, true);
	HASH_DEL(table->all, process);
	free_process(process);
}

static void
set_name(struct live_process *process, const char *name)
{
	snprintf(process->name, sizeof(process->name), "%.19s", name);
}

/*
 * A ring forgets what came before an exec, so the notes are repeated after one.
 */
static void
confine(struct process_table *table, struct live_process *process,
    uint64_t time, struct confinement now, bool repeats)
{
	struct confinement old = process->logged;

	if (now.root != NULL &&
	    (now.root != old.root || (repeats && now.root[0] != '\0')))
		log_writer_note(table->writer, time,
		    &(struct pmclog_note){ .kind = PMCLOG_NOTE_ROOT,
			.pid = process->pid,
			.text = now.root[0] == '\0' ? "/" : now.root });
	if (now.jail != old.jail ||
	    (repeats && strcmp(now.jail, NOTE_NO_JAIL) != 0))
		log_writer_note(table->writer, time,
		    &(struct pmclog_note){ .kind = PMCLOG_NOTE_JAIL,
			.pid = process->pid,
			.text = now.jail });
	process->logged = now;
}

static bool
runs_logged_program(const struct live_process *process,
    const struct process_state *state)
{
	return (state != NULL &&
	    state->program_inode == process->program_inode);
}

/* A record of a name before its exec would make the command seem attached. */
static void
log_name(struct process_table *table, struct live_process *process,
    uint64_t time, const char *name)
{
	if (strcmp(process->name, name) == 0 ||
	    (process->pid == table->command && !process->has_exec))
		return;
	set_name(process, name);
	LOG_WRITE(table->writer, PROC_CREATE, time, process->pid,
	    .text = process->name);
}

/* The first look at a process that is older than the log tells how it began. */
static void
observe(struct process_table *table, struct live_process *process,
    uint64_t time, const struct process_state *state)
{
	if (state == NULL)
		return;
	if (state->has_root)
		process->seen.root = intern(table, state->root);
	process->seen.jail = intern(table, state->jail);
	process->jit.birth = state->birth;
	if (process->is_described)
		return;
	process->is_described = true;
	process->program_inode = state->program_inode;
	process->is_launcher = path_is_launcher(state->program);
	log_name(table, process, time, state->name);
	confine(table, process, time, process->seen, false);
}

/* A child that was forked in a round with a loss may have lost its exec. */
static void
take_fork(struct process_table *table, const struct pmclog_record *fork)
{
	struct live_process *parent, *child;

	if (fork->child == fork->pid)
		return;
	forget(table, fork->child, fork->time);
	if ((parent = find(table, fork->pid)) == NULL ||
	    (child = find_or_add(table, fork->child)) == NULL)
		return;
	set_name(child, parent->name);
	child->is_described = parent->is_described;
	child->is_launcher = parent->is_launcher;
	child->logged = parent->logged;
	child->seen = parent->seen;
	child->program_inode = parent->program_inode;
	child->may_lack_mappings = parent->may_lack_mappings;
	child->has_lost_exec = parent->has_lost_exec;
	child->next_check = parent->next_check;
	child->checked_loss = table->round < table->loss ? 0 :
							   parent->checked_loss;
	log_writer_has_memory(table->writer,
	    regions_copy(&child->regions, &parent->regions));
}

/* Returns NULL if the root is not known. */
static const char *
root_of_exec(const struct live_process *process, const char *path,
    const struct process_state *state)
{
	struct root_candidates roots = { .count = 0 };
	const char *root;

	if (process->is_launcher && process->seen.root != process->logged.root)
		return (process->seen.root);
	if ((process->is_launcher || process->logged.root == NULL) &&
	    (state == NULL || !state->has_root))
		return (NULL);
	roots_add(&roots, process->logged.root);
	roots_add(&roots, process->seen.root);
	root = roots_choose(&roots, path, state == NULL ? "" : state->program);
	return (root == NULL && path_is_launcher(path) ? process->logged.root :
							 root);
}

/* Each counter of a process logs its exec. */
static bool
is_repeated(struct live_process *process, const struct pmclog_record *exec)
{
	uint64_t key = checksum_of(exec->text) ^ exec->baseaddr ^
	    exec->entryaddr;

	if (key == process->exec_key && exec->pmcid != process->exec_pmcid)
		return (true);
	process->exec_key = key;
	process->exec_pmcid = exec->pmcid;
	return (false);
}

static void
take_exec(struct process_table *table, struct live_process *process,
    const struct pmclog_record *exec, const struct process_state *state)
{
	struct confinement now = process->logged;
	const char *root = root_of_exec(process, exec->text, state);

	if (root != NULL && root == process->seen.root) {
		now = process->seen;
	} else if (root == NULL && process->is_launcher) {
		now.root = NULL;
		if (state != NULL)
			now.jail = process->seen.jail;
		else if (strcmp(process->name, "chroot") != 0)
			now.jail = intern(table, UNKNOWN_JAIL_NOTE);
		process->seen = now;
	}
	table->unknown_roots += root == NULL;
	jit_watch_note(&process->jit, table->writer, exec->time, process->pid,
	    true);
	files_log_exec(table, process, exec, root);
	confine(table, process, exec->time, now, true);
	process->is_described = process->has_exec = true;
	process->has_lost_exec = false;
	if (table->round < table->loss)
		process->checked_loss =
		    0; /* a later exec may be the one that was lost */
	process->is_launcher = path_is_launcher(exec->text);
	table_clear(&process->threads);
	set_name(process, path_name(exec->text));
	if (runs_logged_program(process, state))
		log_name(table, process, exec->time, state->name);
}

struct mapping_query {
	uint64_t start;
	char path[LOG_WRITER_PATH_MAX];
};

static void
take_if_queried(void *context, const struct map_entry *mapped)
{
	struct mapping_query *query = context;

	if (mapped->start == query->start)
		snprintf(query->path, sizeof(query->path), "%s", mapped->path);
}

/*
 * What was mapped before the start is listed by its path on the host. A
 * launcher loads its libraries before it changes its root.
 */
static const char *
root_of_map_in(struct process_table *table, const struct live_process *process,
    const struct pmclog_record *map_in)
{
	struct mapping_query query = { .start = map_in->start, .path = "" };
	struct root_candidates roots = { .count = 0 };
	const char *root = process->logged.root;

	if (!table->has_started && !process->has_exec) {
		if (root == NULL || path_under(map_in->text, root) != NULL)
			return ("");
		roots_add(&roots, "");
	}
	roots_add(&roots, root);
	roots_add(&roots, process->seen.root);
	if ((root = roots_choose(&roots, map_in->text, "")) != NULL ||
	    roots.count == 0)
		return (root);
	table->inspector->list_mappings(process->pid, take_if_queried, &query);
	root = roots_choose(&roots, map_in->text, query.path);
	return (root == NULL && process->is_launcher ? process->logged.root :
						       root);
}

static void
take_map_in(struct process_table *table, struct live_process *process,
    const struct pmclog_record *map_in)
{
	const char *root = root_of_map_in(table, process, map_in);

	files_log_map_in(table, process, map_in, root);
	if (root != NULL && root == process->seen.root &&
	    root != process->logged.root)
		confine(table, process, map_in->time, process->seen, false);
}

/* Returns whether the name is new for that thread. */
static bool
name_thread(struct process_table *table, struct live_process *process,
    int32_t tid, const char *name)
{
	uint32_t row = table_add(&process->threads, &tid, sizeof(tid), 0);

	if (!log_writer_has_memory(table->writer, row != TABLE_NO_ROW) ||
	    process->threads.rows[row].count == checksum_of(name))
		return (false);
	process->threads.rows[row].count = checksum_of(name);
	return (true);
}

static void
take_plain(struct process_table *table, const struct pmclog_record *record)
{
	struct live_process *process = find(table, record->pid);

	if (record->type == PMCLOG_TYPE_SYSEXIT)
		forget(table, record->pid, record->time);
	else if (record->type == PMCLOG_TYPE_PROCFORK)
		take_fork(table, record);
	else if (record->type == PMCLOG_TYPE_MAP_OUT && process != NULL)
		files_unmap(&process->regions, record);
	else if (record->type == PMCLOG_TYPE_THR_CREATE && process != NULL)
		name_thread(table, process, record->tid, record->text);
	else if (record->type == PMCLOG_TYPE_PROC_CREATE &&
	    (process = find_or_add(table, record->pid)) != NULL)
		set_name(process, record->text);
	log_writer_copy(table->writer, record);
}

void
process_table_log(struct process_table *table,
    const struct pmclog_record *record, const struct process_state *state)
{
	bool is_exec = record->type == PMCLOG_TYPE_PROCEXEC;
	struct live_process *process;

	if (record->pid == PMCLOG_KERNEL_PID) {
		files_log_kernel(table, record);
	} else if (!is_exec && record->type != PMCLOG_TYPE_MAP_IN) {
		take_plain(table, record);
	} else if ((process = find_or_add(table, record->pid)) != NULL &&
	    !(is_exec && is_repeated(process, record))) {
		observe(table, process, record->time, state);
		if (is_exec)
			take_exec(table, process, record, state);
		else
			take_map_in(table, process, record);
	}
}

static void
forget_mappings(struct process_table *table, struct live_process *process,
    uint64_t time)
{
	if (process->regions.count > 0)
		LOG_WRITE(table->writer, MAP_OUT, time, process->pid,
		    .end = UINT64_MAX >>
			(64 - 8 * table->writer->format.word_size));
	regions_release(&process->regions);
}

/*
 * The process has run a program that the log does not show, at a time that is
 * not known. `state` is NULL if it is gone.
 */
static void
forget_program(struct process_table *table, struct live_process *process,
    uint64_t time, const struct process_state *state)
{
	process->has_lost_exec = true;
	if (state == NULL)
		return;
	process->program_inode = state->program_inode;
	process->is_launcher = path_is_launcher(state->program);
	process->next_check = MAX(table->round, table->loss) + ROUNDS_TO_SETTLE;
	log_name(table, process, time, "");
}

/*
 * If an exec was lost, the samples would get the names of the old program. One
 * that is gone cannot be asked, and is trusted only if it has logged an exec.
 */
static void
check_after_loss(struct process_table *table, struct live_process *process,
    uint64_t time, const struct process_state *state)
{
	struct process_state now;

	process->may_lack_mappings = true;
	if (runs_logged_program(process, state)) {
		/* That look may have come before the loss. */
		if (table->round >= table->loss)
			process->checked_loss = table->loss;
		return;
	}
	process->checked_loss = table->loss;
	state = table->inspector->describe(process->pid, &now) ? &now : NULL;
	observe(table, process, time, state);
	if (state == NULL ? !process->has_exec :
			    !runs_logged_program(process, state))
		forget_program(table, process, time, state);
}

/*
 * If it has run another program by now, its mappings are not those of `time`.
 */
static void
log_missing_mappings(struct process_table *table, struct live_process *process,
    uint64_t time)
{
	struct process_state now;

	process->may_lack_mappings = false;
	process->next_check = table->round + ROUNDS_BETWEEN_CHECKS;
	if (!table->inspector->describe(process->pid, &now) ||
	    !runs_logged_program(process, &now))
		return;
	if (process->has_lost_exec) {
		process->has_lost_exec = false;
		observe(table, process, time, &now);
		log_name(table, process, time, now.name);
		confine(table, process, time, process->seen, false);
	}
	files_log_missing(table, process, time);
}

static bool
has_unmapped_address(const struct process_table *table,
    const struct live_process *process, const struct pmclog_record *sample)
{
	for (uint32_t i = 0; i < sample->depth; i++)
		if (regions_find(&process->regions, sample->pcs[i]) == NULL &&
		    regions_find(&table->kernel, sample->pcs[i]) == NULL)
			return (true);
	return (false);
}

/*
 * hwpmc logs no anonymous memory, so code in no file is taken for a JIT
 * compiler's.
 */
static void
watch_perf_map(struct live_process *process, const struct pmclog_record *sample)
{
	char *path;

	if ((sample->flags & PMCLOG_SAMPLE_USER) == 0 || sample->depth == 0 ||
	    process->jit.map.path != NULL || process->jit.birth == 0 ||
	    process->logged.root == NULL ||
	    regions_find(&process->regions, sample->pcs[0]) != NULL)
		return;
	jit_watch_memory(&process->jit, process->pid, "");
	if (process->jit.map.path != NULL &&
	    asprintf(&path, "%s%s", process->logged.root,
		process->jit.map.path) >= 0) {
		free(process->jit.map.path);
		process->jit.map.path = path;
	}
}

/*
 * A process may enter a jail, and a thread take a name, with no record of that.
 */
static void
log_changes(struct process_table *table, struct live_process *process,
    const struct pmclog_record *sample, const struct process_state *state)
{
	if (!runs_logged_program(process, state) || process->is_launcher ||
	    process->has_lost_exec)
		return;
	confine(table, process, sample->time,
	    (struct confinement){ .root = process->logged.root,
		.jail = process->seen.jail },
	    false);
	if (state->thread_name[0] != '\0' &&
	    name_thread(table, process, sample->tid, state->thread_name))
		LOG_WRITE(table->writer, THR_CREATE, sample->time, sample->pid,
		    sample->tid, .text = state->thread_name);
}

const struct live_process *
process_table_log_sample(struct process_table *table,
    const struct pmclog_record *sample, const struct process_state *state)
{
	struct live_process *process = state != NULL ?
	    find_or_add(table, sample->pid) :
	    find(table, sample->pid);

	if (table->kernel_checked_loss != table->loss)
		files_log_missing(table, NULL, sample->time);
	table->kernel_checked_loss = table->loss;
	if ((sample->flags & PMCLOG_SAMPLE_USER) == 0)
		cache_add_chain(table->cache, &table->kernel, sample->pcs,
		    sample->depth);
	if (process == NULL)
		return (NULL);
	observe(table, process, sample->time, state);
	if (process->checked_loss != table->loss)
		check_after_loss(table, process, sample->time, state);
	if (process->has_lost_exec)
		forget_mappings(table, process, sample->time);
	if (process->may_lack_mappings && table->round >= process->next_check &&
	    has_unmapped_address(table, process, sample))
		log_missing_mappings(table, process, sample->time);
	log_changes(table, process, sample, state);
	watch_perf_map(process, sample);
	cache_add_chain(table->cache, &process->regions, sample->pcs,
	    sample->depth);
	return (process);
}

void
process_table_find_exits(struct process_table *table, uint32_t round)
{
	for (struct live_process *process = table->all; process != NULL;
	     process = process->hh.next) {
		if (process->exit_round != 0 ||
		    table->inspector->is_alive(process->pid))
			continue;
		process->exit_round = round;
		table->has_exits = true;
	}
}

void
process_table_end_round(struct process_table *table, uint32_t round,
    uint64_t time)
{
	struct live_process *process, *next, *all = table->all;

	table->round = round;
	if (!table->has_exits)
		return;
	table->has_exits = false;
	HASH_CLEAR(hh, table->all);
	for (process = all; process != NULL; process = next) {
		next = process->hh.next;
		if (process->exit_round != 0 && process->exit_round <= round) {
			jit_watch_note(&process->jit, table->writer, time,
			    process->pid, true);
			LOG_WRITE(table->writer, SYSEXIT, time, process->pid);
			free_process(process);
			continue;
		}
		table->has_exits |= process->exit_round != 0;
		HASH_ADD(hh, table->all, pid, sizeof(process->pid), process);
		if (!log_writer_has_memory(table->writer, HASH_ADDED(process)))
			free_process(process);
	}
}

void
process_table_note_jit_files(struct process_table *table, uint64_t time,
    bool is_last)
{
	for (struct live_process *process = table->all; process != NULL;
	     process = process->hh.next)
		jit_watch_note(&process->jit, table->writer, time, process->pid,
		    is_last);
}

void
process_table_release(struct process_table *table)
{
	HASH_RELEASE(table->all, free_process);
	HASH_RELEASE(table->strings, free);
	regions_release(&table->kernel);
	table_release(&table->kernel_starts);
	binaries_release(&table->binaries);
}
