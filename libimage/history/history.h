/*
 * The records of one log that tell of counters, processes, threads and
 * mappings, and its notes. Those from a horizon on are all kept. An older one
 * is kept while a later record or a living process needs it.
 */
#ifndef LIBIMAGE_HISTORY_HISTORY_H
#define LIBIMAGE_HISTORY_HISTORY_H

#include "pmclog.h"

enum role {
	/* Of a process. The key tells such records apart. */
	ROLE_FORK, /* the pid is the child's, and the key its parent's */
	ROLE_EXEC,
	ROLE_EXIT,
	ROLE_NAME,
	ROLE_MAP_IN,	   /* key: its start */
	ROLE_MAP_OUT,	   /* the same */
	ROLE_ATTACH,	   /* key: the pmcid */
	ROLE_PROCESS_NOTE, /* key: a JIT file's hash, or else twice the kind */
	ROLE_SAMPLE,	   /* it stands for a thread's first; key: the tid */

	/* Of a thread, as is that one. */
	ROLE_THREAD,
	ROLE_THREAD_EXIT, /* it has no pid */

	/* Of the log. */
	ROLE_COUNTER,  /* key: the pmcid */
	ROLE_BUILD_ID, /* key: the path's hash */
	ROLE_NOTE,     /* of another kind; key: the text's hash */

	ROLE_NONE /* it needs no other record, and no other needs it */
};

struct entry {
	struct pmclog_moment moment;
	uint64_t key;
	uint64_t end_or_path; /* of a map-out; else the hash of a path, or 0 */
	void *bytes;
	int32_t pid;
	uint16_t length;
	uint8_t role;
	bool shows_jail : 1;
	bool is_old : 1;      /* it may be forgotten */
	bool is_kept : 1;     /* all the same */
	bool is_changed : 1;  /* a fork, whose bytes have another child */
	bool is_replaced : 1; /* a fork, whose child such a one has taken */
};

/* All zero is an empty one. */
struct history {
	struct entry *all;
	size_t count, room;
	size_t survivors; /* of the last forgetting */
	uint64_t arrivals;
};

/* What a record is to a history. It has neither its bytes nor a moment. */
struct entry entry_of(const struct pmclog_record *);

/* Copies the record, if any. This and the next fail for want of memory. */
bool history_add(struct history *, struct entry, const struct pmclog_record *);

/*
 * Sorts the history, and forgets what it can from before the horizon, but for
 * so many of the latest arrivals: none if no more are to come. Entries of
 * samples are taken out again.
 */
bool history_forget(struct history *, struct pmclog_format, uint64_t horizon,
    uint64_t spared);

void history_release(struct history *);

#endif
