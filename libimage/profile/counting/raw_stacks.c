/* SPDX-License-Identifier: BSD-2-Clause */
/* Looks up a list of callers as a whole, and its places only if it is new. */
#include <string.h>

#include "libimage/code/links.h"
#include "libimage/image/space.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/bounds.h"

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
	struct counted_stack stacks[TABLE_BATCH];
	struct place leaves[TABLE_BATCH];
	struct pmcimage_view views[TABLE_BATCH];
	struct table_entry callers[TABLE_BATCH];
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
	struct place places[PMCLOG_DEPTH_MAX];
	uint32_t rows[PMCLOG_DEPTH_MAX];
	size_t depth = 1 + unpack_places(packed, chain + 1), count;

	if (raw->links != NULL &&
	    !links_restore_callers(raw->links, view, chain, &depth))
		return (TABLE_NO_ROW);
	for (count = 0; count < depth - 1; count++)
		places[count] = place_key(chain[depth - 1 - count]);
	rows[0] = 0;
	if (!places_add(&raw->places, places, count, rows))
		return (TABLE_NO_ROW);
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
		if ((batch->stacks[i].key.callers = *known - 1) == TABLE_NO_ROW)
			return (false);
	}
	return (true);
}

static bool
flush_leaves(struct raw_stacks *raw, struct stack_batch *batch)
{
	uint32_t rows[TABLE_BATCH];

	if (!places_add(&raw->places, batch->leaves, batch->count, rows))
		return (false);
	for (size_t i = 0; i < batch->count; i++)
		batch->stacks[i].key.leaf = rows[i];
	return (true);
}

static bool
sum_stacks(struct table *sums, const struct counted_stack *stacks, size_t count)
{
	struct table_entry entries[TABLE_BATCH];

	for (size_t some; count > 0; stacks += some, count -= some) {
		some = MIN(count, TABLE_BATCH);
		for (size_t i = 0; i < some; i++)
			entries[i] = (struct table_entry){
				.key = &stacks[i].key,
				.size = sizeof(stacks->key),
				.count = stacks[i].count
			};
		if (!table_add_all(sums, entries, some))
			return (false);
	}
	return (true);
}

bool
raw_stacks_sum_latest(struct raw_stacks *raw)
{
	size_t count = raw->latest_count;

	raw->latest_count = 0;
	return (sum_stacks(&raw->stacks, raw->latest, count));
}

static bool
flush_stacks(struct raw_stacks *raw, const struct stack_batch *batch)
{
	size_t room = TABLE_BATCH + raw->cache_max / 2 / sizeof(*raw->latest);

	if (raw->latest == NULL &&
	    (raw->latest = reallocarray(NULL, room, sizeof(*raw->latest))) ==
		NULL)
		return (false);
	if (raw->latest_count + batch->count > room &&
	    !raw_stacks_sum_latest(raw))
		return (false);
	memcpy(raw->latest + raw->latest_count, batch->stacks,
	    batch->count * sizeof(*raw->latest));
	raw->latest_count += batch->count;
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
	    flush_stacks(raw, batch);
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
	batch->stacks[at] = (struct counted_stack){ .count = count,
		.key = { .group = chain->group, .cpu = chain->cpu } };
	batch->views[at] = chain->view;
	batch->leaves[at] = place_key(places[0]);
	batch->callers[at] = (struct table_entry){ .key = key,
		.size = pack_places(key, spaces, places + 1, depth - 1) };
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
add_renumbered(struct table *sums, const struct raw_stacks *raw,
    struct renumbering new)
{
	struct counted_stack stacks[TABLE_BATCH];
	size_t count = raw_stacks_count(raw);

	for (size_t first = 0, some; first < count; first += some) {
		some = MIN(count - first, TABLE_BATCH);
		for (size_t i = 0; i < some; i++) {
			struct raw_stack *key = &stacks[i].key;

			stacks[i] = raw_stacks_at(raw, first + i);
			key->leaf = new.leaves[key->leaf];
			key->callers = new.callers[key->callers];
			if (new.groups != NULL)
				key->group = new.groups[key->group];
		}
		if (!sum_stacks(sums, stacks, some))
			return (false);
	}
	return (true);
}

bool
raw_stacks_absorb(struct raw_stacks *into, struct raw_stacks *raw,
    const uint32_t *groups)
{
	uint32_t *places = array_new(raw->places.count, sizeof(*places));
	uint32_t *callers = array_new(raw->callers.row_count, sizeof(*callers));
	bool ok = places != NULL && callers != NULL &&
	    places_absorb(&into->places, &raw->places, places);

	if (ok && into->places.count <= ADDRESSES_MAX)
		ok = merge_callers(&into->callers, &raw->callers, places,
			 callers) &&
		    add_renumbered(&into->stacks, raw,
			(struct renumbering){ .groups = groups,
			    .callers = callers,
			    .leaves = places });
	free(places);
	free(callers);
	raw_stacks_forget_stacks(raw);
	places_release(&raw->places);
	return (ok);
}

void
raw_stacks_forget_counts(struct raw_stacks *raw)
{
	table_release(&raw->stacks);
	free(raw->latest);
	raw->latest = NULL;
	raw->latest_count = 0;
}

void
raw_stacks_forget_stacks(struct raw_stacks *raw)
{
	table_release(&raw->callers);
	table_release(&raw->cache);
	raw_stacks_forget_counts(raw);
}

void
raw_stacks_release(struct raw_stacks *raw)
{
	raw_stacks_forget_stacks(raw);
	raw_stacks_finish(raw);
	places_release(&raw->places);
}
