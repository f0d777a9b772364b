/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The executable memory of one process, now. Functions fail if out of memory.
 */
#pragma once

#include "binaries.h"

struct region {
	uint64_t start, end;
	uint64_t origin;       /* the address of the file's first byte */
	struct binary *binary; /* or NULL */
	bool is_vdso;	       /* which has no binary */
};

/* The pages of the executable segment of `binary` with that index. */
struct region region_of_segment(struct binary *binary, size_t index,
    uint64_t bias);

static inline bool
region_is_anonymous(const struct region *region)
{
	return (region != NULL && region->binary == NULL && !region->is_vdso);
}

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

/* Removes what lies from `start` to `end`. */
bool regions_clear(struct regions *regions, uint64_t start, uint64_t end);

void regions_remove(struct regions *regions, struct region *region);

/* Logs `region`, which has a file, as a mapping note. */
void region_note(const struct region *region, struct log_writer *writer,
    uint64_t time, int32_t pid);

/* `regions` must be empty. */
bool regions_copy(struct regions *regions, const struct regions *from);

/* Leaves an empty set. */
void regions_release(struct regions *regions);
