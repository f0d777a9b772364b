/* Holds copies of records, with what tells whether they are needed. */
#include <string.h>

#include "libimage/timeline/jails.h"
#include "libpmclog/support/array.h"
#include "libpmclog/wire/note.h"

#include "gc.h"

/* FNV-1a. No text's is 0. */
static uint64_t
hash_of_text(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (; *text != '\0'; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
	return (hash | 1);
}

#define ENTRY(name, id, ...) \
	((struct entry){ .role = ROLE_##name, .pid = (id), .key = __VA_ARGS__ })

static struct entry
entry_of_note(const struct pmclog_record *record)
{
	struct note note = note_of(record);

	switch (note.kind) {
	case NOTE_NONE:
	case NOTE_OVERWRITTEN:
		return (ENTRY(NONE, 0, 0));
	case NOTE_BUILD_ID:
	case NOTE_FILE:
		return (ENTRY(BUILD_ID, 0, hash_of_text(note.text)));
	case NOTE_MAPPING:
		return (ENTRY(MAP_IN, note.pid, note.start,
		    hash_of_text(note.text)));
	case NOTE_RTLD:
		return (ENTRY(MAP_IN, note.pid, note.bias,
		    hash_of_text(note.text)));
	case NOTE_JIT_FILE:
	case NOTE_JIT_OWNER:
		return (ENTRY(PROCESS_NOTE, note.pid, hash_of_text(note.text)));
	case NOTE_ROOT:
	case NOTE_JAIL:
		return (ENTRY(PROCESS_NOTE, note.pid,
		    (uint64_t)note.kind << 1));
	default:
		return (ENTRY(NOTE, 0, hash_of_text(record->text)));
	}
}

struct entry
entry_of(const struct pmclog_record *record)
{
	int32_t pid = record->pid;

	switch (record->type) {
	case PMCLOG_TYPE_PROCFORK:
		return (ENTRY(FORK, record->child, (uint32_t)pid));
	case PMCLOG_TYPE_PROCEXEC:
		return (ENTRY(EXEC, pid, 0, hash_of_text(record->text)));
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		return (ENTRY(EXIT, pid, 0));
	case PMCLOG_TYPE_PROC_CREATE:
		return (ENTRY(NAME, pid, 0));
	case PMCLOG_TYPE_MAP_IN:
		return (ENTRY(MAP_IN, pid, record->start,
		    hash_of_text(record->text)));
	case PMCLOG_TYPE_MAP_OUT:
		return (ENTRY(MAP_OUT, pid, record->start, record->end));
	case PMCLOG_TYPE_PMCATTACH:
		return (ENTRY(ATTACH, pid, record->pmcid));
	case PMCLOG_TYPE_THR_CREATE:
		return (ENTRY(THREAD, pid, (uint32_t)record->tid));
	case PMCLOG_TYPE_THR_EXIT:
		return (ENTRY(THREAD_EXIT, 0, (uint32_t)record->tid));
	case PMCLOG_TYPE_PMCALLOCATE:
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		return (ENTRY(COUNTER, 0, record->pmcid));
	default:
		return (entry_of_note(record));
	}
}

bool
history_add(struct history *history, struct entry entry,
    const struct pmclog_record *record)
{
	if (history->count == history->room) {
		size_t room = history->room + history->room / 2 + 16;
		struct entry *all = reallocarray(history->all, room,
		    sizeof(*all));

		if (all == NULL)
			return (false);
		history->all = all;
		history->room = room;
	}
	if (record != NULL) {
		if ((entry.bytes = malloc(record->length)) == NULL)
			return (false);
		memcpy(entry.bytes, record->bytes,
		    entry.length = record->length);
		entry.shows_jail = record_shows_jail(record);
		history->arrivals++;
	}
	entry.moment.offset = history->arrivals;
	history->all[history->count++] = entry;
	return (true);
}

/* A sample may need the records of its own stamp. */
static int
by_moment(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = pmclog_moment_compare(a->moment, b->moment, false);

	return (order != 0 ? order :
			     COMPARE(a->bytes == NULL, b->bytes == NULL));
}

/*
 * The record keeps its header, and so its stamp. Its last field is the child.
 */
static void
change_child(struct entry *fork, struct pmclog_format format)
{
	uint8_t bytes[32];
	size_t length = pmclog_encode(format,
	    &(struct pmclog_record){ .type = PMCLOG_TYPE_PROCFORK,
		.child = fork->pid },
	    bytes, sizeof(bytes));
	size_t at = length - sizeof(fork->pid);

	if (length > 0 && length <= fork->length)
		memcpy((uint8_t *)fork->bytes + at, bytes + at, length - at);
	fork->is_changed = false;
}

bool
history_forget(struct history *history, struct pmclog_format format,
    uint64_t horizon, uint64_t spared)
{
	struct entry *all = history->all;
	size_t count = 0;

	for (size_t i = 0; i < history->count; i++)
		all[i].is_old = all[i].moment.time < horizon &&
		    history->arrivals - all[i].moment.offset >= spared;
	if (history->count > 0)
		qsort(all, history->count, sizeof(*all), by_moment);
	if (!needs_mark(all, history->count, spared == 0))
		return (false);
	for (size_t i = 0; i < history->count; i++) {
		if (all[i].is_changed)
			change_child(&all[i], format);
		if (all[i].is_kept && all[i].bytes != NULL)
			all[count++] = all[i];
		else
			free(all[i].bytes);
	}
	history->survivors = history->count = count;
	return (true);
}

void
history_release(struct history *history)
{
	for (size_t i = 0; i < history->count; i++)
		free(history->all[i].bytes);
	free(history->all);
}
