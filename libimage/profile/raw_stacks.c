/* SPDX-License-Identifier: BSD-2-Clause */
/* Looks up a list of callers as a whole, and its places only if it is new. */
#include <string.h>

#include "libimage/code/links.h"
#include "libimage/image/space.h"
#include "libpmclog/support/array.h"

#include "raw_stacks.h"

/*
 * Callers as a short key. The low words of their vaddrs follow the head, and
 * then a struct change for each place that differs from the last in more.
 */
struct packed_head {
	uint32_t count;
	uint32_t spaces[2]; /* a digest, since it decides what is restored */
};

struct change {
	uint32_t index_and_flags, high_word;
	struct pmcimage *image;
};

#define HEAD_WORDS (sizeof(struct packed_head) / sizeof(uint32_t))
#define CHANGE_WORDS (sizeof(struct change) / sizeof(uint32_t))
#define PACKED_MAX (HEAD_WORDS + (1 + CHANGE_WORDS) * PMCLOG_DEPTH_MAX)

struct stack_batch {
	size_t count, used;
	struct raw_stack keys[TABLE_BATCH];
	struct place leaves[TABLE_BATCH];
	struct pmcimage_view views[TABLE_BATCH];
	struct table_entry callers[TABLE_BATCH], stacks[TABLE_BATCH];
	uint32_t words[2 * PACKED_MAX]; /* of the packed callers */
};

/* Returns the key's size. */
static size_t
pack_places(uint32_t *key, uint64_t spaces, const struct pmcimage_place *places,
    size_t count)
{
	struct packed_head head = { .count = count,
		.spaces = { (uint32_t)spaces, spaces >> 32 } };
	uint32_t *lows = key + HEAD_WORDS, *end = lows + count, flags = 0;
	struct change last = { 0 };

	memcpy(key, &head, sizeof(head));
	for (size_t i = 0; i < count; i++) {
		struct place place = place_key(places[i]);

		lows[i] = (uint32_t)place.vaddr;
		if (place.image == last.image && place.flags == flags &&
		    place.vaddr >> 32 == last.high_word)
			continue;
		flags = place.flags;
		last = (struct change){ .image = place.image,
			.high_word = place.vaddr >> 32,
			.index_and_flags = i << PLACE_FLAG_BITS | flags };
		memcpy(end, &last, sizeof(last));
		end += CHANGE_WORDS;
	}
	return ((end - key) * sizeof(*key));
}

/* Returns their number. */
static size_t
unpack_places(const struct table_entry *packed, struct pmcimage_place *places)
{
	const uint32_t *key = packed->key, *lows = key + HEAD_WORDS;
	const uint32_t *next = lows + key[0];
	const uint32_t *end = key + packed->size / sizeof(*key);
	struct change last = { 0 };

	for (size_t i = 0; i < key[0]; i++) {
		if (next < end && *next >> PLACE_FLAG_BITS == i) {
			memcpy(&last, next, sizeof(last));
			next += CHANGE_WORDS;
		}
		places[i] = (struct pmcimage_place){ .image = last.image,
			.vaddr = (uint64_t)last.high_word << 32 | lows[i],
			.is_return = last.index_and_flags & PLACE_IS_RETURN,
			.is_inferred = last.index_and_flags &
			    PLACE_IS_INFERRED };
	}
	return (key[0]);
}

static uint32_t
add_callers(struct raw_stacks *raw, const struct table_entry *packed,
    struct pmcimage_view view)
{
	struct pmcimage_place chain[PMCLOG_DEPTH_MAX]; /* with no leaf */
	struct table_entry entries[PMCLOG_DEPTH_MAX];
	struct place places[PMCLOG_DEPTH_MAX];
	uint32_t rows[PMCLOG_DEPTH_MAX];
	size_t depth = 1 + unpack_places(packed, chain + 1), count;

	if (raw->links != NULL &&
	    !links_restore_callers(raw->links, view, chain, &depth))
		return (TABLE_NO_ROW);
	for (count = 0; count < depth - 1; count++) {
		places[count] = place_key(chain[depth - 1 - count]);
		entries[count] = (struct table_entry){ .key = &places[count],
			.size = sizeof(*places) };
	}
	if (!table_add_all(&raw->places, entries, count))
		return (TABLE_NO_ROW);
	rows[0] = 0;
	for (size_t i = 0; i < count; i++)
		rows[i] = entries[i].row;
	return (table_add(&raw->callers, rows, count * sizeof(*rows), 0));
}

static bool
flush_callers(struct raw_stacks *raw, struct stack_batch *batch)
{
	struct table *cache = &raw->cache;

	if (table_bytes(cache) > raw->cache_max)
		table_clear(cache);
	if (!table_add_all(cache, batch->callers, batch->count))
		return (false);
	for (size_t i = 0; i < batch->count; i++) {
		uint64_t *known = &cache->rows[batch->callers[i].row].count;

		if (*known == 0)
			*known = 1 +
			    (uint64_t)add_callers(raw, &batch->callers[i],
				batch->views[i]);
		if ((batch->keys[i].callers = *known - 1) == TABLE_NO_ROW)
			return (false);
	}
	return (true);
}

