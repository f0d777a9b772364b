/* SPDX-License-Identifier: BSD-2-Clause */
/* Classifies records, and holds copies of them. */
#include <stdlib.h>
#include <string.h>

#include "libimage/timeline/jails.h"
#include "libpmclog/wire/note.h"

#include "history.h"

/* FNV-1a. The result is odd, unlike the other keys of a role. */
static uint64_t
hash_of_text(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (; *text != '\0'; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
	return (hash | 1);
}

#define ENTRY(name, id, ...)                          \
	((struct history_entry){ .role = ROLE_##name, \
	    .pid = (id),                              \
	    .key = __VA_ARGS__ })

static struct history_entry
entry_of_note(const struct pmclog_record *record)
{
	struct pmclog_note note = note_of(record);

	switch (note.kind) {
	case PMCLOG_NOTE_NONE:
	case PMCLOG_NOTE_OVERWRITTEN:
		return (ENTRY(NONE, 0, 0));
	case PMCLOG_NOTE_BUILD_ID:
	case PMCLOG_NOTE_FILE:
		return (ENTRY(BUILD_ID, 0, hash_of_text(note.text)));
	case PMCLOG_NOTE_MAPPING:
		return (ENTRY(MAP_IN, note.pid, note.start,
		    hash_of_text(note.text)));
	case PMCLOG_NOTE_RTLD:
		return (ENTRY(MAP_IN, note.pid, note.bias,
		    hash_of_text(note.text)));
	case PMCLOG_NOTE_JIT_FILE:
	case PMCLOG_NOTE_JIT_OWNER:
		return (ENTRY(PROCESS_NOTE, note.pid, hash_of_text(note.text)));
	case PMCLOG_NOTE_ROOT:
	case PMCLOG_NOTE_JAIL:
		return (ENTRY(PROCESS_NOTE, note.pid,
		    (uint64_t)note.kind << 1));
	default:
		return (ENTRY(NOTE, 0, hash_of_text(record->text)));
	}
}

struct history_entry
history_entry_of(const struct pmclog_record *record)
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
history_add(struct history *history, struct history_entry entry,
    const struct pmclog_record *record)
{
	if (history->count == history->capacity) {
		size_t capacity = history->capacity + history->capacity / 2 +
		    16;
		struct history_entry *entries = reallocarray(history->entries,
		    capacity, sizeof(*entries));

		if (entries == NULL)
			return (false);
		history->entries = entries;
		history->capacity = capacity;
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
	history->entries[history->count++] = entry;
	return (true);
}

void
history_release(struct history *history)
{
	for (size_t i = 0; i < history->count; i++)
		free(history->entries[i].bytes);
	free(history->entries);
}
