/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The stacks of a profile by symbol, as trees of functions: from each leaf to
 * its callers, or the other way. Callers in no image are left out.
 */
#pragma once

#include "libimage/profile/profile.h"

struct node {
	const struct frame *frame; /* NULL in a root */
	uint64_t count;
	const struct node *parent;
	const struct node *children; /* most samples first, and then by name */
	uint32_t child_count;
};

struct tree_options {
	uint32_t depth; /* frames to keep from the leaf on; 0 for all */
	bool to_callees;
	bool direct_only;    /* leaves and their direct callers */
	bool leaf_addresses; /* each has a node */
	bool needs_file;     /* samples whose leaf has none are left out */
	struct stack_range stacks; /* of the profile */
	const uint32_t *functions; /* from frames_functions() */
	const bool *groups;	   /* those to count; or NULL for all */
	const uint64_t *weights; /* of a sample of each group; or NULL for 1 */
};

/* Returns all nodes, the root first, to free; or NULL if out of memory. */
struct node *tree_build(const struct frames *frames,
    const struct tree_options *task);