static bool
flush_leaves(struct raw_stacks *raw, struct stack_batch *batch)
{
	struct table_entry entries[TABLE_BATCH];

	for (size_t i = 0; i < batch->count; i++)
		entries[i] = (struct table_entry){ .key = &batch->leaves[i],
			.size = sizeof(struct place) };
	if (!table_add_all(&raw->places, entries, batch->count))
		return (false);
	for (size_t i = 0; i < batch->count; i++)
		batch->keys[i].leaf = entries[i].row;
	return (true);
}

bool
raw_stacks_flush(struct raw_stacks *raw)
{
	struct stack_batch *batch = raw->batch;
	bool ok;

	if (batch == NULL)
		return (true);
	ok = flush_callers(raw, batch) && flush_leaves(raw, batch) &&
	    table_add_all(&raw->stacks, batch->stacks, batch->count);
	batch->count = batch->used = 0;
	return (ok);
}

bool
raw_stacks_add(struct raw_stacks *raw, const struct chain *chain,
    const struct pmcimage_place *places, size_t depth, uint64_t count)
{
	struct stack_batch *batch = raw->batch;
	uint64_t spaces = raw->links == NULL ? 0 :
					       space_digest(chain->view.user) +
		3 * space_digest(chain->view.kernel);
	uint32_t *key;
	size_t at;

	if (batch == NULL &&
	    (batch = raw->batch = calloc(1, sizeof(*batch))) == NULL)
		return (false);
	at = batch->count++;
	key = &batch->words[batch->used];
	batch->keys[at].group = chain->group;
	batch->keys[at].cpu = chain->cpu;
	batch->views[at] = chain->view;
	batch->leaves[at] = place_key(places[0]);
	batch->callers[at] = (struct table_entry){ .key = key,
		.size = pack_places(key, spaces, places + 1, depth - 1) };
	batch->stacks[at] = (struct table_entry){ .key = &batch->keys[at],
		.size = sizeof(struct raw_stack),
		.count = count };
	batch->used += batch->callers[at].size / sizeof(*key);
	return ((batch->count < TABLE_BATCH && batch->used <= PACKED_MAX) ||
	    raw_stacks_flush(raw));
}

void
raw_stacks_finish(struct raw_stacks *raw)
{
	table_release(&raw->cache);
	link_cache_free(raw->links);
	raw->links = NULL;
	free(raw->batch);
	raw->batch = NULL;
}

/* Gives each list of callers its row in `into`. */
static bool
merge_callers(struct table *into, const struct table *callers,
    const uint32_t *places, uint32_t *rows)
{
	uint32_t key[PMCLOG_DEPTH_MAX];

	for (uint32_t row = 0; row < callers->row_count; row++) {
		const uint32_t *old = table_key(callers, row);
		size_t size = callers->rows[row].size;

		for (size_t i = 0; i < size / sizeof(*old); i++)
			key[i] = places[old[i]];
		if ((rows[row] = table_add(into, key, size, 0)) == TABLE_NO_ROW)
			return (false);
	}
	return (true);
}

/* What the members of a stack's key become. `groups` may be NULL. */
struct renumbering {
	const uint32_t *groups, *callers, *leaves;
};

/* Sums the stacks that become equal. */
static bool
add_renumbered(struct table *joined, const struct table *stacks,
    struct renumbering new)
{
	struct table_entry entries[TABLE_BATCH];
	struct raw_stack keys[TABLE_BATCH];

	for (uint32_t first = 0, some; first < stacks->row_count;
	     first += some) {
		some = MIN(stacks->row_count - first, TABLE_BATCH);
		for (uint32_t i = 0; i < some; i++) {
			keys[i] = *(const struct raw_stack *)table_key(stacks,
			    first + i);
			keys[i].leaf = new.leaves[keys[i].leaf];
			keys[i].callers = new.callers[keys[i].callers];
			if (new.groups != NULL)
				keys[i].group = new.groups[keys[i].group];
			entries[i] = (struct table_entry){ .key = &keys[i],
				.size = sizeof(*keys),
				.count = stacks->rows[first + i].count };
		}
		if (!table_add_all(joined, entries, some))
			return (false);
	}
	return (true);
}

bool
raw_stacks_absorb(struct raw_stacks *into, struct raw_stacks *raw,
    const uint32_t *groups)
{
	uint32_t *places = array_new(raw->places.row_count, sizeof(*places));
	uint32_t *callers = array_new(raw->callers.row_count, sizeof(*callers));
	bool ok = places != NULL && callers != NULL &&
	    table_merge(&into->places, &raw->places, places) &&
	    merge_callers(&into->callers, &raw->callers, places, callers) &&
	    add_renumbered(&into->stacks, &raw->stacks,
		(struct renumbering){ .groups = groups,
		    .callers = callers,
		    .leaves = places });

	free(places);
	free(callers);
	raw_stacks_forget_stacks(raw);
	table_release(&raw->places);
	return (ok);
}

void
raw_stacks_forget_stacks(struct raw_stacks *raw)
{
	table_release(&raw->callers);
	table_release(&raw->stacks);
	table_release(&raw->cache);
}

void
raw_stacks_release(struct raw_stacks *raw)
{
	raw_stacks_forget_stacks(raw);
	raw_stacks_finish(raw);
	table_release(&raw->places);
}
