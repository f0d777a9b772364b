/* The executable memory of one process, now. Calls fail for want of memory. */
#ifndef RECORD_REGIONS_H
#define RECORD_REGIONS_H

#include "binaries.h"

struct region {
	uint64_t start, end;
	uint64_t origin;       /* where the file's first byte would lie */
	struct binary *binary; /* or NULL */
};

/* In order, with no overlaps. All zero is none. */
struct regions {
	struct region *all;
	size_t count;
};

/* The first that ends above pc, or NULL. */
struct region *regions_from(const struct regions *, uint64_t pc);

/* The one that holds pc, or NULL. */
struct region *regions_find(const struct regions *, uint64_t pc);

/*
 * It replaces what it overlaps, and joins neighbours that have no file either.
 */
bool regions_put(struct regions *, struct region);

void regions_remove(struct regions *, struct region *);

/* Logs one that has a file by a note, which says all that there is to say. */
void region_note(const struct region *, struct log_writer *, uint64_t time,
    int32_t pid);

/* Into none. */
bool regions_copy(struct regions *, const struct regions *from);

/* It leaves none. */
void regions_release(struct regions *);

#endif
