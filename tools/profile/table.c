/* Open addressing with linear probing, at most half full. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"

#define FIRST_SLOT_COUNT 1024

struct table_slot {
	uint32_t hash;
	uint32_t row_plus_one; /* 0 in a free slot */
};

static inline uint64_t
mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15U; /* 2^64 / golden ratio */
	return (hash ^ hash >> 29);
}

/* In two lanes, so that a multiplication need not wait for the last. */
static inline uint32_t
hash_of(const uint8_t *key, size_t size)
{
	uint64_t left = size, right = 1, pair[2];
	uint32_t word;

	for (; size >= sizeof(pair);
	     size -= sizeof(pair), key += sizeof(pair)) {
		memcpy(pair, key, sizeof(pair));
		left = mix(left, pair[0]);
		right = mix(right, pair[1]);
	}
	for (; size > 0; size -= sizeof(word), key += sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		left = mix(left, word);
	}
	return (mix(mix(left, 0), right) >> 32);
}

static bool
grow_slots(struct table *table)
{
	uint32_t count = table->slot_count == 0 ? FIRST_SLOT_COUNT :
						  2 * table->slot_count;
	struct table_slot *slots;
	struct row *rows;

	if (count == 0 ||
	    (rows = reallocarray(table->rows, count / 2, sizeof(*rows))) ==
		NULL)
		return (false);
	table->rows = rows;
	if ((slots = calloc(count, sizeof(*slots))) == NULL)
		return (false);
	for (uint32_t i = 0; i < table->slot_count; i++) {
		uint32_t at = table->slots[i].hash;

		if (table->slots[i].row_plus_one == 0)
			continue;
		while (slots[at & (count - 1)].row_plus_one != 0)
			at++;
		slots[at & (count - 1)] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->slot_count = count;
	return (true);
}

static bool
keep_key(struct table *table, const void *key, size_t size)
{
	size_t end = table->keys_size + size;

	if (end >= table->keys_room) {
		uint8_t *keys = reallocarray(table->keys, 2, end + 1);

		if (keys == NULL)
			return (false);
		table->keys = keys;
		table->keys_room = 2 * (end + 1);
	}
	memcpy(table->keys + table->keys_size, key, size);
	table->keys_size = end;
	return (true);
}

/* The key's slot, or the free one where it belongs. */
static inline struct table_slot *
find(const struct table *table, const void *key, size_t size, uint32_t hash)
{
	for (uint32_t at = hash;; at++) {
		struct table_slot *slot =
		    &table->slots[at & (table->slot_count - 1)];
		uint32_t row = slot->row_plus_one - 1;

		if (slot->row_plus_one == 0 ||
		    (slot->hash == hash && table->rows[row].size == size &&
			memcmp(table_key(table, row), key, size) == 0))
			return (slot);
	}
}

uint32_t
table_add(struct table *table, const void *key, size_t size, uint64_t count)
{
	uint32_t hash = hash_of(key, size);
	struct table_slot *slot;

	if (table->row_count == table->slot_count / 2 && !grow_slots(table))
		return (TABLE_NO_ROW);
	slot = find(table, key, size, hash);
	if (slot->row_plus_one == 0) {
		table->rows[table->row_count] = (struct row){ 0,
			table->keys_size, size };
		if (!keep_key(table, key, size))
			return (TABLE_NO_ROW);
		*slot = (struct table_slot){ hash, ++table->row_count };
	}
	table->rows[slot->row_plus_one - 1].count += count;
	return (slot->row_plus_one - 1);
}

uint32_t
table_intern(struct table *table, const void *key, size_t size, uint64_t count)
{
	uint32_t next = table->row_count, row = table_add(table, key, size, 0);

	if (row == next)
		table->rows[row].count = count;
	return (row);
}

bool
table_merge(struct table *into, const struct table *table, uint32_t *rows)
{
	for (uint32_t i = 0; i < table->row_count; i++) {
		uint32_t row = table_add(into, table_key(table, i),
		    table->rows[i].size, table->rows[i].count);

		if (row == TABLE_NO_ROW)
			return (false);
		if (rows != NULL)
			rows[i] = row;
	}
	return (true);
}

uint32_t
table_find(const struct table *table, const void *key, size_t size)
{
	if (table->row_count == 0)
		return (TABLE_NO_ROW);
	return (find(table, key, size, hash_of(key, size))->row_plus_one - 1);
}

uint64_t
table_count(const struct table *table, const void *key, size_t size)
{
	uint32_t row = table_find(table, key, size);

	return (row == TABLE_NO_ROW ? 0 : table->rows[row].count);
}

void
table_clear(struct table *table)
{
	if (table->slots != NULL)
		memset(table->slots, 0,
		    table->slot_count * sizeof(*table->slots));
	table->row_count = 0;
	table->keys_size = 0;
}

void
table_release(struct table *table)
{
	free(table->rows);
	free(table->slots);
	free(table->keys);
	*table = (struct table){ 0 };
}
