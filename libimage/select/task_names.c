/* SPDX-License-Identifier: BSD-2-Clause */
/* Follows names through forks and execs, as the kernel does. */
#include <stdio.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "libpmclog/wire/note.h"

#include "task_names.h"

/* The row of HOST_JAIL. */
#define NO_JAIL 1

enum named {
	NAMED_PROCESS,
	NAMED_THREAD,
	NAMED_JAIL /* that of a process */
};

struct id {
	uint32_t part;
	int32_t number;
	uint32_t named;
};

/* A name, from one record on. Orders count the history's records from 1. */
struct naming {
	struct pmclog_moment since;
	uint32_t name;
	bool is_of_file; /* the name is that of some hard link to the program */
	uint32_t alias; /* then the true one, if a child or a thread shows it */
	uint32_t program;
	bool is_forked; /* from pid */
	int32_t pid;
	uint32_t order;
	uint32_t exec_order; /* of the process's last exec, or 0 */
};

struct past {
	struct naming *all;
	size_t count;
	bool is_older; /* than the log: its first name holds from the start */
};

static const struct naming nameless = { .name = NO_NAME };

static const struct past *
past_of(const struct task_names *names, struct id id)
{
	uint32_t row = table_find(&names->ids, &id, sizeof(id));

	return (row == TABLE_NO_ROW ? NULL : &names->pasts[row]);
}

static size_t
namings_until(const struct task_names *names, const struct past *past,
    const struct pmclog_record *record)
{
	bool in_file_order =
	    pmclog_file_part(names->log, record->part)->in_file_order;
	size_t at;

	BISECT(at, 0, past == NULL ? 0 : past->count,
	    pmclog_moment_compare(past->all[at].since, pmclog_moment_of(record),
		in_file_order) <= 0);
	return (at);
}

static const struct naming *
naming_at(const struct task_names *names, struct id id,
    const struct pmclog_record *record)
{
	const struct past *past = past_of(names, id);
	size_t at = namings_until(names, past, record);

	if (at > 0)
		return (&past->all[at - 1]);
	return (past != NULL && past->is_older ? past->all : &nameless);
}

static const struct naming *
process_at(const struct task_names *names, const struct pmclog_record *record)
{
	return (naming_at(names,
	    (struct id){ .part = record->part, .number = record->pid },
	    record));
}

uint32_t
name_of_process(const struct task_names *names,
    const struct pmclog_record *record)
{
	return (process_at(names, record)->name);
}

struct process_names
names_of_process(const struct task_names *names,
    const struct pmclog_record *record)
{
	const struct naming *naming = process_at(names, record);

	return ((struct process_names){ .name = naming->name,
	    .alias = naming->alias,
	    .program = naming->program,
	    .is_of_file = naming->is_of_file });
}

/* An exec renames the thread that does it, and logs nothing of that. */
uint32_t
name_of_thread(const struct task_names *names,
    const struct pmclog_record *record)
{
	const struct naming *process = process_at(names, record);
	const struct naming *thread = naming_at(names,
	    (struct id){ .part = record->part,
		.number = record->tid,
		.named = NAMED_THREAD },
	    record);

	if (record->tid == 0)
		return (NO_NAME);
	if (thread->pid != record->pid)
		thread = &nameless;
	return (process->exec_order > thread->order ? process->name :
						      thread->name);
}

static struct id
jail_id(const struct pmclog_record *record, int32_t pid)
{
	return ((struct id){ .part = record->part,
	    .number = pid,
	    .named = NAMED_JAIL });
}

uint32_t
jail_of_process(const struct task_names *names,
    const struct pmclog_record *record)
{
	const struct naming *naming;

	if (!pmclog_file_part(names->log, record->part)->is_annotated)
		return (NO_NAME);
	naming = naming_at(names, jail_id(record, record->pid), record);
	return (naming == &nameless ? NO_JAIL : naming->name);
}

