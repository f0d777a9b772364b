/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The lives of each pid. A life starts at a fork or an exec, so it has one
 * address space, and a JIT file describes the code of only one life.
 */
#pragma once

#include "libimage/image/space.h"
#include "libpmclog/support/hash.h"

/* A dump comes first, since it has times. */
enum jit_kind {
	JIT_DUMP,
	JIT_MAP,
	JIT_KINDS
};

/* What the log notes of a life's file. */
struct jit_note {
	char *path; /* NULL if there is no note */
	uint64_t size, crc;
};

struct jit_life {
	struct pmclog_moment start; /* zero if it is older than the log */
	uint64_t end; /* a time, or UINT64_MAX if none is logged */
	bool has_start;
	bool has_noted_owner;
	uid_t noted_owner;
	struct jit_note notes[JIT_KINDS];

	/* Set by the pass over the samples. */
	bool is_sampled;
	struct jit_file *file; /* that it may have written, or NULL */
	bool is_noted;	       /* a note confirms that it did */
	bool ran_code;	       /* a sample has an address in that file */
};

struct jit_pid {
	int32_t pid;
	struct jit_life *lives; /* in order; there is at least one */
	size_t life_count;
	bool is_known; /* a record has shown a process with this pid */
	bool has_notes[JIT_KINDS];
	UT_hash_handle hh;
};

/* The name that a compiler gives to a file of that kind. */
#define JIT_NAME_SIZE 32
void jit_file_name(char name[JIT_NAME_SIZE], enum jit_kind kind, int32_t pid);

/*
 * Call it for each record of a part's history. `*table` starts as NULL. Returns
 * false if out of memory.
 */
bool jit_lives_learn(struct jit_pid **table,
    const struct pmclog_record *record);

/* Adds the pid if it is new. Returns NULL if out of memory. */
struct jit_pid *jit_pid_in(struct jit_pid **table, int32_t pid);

struct jit_life *jit_life_at(const struct jit_pid *pid,
    struct pmclog_moment moment, bool in_file_order);

void jit_lives_release(struct jit_pid **table);
