/* SPDX-License-Identifier: BSD-2-Clause */
/* Address spaces as treaps, changed by copying the path to each change. */
#include <stdlib.h>

#include "image.h"
#include "space.h"

#define CHUNK_NODES 1024

/* A digest's low bits count mappings, and the rest sum their images' hashes. */
#define COUNT_BITS 26

struct pmcimage_space {
	const struct pmcimage_space *below, *above;
	struct mapping mapping;
	uint64_t digest;
};

typedef const struct pmcimage_space *tree;

struct chunk {
	struct chunk *next;
	size_t used;
	struct pmcimage_space nodes[CHUNK_NODES];
};

static struct pmcimage_space *
new_node(struct arena *arena)
{
	struct chunk *chunk = arena->chunks;

	if (chunk == NULL || chunk->used == CHUNK_NODES) {
		if (arena_is_full(arena) ||
		    (chunk = malloc(sizeof(*chunk))) == NULL) {
			arena->out_of_memory = true;
			return (NULL);
		}
		chunk->next = arena->chunks;
		chunk->used = 0;
		arena->chunks = chunk;
		arena->bytes += sizeof(*chunk);
	}
	return (&chunk->nodes[chunk->used++]);
}

void
arena_release(struct arena *arena)
{
	while (arena->chunks != NULL) {
		struct chunk *next = arena->chunks->next;

		free(arena->chunks);
		arena->chunks = next;
	}
}

static uint64_t
scrambled(uint64_t bits)
{
	for (int round = 0; round < 3; round++)
		bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
	return (bits);
}

uint64_t
space_digest(const struct pmcimage_space *space)
{
	return (space == NULL ? 0 : space->digest);
}

size_t
space_size(const struct pmcimage_space *space)
{
	return (space_digest(space) & ((1U << COUNT_BITS) - 1));
}

static struct pmcimage_space
node_of(struct mapping mapping, tree below, tree above)
{
	uint64_t hash = scrambled((uintptr_t)mapping.image) >> COUNT_BITS;

	return ((struct pmcimage_space){ .below = below,
	    .above = above,
	    .mapping = mapping,
	    .digest = space_digest(below) + space_digest(above) +
		(hash << COUNT_BITS) + 1 });
}

/*
 * A copy of the node with other children. After a failure any valid tree will
 * do.
 */
static tree
with(struct arena *arena, tree node, tree below, tree above)
{
	struct pmcimage_space *copy;

	if (!arena->in_place && node->below == below && node->above == above)
		return (node);
	copy = arena->in_place ? (struct pmcimage_space *)node :
				 new_node(arena);
	if (copy != NULL)
		*copy = node_of(node->mapping, below, above);
	return (copy);
}

/* Salted with the arena's address, so that no log can choose a tree's shape. */
static uint64_t
priority(const struct arena *arena, tree node)
{
	return (scrambled(node->mapping.start ^ (uintptr_t)arena));
}

struct halves {
	tree below, above;
};

/* Splits the mappings that start below `pc` from the others. */
static struct halves
split(struct arena *arena, tree node, uint64_t pc)
{
	struct halves halves = { .below = NULL, .above = NULL };

	if (node == NULL)
		return (halves);
	if (node->mapping.start < pc) {
		halves = split(arena, node->above, pc);
		halves.below = with(arena, node, node->below, halves.below);
	} else {
		halves = split(arena, node->below, pc);
		halves.above = with(arena, node, halves.above, node->above);
	}
	return (halves);
}

static tree
join(struct arena *arena, tree below, tree above)
{
	if (below == NULL || above == NULL)
		return (below == NULL ? above : below);
	if (priority(arena, below) > priority(arena, above))
		return (with(arena, below, below->below,
		    join(arena, below->above, above)));
	return (with(arena, above, join(arena, below, above->below),
	    above->above));
}

static tree
insert_node(struct arena *arena, tree node, struct pmcimage_space *fresh)
{
	if (node == NULL || priority(arena, fresh) > priority(arena, node)) {
		struct halves halves = split(arena, node, fresh->mapping.start);

		*fresh = node_of(fresh->mapping, halves.below, halves.above);
		return (fresh);
	}
	if (fresh->mapping.start < node->mapping.start)
		return (with(arena, node,
		    insert_node(arena, node->below, fresh), node->above));
	return (with(arena, node, node->below,
	    insert_node(arena, node->above, fresh)));
}

/* The range must be free. An empty one changes nothing. */
static tree
insert(struct arena *arena, tree space, struct mapping mapping)
{
	struct pmcimage_space *fresh;

	if (mapping.start >= mapping.end || (fresh = new_node(arena)) == NULL)
		return (space);
	fresh->mapping = mapping;
	return (insert_node(arena, space, fresh));
}

const struct mapping *
space_find(const struct pmcimage_space *node, uint64_t pc)
{
	while (node != NULL) {
		if (pc < node->mapping.start)
			node = node->below;
		else if (pc >= node->mapping.end)
			node = node->above;
		else
			return (&node->mapping);
	}
	return (NULL);
}

const struct mapping *
space_overlap(const struct pmcimage_space *node, uint64_t start, uint64_t end)
{
	const struct mapping *first = NULL;

	while (node != NULL) {
		if (node->mapping.end > start) {
			first = &node->mapping;
			node = node->below;
		} else {
			node = node->above;
		}
	}
	return (first != NULL && first->start < end && start < end ? first :
								     NULL);
}

const struct pmcimage_space *
space_unmap(struct arena *arena, const struct pmcimage_space *space,
    uint64_t start, uint64_t end)
{
	const struct mapping *first = space_overlap(space, start, end), *last;
	struct mapping head, tail = { 0 };
	struct halves lower, upper;

	if (first == NULL)
		return (space);
	head = *first;
	head.end = start;
	/* An image of unknown length ends where anything else lies. */
	last = space_find(space, end - 1);
	if (last != NULL &&
	    (last->image == NULL || image_is_found(last->image))) {
		tail = *last;
		tail.start = end;
	}
	lower = split(arena, space, head.start);
	upper = split(arena, lower.above, end);
	space = join(arena, lower.below, upper.above);
	return (insert(arena, insert(arena, space, head), tail));
}

const struct pmcimage_space *
space_map(struct arena *arena, const struct pmcimage_space *space,
    struct mapping mapping)
{
	const struct mapping *old = space_find(space, mapping.start);

	if (old != NULL && old->image == mapping.image &&
	    old->bias == mapping.bias && old->end >= mapping.end)
		return (space);
	space = space_unmap(arena, space, mapping.start, mapping.end);
	return (insert(arena, space, mapping));
}