struct interval
task_names_interval(const struct task_names *names,
    const struct pmclog_record *record)
{
	struct interval interval = interval_of_part(pmclog_file_part(names->log,
	    record->part));

	for (uint32_t named = NAMED_PROCESS; named <= NAMED_JAIL; named++) {
		const struct past *past = past_of(names,
		    (struct id){ .part = record->part,
			.number = named == NAMED_THREAD ? record->tid :
							  record->pid,
			.named = named });
		size_t at = namings_until(names, past, record);

		if (past != NULL)
			interval_narrow(&interval,
			    at > 0 ? &past->all[at - 1].since : NULL,
			    at < past->count ? &past->all[at].since : NULL);
	}
	return (interval);
}

bool
task_names_have_jails(const struct task_names *names)
{
	return (names->jails.row_count > NO_JAIL + 1);
}

uint32_t
task_names_find(const struct task_names *names, const char *text)
{
	char key[NAME_LENGTH_MAX + 1] = "";

	memcpy(key, text, strnlen(text, NAME_LENGTH_MAX));
	return (table_find(&names->texts, key, sizeof(key)));
}

static uint32_t
number_of(struct task_names *names, const char *text)
{
	char key[NAME_LENGTH_MAX + 1] = "";

	memcpy(key, text, strnlen(text, NAME_LENGTH_MAX));
	return (table_add(&names->texts, key, sizeof(key), 0));
}

static const char *
program_name(const char *path)
{
	return (strcmp(path, "unknown") == 0 ? "" : path_name(path));
}

static bool
add(struct task_names *names, struct id id, struct naming naming, bool is_older)
{
	uint32_t count = names->ids.row_count, row;
	struct past *pasts;

	if (naming.name == TABLE_NO_ROW || naming.program == TABLE_NO_ROW)
		return (false);
	if ((row = table_find(&names->ids, &id, sizeof(id))) == TABLE_NO_ROW) {
		if ((pasts = array_room(names->pasts, count, sizeof(*pasts))) ==
		    NULL)
			return (false);
		names->pasts = pasts;
		pasts[count] = (struct past){ .is_older = is_older };
		if ((row = table_add(&names->ids, &id, sizeof(id), 0)) ==
		    TABLE_NO_ROW)
			return (false);
	}
	return (ARRAY_ADD(names->pasts[row].all, names->pasts[row].count,
	    &naming));
}

/*
 * ABI 3 has no records of names. Of a process older than the log it has the
 * files, by address, and only the first can be the program.
 */
static bool
is_first_file(const struct task_names *names,
    const struct pmclog_record *record)
{
	return (record->pid != PMCLOG_KERNEL_PID &&
	    (record->type == PMCLOG_TYPE_PMCATTACH ||
		record->format.abi == 3) &&
	    past_of(names,
		(struct id){ .part = record->part, .number = record->pid }) ==
		NULL);
}

/* The latest naming of a process so far, or NULL. */
static struct naming *
latest_of(const struct task_names *names, uint32_t part, int32_t pid)
{
	const struct past *past = past_of(names,
	    (struct id){ .part = part, .number = pid });

	return (past == NULL ? NULL : &past->all[past->count - 1]);
}

/* A new child or thread starts with the name that its process truly has. */
static void
reveal_name(struct naming *process, uint32_t name)
{
	if (process != NULL && process->is_of_file && process->alias == NO_NAME)
		process->alias = name;
}

static uint32_t
number_of_program(struct task_names *names, const char *path)
{
	return (program_name(path)[0] == '\0' ?
		NO_NAME :
		strtab_add(&names->programs, path));
}

/* A process older than the log runs the mapped file that has its name. */
static bool
reveal_program(struct task_names *names, struct naming *process,
    const char *path)
{
	uint32_t program;

	if (process == NULL || process->program != NO_NAME ||
	    process->name != task_names_find(names, path_name(path)))
		return (true);
	if ((program = number_of_program(names, path)) == TABLE_NO_ROW)
		return (false);
	process->program = program;
	return (true);
}

