/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Copies of the records of one endless log that describe counters, processes,
 * threads and mappings, and of its notes. A garbage collector keeps the history
 * small: it drops the old records that no later record or live process needs.
 */
#pragma once

#include "pmclog.h"

/* What a record does, and so what its entry's key is. The order matters. */
enum history_role {
	/* About a process. */
	ROLE_FORK, /* key: the parent's pid; the entry's pid is the child's */
	ROLE_EXEC,
	ROLE_EXIT,
	ROLE_NAME,
	ROLE_MAP_IN,	   /* key: the start */
	ROLE_MAP_OUT,	   /* key: the start */
	ROLE_ATTACH,	   /* key: the pmcid */
	ROLE_PROCESS_NOTE, /* key: a JIT file's hash, or else twice the kind */

	/* About a thread. key: the tid */
	ROLE_SAMPLE, /* marks its first sample, which needs its process too */
	ROLE_THREAD,
	ROLE_THREAD_EXIT, /* has no pid */

	/* About the log. */
	ROLE_COUNTER,  /* key: the pmcid */
	ROLE_BUILD_ID, /* key: the path's hash */
	ROLE_NOTE,     /* any other note; key: the text's hash */

	ROLE_NONE /* needs no other record, and no other needs it */
};

struct history_entry {
	struct pmclog_moment moment; /* its offset is the arrival number */
	uint64_t key;
	uint64_t end_or_path; /* a map-out's end; else a path's hash, or 0 */
	void *bytes;	      /* NULL for ROLE_SAMPLE */
	int32_t pid;
	uint16_t length;
	uint8_t role;
	bool shows_jail;
};

/* All zero is an empty history. */
struct history {
	struct history_entry *entries;
	size_t count, capacity;
	size_t survivors;  /* the count after the last collection */
	uint64_t arrivals; /* records added so far */
};

/* Classifies `record`. The caller sets the entry's time. */
struct history_entry history_entry_of(const struct pmclog_record *record);

/*
 * Appends `entry` with a copy of the bytes of `record`, which is NULL for
 * ROLE_SAMPLE. Returns false if out of memory.
 */
bool history_add(struct history *history, struct history_entry entry,
    const struct pmclog_record *record);

struct gc_options {
	struct pmclog_format format;
	uint64_t horizon; /* only earlier records are old */
	uint64_t recent;  /* this many latest arrivals are not; 0 at the end */
	/*
	 * Samples from before the horizon may still come. So keep superseded
	 * records too, or such a sample could get a wrong name.
	 */
	bool keeps_superseded;
};

/*
 * Sorts the entries by time. Drops the old ones that are not needed, and those
 * of ROLE_SAMPLE. Returns false if out of memory.
 */
bool history_collect(struct history *history, struct gc_options options);

void history_release(struct history *history);
