/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Follows the processes of a hwpmc log, and logs their records with what is
 * known of their names, roots and jails. The log writer keeps any error.
 */
#pragma once

#include "libpmclog/support/table.h"
#include "tools/record/tasks.h"

/* What the annotator asks the running system. Tests answer in its place. */

/* A process as it is now, which is a little later than any record of it. */
struct process_state {
	bool has_root;			   /* the recorder may see it */
	char root[LOG_WRITER_PATH_MAX];	   /* empty for / */
	char jail[256];			   /* or NOTE_NO_JAIL */
	char program[LOG_WRITER_PATH_MAX]; /* its path on the host, or empty */
	uint64_t program_inode;		   /* or 0 */
	task_name name;
	task_name thread_name; /* of the thread that was sampled, or empty */
	uint64_t birth;	       /* on the monotonic clock */
};

struct inspector {
	/* Returns false if the process is gone. It gives no thread's name. */
	bool (*describe)(int32_t pid, struct process_state *state);

	/*
	 * Calls `take` for each executable mapping of a file, or with the
	 * kernel's pid for each of its files. It may be slow.
	 */
	void (*list_mappings)(int32_t pid,
	    void (*take)(void *context, const struct map_entry *mapped),
	    void *context);

	bool (*is_alive)(int32_t pid);
};

/* Where a process lives. The strings are the table's. */
struct confinement {
	const char *root; /* empty for /; NULL if it is not known */
	const char *jail; /* as its note has it */
};

struct live_process {
	int32_t pid;
	task_name name;
	bool is_described;	   /* by its fork, or by the inspector */
	bool has_exec;		   /* in the log */
	bool is_launcher;	   /* it runs jexec, jail or chroot */
	struct confinement logged; /* as the records so far have shown it */
	struct confinement seen;   /* as last inspected, which may be later */
	uint64_t program_inode;
	struct regions regions;
	struct table threads; /* tid -> the checksum of its logged name */
	struct jit_watch jit;
	uint64_t exec_key;   /* the checksum of its last exec, which */
	uint32_t exec_pmcid; /* each of its counters logs */

	/* Records may have been lost. These numbers are those of rounds. */
	uint32_t checked_loss, next_check;
	bool may_lack_mappings;
	bool has_lost_exec;  /* so none of its logged mappings can be trusted */
	uint32_t exit_round; /* or 0 */
	UT_hash_handle hh;
};

/* A stamp, and its date in nanoseconds since 1970. */
struct log_clock {
	uint64_t time;
	int64_t date;
	uint64_t frequency;
};

/* Set the members up to `clock`. */
struct process_table {
	struct log_writer *writer;
	struct cache *cache;
	const struct inspector *inspector;
	/* Of the kernel that runs; either may be empty. */
	const char *kernel_path, *kernel_build_id;
	int32_t command; /* the pid that the recorder launched, or 0 */

	struct log_clock clock;
	bool has_started; /* so the kernel has listed what was mapped before */
	uint32_t round;	  /* the last whose records were all taken */
	uint32_t loss;	  /* the last round in which records were lost, or 0 */
	struct live_process *all;
	bool has_exits; /* that are yet to be logged */
	struct regions kernel;
	struct table kernel_starts; /* a file's start -> 1 while loaded */
	uint32_t kernel_checked_loss;
	struct binaries binaries;
	struct interned *strings;
	uint64_t unknown_roots; /* execs that could not be named */
};

/* Logs `record`. `state` is that of its process when it arrived, or NULL. */
void process_table_log(struct process_table *table,
    const struct pmclog_record *record, const struct process_state *state);

/*
 * Logs what must come before `sample`, and has its files cached. Returns its
 * process, or NULL if that is not known.
 */
const struct live_process *process_table_log_sample(struct process_table *table,
    const struct pmclog_record *sample, const struct process_state *state);

/*
 * Finds the processes that are gone. hwpmc logs no exit for a counter of
 * processes, so theirs are logged at the end of `round`, which is yet to come.
 */
void process_table_find_exits(struct process_table *table, uint32_t round);

/* Says that all records of `round` were taken. It ended at `time`. */
void process_table_end_round(struct process_table *table, uint32_t round,
    uint64_t time);

/*
 * Notes the JIT files that have appeared; or with `is_last`, all that have
 * grown.
 */
void process_table_note_jit_files(struct process_table *table, uint64_t time,
    bool is_last);

void process_table_release(struct process_table *table);
