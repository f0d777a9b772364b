/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The functions of a profile by symbol and the calls between them, each in
 * order of first appearance, with what they cost on each counter. A chain ends
 * at its first caller in no image.
 */
#pragma once

#include "libimage/profile/profile.h"

/* The number of the function that calls all outermost ones. */
#define CALLS_ROOT 0

#define NO_ITEM UINT32_MAX

/* Items in order, linked by their next. */
struct item_list {
	uint32_t first, last;
};

/* Code that was inlined into a function counts as a callee of that. */
struct stat_function {
	const struct frame *frame; /* NULL in the root */
	const char *inlined;	   /* the symbol of that code, or NULL */
	struct pmcimage_position position; /* of its start */
	struct item_list sites, calls;
};

/* An address that was sampled, or a call. */
struct call_item {
	uint32_t next;
	uint32_t line; /* of an address */
	uint64_t vaddr;
	uint32_t function; /* that it is in */
	uint32_t callee;   /* CALLS_ROOT in an address */
	/* An estimate: the runs of a counter's samples that have the call. */
	uint64_t calls;
};

struct cost_key {
	uint32_t item, group;
};

struct calls {
	struct stat_function *functions;
	uint32_t function_count;
	struct call_item *items;
	struct table costs;
};

/*
 * `profile` must have kept its resolver. Release `calls` even after an error.
 */
struct pmclog_error calls_find(struct calls *calls,
    const struct profile *profile);

/* A call costs a sample for each time that it occurs in a chain. */
uint64_t calls_cost(const struct calls *calls, uint32_t item, uint32_t group);

/* Gives each group g's costs to targets[g]. False means out of memory. */
bool calls_merge_groups(struct calls *calls, const uint32_t *targets);

/* The keys of all costs, by group and item; to free, or NULL as above. */
struct cost_key *calls_list_costs(const struct calls *calls);

void calls_release(struct calls *calls);
