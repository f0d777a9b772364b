/* SPDX-License-Identifier: BSD-2-Clause */
/* Cuts each pid's history into lives, and gives each life its notes. */
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "libpmclog/wire/note.h"

#include "jitlives.h"

static const struct {
	const char *prefix, *suffix;
} kinds[JIT_KINDS] = {
	[JIT_DUMP] = { .prefix = "jit-", .suffix = ".dump" },
	[JIT_MAP] = { .prefix = "perf-", .suffix = ".map" },
};

void
jit_file_name(char name[JIT_NAME_SIZE], enum jit_kind kind, int32_t pid)
{
	snprintf(name, JIT_NAME_SIZE, "%s%" PRId32 "%s", kinds[kind].prefix,
	    pid, kinds[kind].suffix);
}

static bool
add_life(struct jit_pid *pid)
{
	struct jit_life life = { .end = UINT64_MAX };

	return (ARRAY_ADD(pid->lives, pid->life_count, &life));
}

static struct jit_life *
last_life(const struct jit_pid *pid)
{
	return (&pid->lives[pid->life_count - 1]);
}

static void
free_pid(struct jit_pid *pid)
{
	for (size_t i = 0; i < pid->life_count; i++)
		for (size_t kind = 0; kind < JIT_KINDS; kind++)
			free(pid->lives[i].notes[kind].path);
	free(pid->lives);
	free(pid);
}

struct jit_pid *
jit_pid_in(struct jit_pid **table, int32_t number)
{
	struct jit_pid *pid;

	HASH_FIND(hh, *table, &number, sizeof(number), pid);
	if (pid != NULL || (pid = calloc(1, sizeof(*pid))) == NULL)
		return (pid);
	pid->pid = number;
	if (add_life(pid)) {
		HASH_ADD(hh, *table, pid, sizeof(number), pid);
		if (HASH_ADDED(pid))
			return (pid);
	}
	free_pid(pid);
	return (NULL);
}

/*
 * Notes that precede every other record of a pid are about its first process.
 */
static bool
start_life(struct jit_pid *pid, const struct pmclog_record *record)
{
	struct jit_life *life, *before;

	if (pid == NULL || !add_life(pid))
		return (false);
	life = last_life(pid);
	before = life - 1;
	if (!pid->is_known) {
		*life = *before;
		*before = (struct jit_life){ .end = UINT64_MAX };
	}
	life->start = pmclog_moment_of(record);
	life->has_start = pid->is_known = true;
	before->end = MIN(before->end, record->time);
	return (true);
}

/* Whatever acts after an exit is a new process, whose fork was not logged. */
static bool
see_alive(struct jit_pid *pid, const struct pmclog_record *record)
{
	if (pid == NULL)
		return (false);
	pid->is_known = true;
	return (last_life(pid)->end == UINT64_MAX || start_life(pid, record));
}

static bool
end_life(struct jit_pid *pid, const struct pmclog_record *record)
{
	if (pid == NULL)
		return (false);
	pid->is_known = true;
	last_life(pid)->end = record->time;
	return (true);
}

static bool
is_of_kind(const char *name, size_t kind)
{
	size_t length = strlen(kinds[kind].prefix);

	return (strncmp(name, kinds[kind].prefix, length) == 0 &&
	    strcmp(name + length + strspn(name + length, "0123456789"),
		kinds[kind].suffix) == 0);
}

/* Only such names count, so that a log cannot have any file read as text. */
static bool
take_file_note(struct jit_pid *pid, const struct pmclog_note *note)
{
	struct jit_note *kept;
	size_t kind = 0;

	while (kind < JIT_KINDS && !is_of_kind(path_name(note->text), kind))
		kind++;
	if (kind == JIT_KINDS || note->text[0] != '/')
		return (true);
	pid->has_notes[kind] = true;
	kept = &last_life(pid)->notes[kind];
	free(kept->path);
	*kept = (struct jit_note){ .path = strdup(note->text),
		.size = note->count,
		.crc = note->crc };
	return (kept->path != NULL);
}

static bool
take_note(struct jit_pid **table, const struct pmclog_record *record)
{
	struct pmclog_note note = note_of(record);
	struct jit_pid *pid;

	if (note.kind != PMCLOG_NOTE_JIT_FILE &&
	    note.kind != PMCLOG_NOTE_JIT_OWNER)
		return (true);
	if ((pid = jit_pid_in(table, note.pid)) == NULL)
		return (false);
	if (note.kind == PMCLOG_NOTE_JIT_FILE)
		return (take_file_note(pid, &note));
	last_life(pid)->has_noted_owner = true;
	last_life(pid)->noted_owner = (uid_t)note.count;
	return (true);
}

bool
jit_lives_learn(struct jit_pid **table, const struct pmclog_record *record)
{
	switch (record->type) {
	case PMCLOG_TYPE_PROCFORK:
		return (start_life(jit_pid_in(table, record->child), record));
	case PMCLOG_TYPE_PROCEXEC:
		return (start_life(jit_pid_in(table, record->pid), record));
	case PMCLOG_TYPE_PROC_CREATE:
	case PMCLOG_TYPE_MAP_IN:
		return (see_alive(jit_pid_in(table, record->pid), record));
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		return (end_life(jit_pid_in(table, record->pid), record));
	case PMCLOG_TYPE_USERDATA:
		return (take_note(table, record));
	default:
		return (true);
	}
}

struct jit_life *
jit_life_at(const struct jit_pid *pid, struct pmclog_moment moment,
    bool in_file_order)
{
	size_t next;

	BISECT(next, 1, pid->life_count,
	    pmclog_moment_compare(pid->lives[next].start, moment,
		in_file_order) <= 0);
	return (&pid->lives[next - 1]);
}

void
jit_lives_release(struct jit_pid **table)
{
	HASH_RELEASE(*table, free_pid);
}
