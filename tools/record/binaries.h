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
	char *path; /* to be logged */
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

/* Notes its build id or its stamp, unless the log has that for its path. */
void binaries_note(struct binaries *binaries, struct log_writer *writer,
    uint64_t time, const struct binary *binary);

void binaries_release(struct binaries *binaries);

/*
 * The executable memory of one process, now. Functions fail if out of memory.
 */

struct region {
	uint64_t start, end;
	uint64_t origin;       /* the address of the file's first byte */
	struct binary *binary; /* or NULL */
};

/* In order, with no overlaps. All zero is none. */
struct regions {
	struct region *all;
	size_t count;
};

/* The first that ends above pc, or NULL. */
struct region *regions_from(const struct regions *regions, uint64_t pc);

/* The one that holds pc, or NULL. */
struct region *regions_find(const struct regions *regions, uint64_t pc);

/*
 * It replaces what it overlaps, and joins neighbours that have no file either.
 */
bool regions_put(struct regions *regions, struct region region);

void regions_remove(struct regions *regions, struct region *region);

/* Logs `region`, which has a file, as a mapping note. */
void region_note(const struct region *region, struct log_writer *writer,
    uint64_t time, int32_t pid);

/* `regions` must be empty. */
bool regions_copy(struct regions *regions, const struct regions *from);

/* Leaves an empty set. */
void regions_release(struct regions *regions);
