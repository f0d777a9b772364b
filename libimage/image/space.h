/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An address space is a set of mappings that do not overlap. A change gives a
 * new space and leaves the old one as it was, sharing all but a few nodes with
 * it. So a process's past costs little to keep, and a fork costs nothing.
 * NULL is the empty space.
 */
#pragma once

#include "pmcimage.h"

struct mapping {
	uint64_t start, end; /* pcs */
	uint64_t bias;
	/* If it was not found, end is only the farthest that it could reach. */
	struct pmcimage *image;
};

/* Owns the nodes of many spaces. All zero is an empty one. */
struct arena {
	struct chunk *chunks;
	size_t bytes;
	bool in_place;	    /* old spaces are not needed, so reuse nodes */
	bool out_of_memory; /* all spaces made since are wrong */
};

static inline bool
arena_is_full(const struct arena *arena)
{
	return (arena->bytes >= PMCIMAGE_TIMELINE_MAX);
}

/* The mapping that holds pc, or NULL. */
const struct mapping *space_find(const struct pmcimage_space *node,
    uint64_t pc);

/* The first mapping that overlaps the range, or NULL. */
const struct mapping *space_overlap(const struct pmcimage_space *node,
    uint64_t start, uint64_t end);

/* The number of mappings. */
size_t space_size(const struct pmcimage_space *space);

/* Equal for spaces that map the same images as often, at any addresses. */
uint64_t space_digest(const struct pmcimage_space *space);

/* A mapping replaces what it overlaps. */
const struct pmcimage_space *space_map(struct arena *arena,
    const struct pmcimage_space *space, struct mapping mapping);
const struct pmcimage_space *space_unmap(struct arena *arena,
    const struct pmcimage_space *space, uint64_t start, uint64_t end);

void arena_release(struct arena *arena);
