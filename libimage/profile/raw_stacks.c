/* SPDX-License-Identifier: BSD-2-Clause */
/* Looks up a list of callers as a whole, and its places only if it is new. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "raw_stacks.h"

#define PACKED_MAX ((size_t)3 * PMCLOG_DEPTH_MAX) /* words */

struct stack_key {
	uint32_t group, callers, leaf;
};

struct stack_batch {
	size_t count, used;
	struct stack_key keys[TABLE_BATCH];
	struct place leaves[TABLE_BATCH];
	struct table_entry callers[TABLE_BATCH], stacks[TABLE_BATCH];
	uint64_t words[2 * PACKED_MAX]; /* of the packed callers */
};

/*
 * Packs places into a short key: their number, their vaddrs, and then each
 * index at which the image or the flags change. Returns the key's size.
 */
static size_t
pack_places(uint64_t *key, const struct pmcimage_place *places, size_t count)
{
	struct place last = { 0 };
	uint64_t *end = key + 1 + count;

	key[0] = count;
	for (size_t i = 0; i < count; i++) {
		key[1 + i] = places[i].vaddr;
		if (places[i].image == last.image &&
		    place_key(places[i]).flags == last.flags)
			continue;
		last = place_key(places[i]);
		*end++ = i << PLACE_FLAG_BITS | last.flags;
		*end = 0;
		memcpy(end++, &last.image, sizeof(void *));
	}
	return ((end - key) * sizeof(*key));
}

/* Unpacks such a key, last place first. Returns their number. */
static size_t
unpack_places(const struct table_entry *packed, struct place *places)
{
	const uint64_t *key = packed->key, *change = key + 1 + key[0];
	const uint64_t *end = key + packed->size / sizeof(*key);
	struct place place = { 0 };

	for (size_t i = 0; i < key[0]; i++) {
		if (change < end && change[0] >> PLACE_FLAG_BITS == i) {
			place.flags = change[0] % (1 << PLACE_FLAG_BITS);
			memcpy(&place.image, &change[1], sizeof(void *));
			change += 2;
		}
		place.vaddr = key[1 + i];
		places[key[0] - 1 - i] = place;
	}
	return (key[0]);
}

static uint32_t
add_callers(struct raw_stacks *raw, const struct table_entry *packed)
{
	struct table_entry entries[PMCLOG_DEPTH_MAX];
	struct place places[PMCLOG_DEPTH_MAX];
	uint32_t rows[PMCLOG_DEPTH_MAX];
	size_t count = unpack_places(packed, places);

	for (size_t i = 0; i < count; i++)
		entries[i] = (struct table_entry){ .key = &places[i],
			.size = sizeof(*places) };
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
			    (uint64_t)add_callers(raw, &batch->callers[i]);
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
raw_stacks_add(struct raw_stacks *raw, uint32_t group,
    const struct pmcimage_place *places, size_t depth, uint64_t count)
{
	struct stack_batch *batch = raw->batch;
	uint64_t *key;
	size_t at;

	if (batch == NULL &&
	    (batch = raw->batch = calloc(1, sizeof(*batch))) == NULL)
		return (false);
	at = batch->count++;
	key = &batch->words[batch->used];
	batch->keys[at].group = group;
	batch->leaves[at] = place_key(places[0]);
	batch->callers[at] = (struct table_entry){ .key = key,
		.size = pack_places(key, places + 1, depth - 1) };
	batch->stacks[at] = (struct table_entry){ .key = &batch->keys[at],
		.size = sizeof(struct stack_key),
		.count = count };
	batch->used += batch->callers[at].size / sizeof(*key);
	return ((batch->count < TABLE_BATCH && batch->used <= PACKED_MAX) ||
	    raw_stacks_flush(raw));
}

void
raw_stacks_finish(struct raw_stacks *raw)
{
	table_release(&raw->cache);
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

/* What the members of a stack's key become. NULL leaves one as it is. */
struct renumbering {
	const uint32_t *groups, *callers, *leaves;
};

/* Sums the stacks that become equal. */
static bool
add_renumbered(struct table *joined, const struct table *stacks,
    struct renumbering new)
{
	struct table_entry entries[TABLE_BATCH];
	struct stack_key keys[TABLE_BATCH];

	for (uint32_t first = 0, some; first < stacks->row_count;
	     first += some) {
		some = MIN(stacks->row_count - first, TABLE_BATCH);
		for (uint32_t i = 0; i < some; i++) {
			keys[i] = *(const struct stack_key *)table_key(stacks,
			    first + i);
			keys[i].leaf = new.leaves[keys[i].leaf];
			if (new.callers != NULL)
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
	raw_stacks_release(raw);
	return (ok);
}

bool
raw_stacks_name_into(const struct raw_stacks *raw, struct merger *merger,
    const struct frame_list *lists, const uint32_t *list_of,
    const uint32_t *groups)
{
	uint32_t *named = array_new(1 + STACK_DEPTH_MAX, sizeof(*named));
	struct table joined = { 0 }, stacks = { 0 };
	bool ok = named != NULL &&
	    add_renumbered(&joined, &raw->stacks,
		(struct renumbering){ .leaves = list_of });

	for (uint32_t row = 0; ok && row < joined.row_count; row++) {
		const struct stack_key *key = table_key(&joined, row);
		const uint32_t *callers = table_key(&raw->callers,
		    key->callers);
		size_t count = raw->callers.rows[key->callers].size /
		    sizeof(*callers);
		uint32_t *end = named;

		*end++ = groups == NULL ? key->group : groups[key->group];
		for (size_t i = 0; i < count; i++)
			end = frame_list_copy(end, lists[list_of[callers[i]]]);
		end = frame_list_copy(end, lists[key->leaf]);
		ok = table_add(&stacks, named, (end - named) * sizeof(*end),
			 joined.rows[row].count) != TABLE_NO_ROW &&
		    merger_offer(merger, &stacks);
	}
	ok = ok && merger_add(merger, &stacks);
	table_release(&stacks);
	table_release(&joined);
	free(named);
	return (ok);
}

void
raw_stacks_forget_stacks(struct raw_stacks *raw)
{
	table_release(&raw->callers);
	table_release(&raw->stacks);
	raw_stacks_finish(raw);
}

void
raw_stacks_release(struct raw_stacks *raw)
{
	raw_stacks_forget_stacks(raw);
	table_release(&raw->places);
}