static bool
replay(struct task_names *names, const struct pmclog_record *record)
{
	struct naming naming = { .since = pmclog_moment_of(record),
		.pid = record->pid,
		.order = ++names->records };
	struct naming *latest = latest_of(names, record->part, record->pid);
	struct id id = { .part = record->part, .number = record->pid };

	switch (record->type) {
	case PMCLOG_TYPE_PROCFORK:
		naming.name = name_of_process(names, record);
		naming.is_of_file = latest != NULL && latest->is_of_file;
		naming.alias = latest != NULL ? latest->alias : NO_NAME;
		naming.program = latest != NULL ? latest->program : NO_NAME;
		naming.is_forked = true;
		id.number = record->child;
		return (add(names, id, naming, false));
	case PMCLOG_TYPE_PROCEXEC:
		naming.name = number_of(names, program_name(record->text));
		naming.program = number_of_program(names, record->text);
		naming.is_of_file = true;
		naming.exec_order = naming.order;
		return (add(names, id, naming, false));
	case PMCLOG_TYPE_PROC_CREATE:
		naming.name = number_of(names, record->text);
		naming.exec_order = process_at(names, record)->exec_order;
		naming.program = latest != NULL ? latest->program : NO_NAME;
		if (latest != NULL && latest->is_forked)
			reveal_name(latest_of(names, record->part, latest->pid),
			    naming.name);
		return (add(names, id, naming, true));
	case PMCLOG_TYPE_THR_CREATE:
		naming.name = number_of(names, record->text);
		id = (struct id){ .part = record->part,
			.number = record->tid,
			.named = NAMED_THREAD };
		if (table_find(&names->ids, &id, sizeof(id)) == TABLE_NO_ROW)
			reveal_name(latest, naming.name);
		return (add(names, id, naming, true));
	case PMCLOG_TYPE_PMCATTACH:
	case PMCLOG_TYPE_MAP_IN:
		if (!is_first_file(names, record))
			return (reveal_program(names, latest, record->text));
		naming.is_of_file = true;
		if (strstr(program_name(record->text), ".so") == NULL) {
			naming.name = number_of(names,
			    program_name(record->text));
			naming.program = number_of_program(names, record->text);
		}
		return (add(names, id, naming, true));
	default:
		return (true);
	}
}

static uint32_t
number_of_jail(struct task_names *names, const char *text)
{
	char key[JAIL_LENGTH_MAX + 1] = "";

	if (strcmp(text, NOTE_NO_JAIL) == 0)
		text = HOST_JAIL;
	memcpy(key, text, strnlen(text, JAIL_LENGTH_MAX));
	return (table_add(&names->jails, key, sizeof(key), 0));
}

/* A child is in its parent's jail, whichever process had its pid before. */
static bool
replay_jail(struct task_names *names, const struct pmclog_record *record)
{
	struct naming naming = { .since = pmclog_moment_of(record) };
	struct id child = jail_id(record, record->child);
	struct pmclog_note note = note_of(record);

	if (note.kind == PMCLOG_NOTE_JAIL) {
		naming.name = number_of_jail(names, note.text);
		return (add(names, jail_id(record, note.pid), naming, false));
	}
	if (record->type != PMCLOG_TYPE_PROCFORK)
		return (true);
	naming.name = jail_of_process(names, record);
	return ((naming.name == NO_JAIL && past_of(names, child) == NULL) ||
	    add(names, child, naming, false));
}

bool
task_names_build(struct task_names *names, const struct pmclog_file *log)
{
	struct pmclog_reader *reader = pmclog_reader_new(log);
	bool ok = reader != NULL && number_of(names, "") == NO_NAME &&
	    strtab_add(&names->programs, "") == NO_NAME &&
	    number_of_jail(names, "") == NO_NAME &&
	    number_of_jail(names, NOTE_NO_JAIL) == NO_JAIL;
	const struct pmclog_record *record;

	names->log = log;
	if (ok)
		pmclog_reader_history(reader);
	while (ok && (record = pmclog_reader_next(reader)) != NULL)
		ok = replay(names, record) &&
		    (!pmclog_file_part(log, record->part)->is_annotated ||
			replay_jail(names, record));
	pmclog_reader_free(reader);
	return (ok);
}

void
task_names_release(struct task_names *names)
{
	for (uint32_t i = 0; i < names->ids.row_count; i++)
		free(names->pasts[i].all);
	free(names->pasts);
	table_release(&names->ids);
	table_release(&names->texts);
	table_release(&names->jails);
	table_release(&names->programs);
}
