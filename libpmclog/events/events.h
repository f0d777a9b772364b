/* SPDX-License-Identifier: BSD-2-Clause */
/* The events of a file: which counters count the same, and under what name. */
#pragma once

#include "libpmclog/wire/note.h"

struct event;

/* All zero is an empty table. */
struct events {
	struct event *by_identity;
	struct event *by_name;
	struct event **all;
	size_t count;
};

/* These add the event if it is new. They fail only if out of memory. */
struct pmclog_event *events_allocated(struct events *table,
    const struct pmclog_part *part, const struct pmclog_record *allocation);
struct pmclog_event *events_unallocated(struct events *table, uint32_t pmcid);

/* NULL past the last one. */
struct pmclog_event *events_at(const struct events *table, size_t index);

/*
 * Whether the event's name is from the log or the user, not from this machine.
 */
bool events_is_told(const struct events *table, size_t index);

/*
 * A name takes effect after the second function, which fails if out of memory.
 */
void events_give_name(struct events *table, size_t index, const char *name);
bool events_show_names(struct events *table);

/* Gives each event the name that it has in `from`, unless that is assumed. */
void events_copy_names(struct events *table, const struct events *from);

/* Gives a noted unit or frequency to the event that the note names, if any. */
void events_add_note(struct events *table, const struct pmclog_note *note);

/* Returns how many events have `number`, or -1 if out of memory. */
int events_rename(struct events *table, uint32_t number, const char *name);

void events_release(struct events *table);
