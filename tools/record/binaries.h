/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The files that recorded processes map: their layouts, and their build ids or
 * stamps.
 */
#pragma once

#include "libimage/sysroot/filecache.h"
#include "libpmclog/support/hash.h"

#include "log_writer.h"

/* Executable memory, as the system reports it. */
struct map_entry {
	uint64_t start, end, offset;
	const char *path;
	uint64_t inode;			 /* if there is no build id */
	char build_id[BUILD_ID_MAX + 1]; /* or empty */
	bool is_current;		 /* the path was looked up just now */
};

/* Whether its path says that the file has been removed or replaced. */
bool map_entry_is_deleted(const struct map_entry *mapped);

/* Whether `shown`, from a memory map, is `path`, deleted or not. */
bool path_is_or_was(const char *shown, const char *path);

struct binary {
	uint64_t id; /* from 1 on, and never used again */
	char *path;  /* to be logged */
	char build_id[BUILD_ID_MAX + 1];
	struct file_stamp stamp; /* if it has no build id */
	char *source;		 /* where it was read and identified, or NULL */
	struct elf_layout layout; /* with no code if it could not be read */
	bool is_no_elf, was_sampled;
	size_t users;
	uint64_t broken_chains; /* that start in it */
	UT_hash_handle hh;
	char key[];
};

/* All zero is an empty one. */
struct binaries {
	struct binary *all;
	uint64_t last_id;
	size_t limit; /* past this, unused ones are dropped */
	struct noted_id *noted;
	size_t notes;
};

/*
 * The file of a mapping, which may since have been replaced. It lasts until the
 * next call, or while it has users. NULL means out of memory.
 */
struct binary *binaries_find(struct binaries *binaries, int32_t pid,
    const struct map_entry *mapped);

/*
 * Opens the very file of `binary`, which the process `pid` maps from `start` to
 * `end`. Returns false if it is gone. Close `file` in any case.
 */
bool binary_open(const struct binary *binary, int32_t pid, uint64_t start,
    uint64_t end, struct elf_file *file);

/* Notes its build id or its stamp, unless the log has that for its path. */
void binaries_note(struct binaries *binaries, struct log_writer *writer,
    uint64_t time, const struct binary *binary);

void binaries_release(struct binaries *binaries);
