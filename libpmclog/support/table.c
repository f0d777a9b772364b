/* SPDX-License-Identifier: BSD-2-Clause */
/* Open addressing with linear probing, at most half full. */
#include "table.h"

#define FIRST_SLOT_COUNT 1024
#define CACHE_LINE 64

/* Doubling gigabytes would waste too much of a limit on address space. */
#define KEYS_STEP_MAX ((size_t)256 << 20)

struct table_slot {
	uint32_t hash;
	uint32_t row_plus_one; /* 0 in a free slot */
};

const char hash_salt;

static bool
grow_slots(struct table *table)
{
	uint32_t count = table->slot_count == 0 ? FIRST_SLOT_COUNT :
						  2 * table->slot_count;
	struct table_slot *slots;
	struct row *rows;

	if (count == 0 ||
	    (rows = host_resize_table(table->rows, count / 2, sizeof(*rows))) ==
		NULL)
		return (false);
	table->rows = rows;
	if ((slots = host_resize_table(NULL, count, sizeof(*slots))) == NULL)
		return (false);
	memset(slots, 0, count * sizeof(*slots));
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
append_key(struct table *table, const void *key, size_t size)
{
	size_t end = table->keys_size + size;

	if (size >> 24 != 0 || (uint64_t)end >> 40 != 0)
		return (false);
	if (end >= table->keys_room) {
		size_t room = end + 1 + MIN(end, KEYS_STEP_MAX);
		uint8_t *keys = host_resize_table(table->keys, room, 1);

		if (keys == NULL)
			return (false);
		table->keys = keys;
		table->keys_room = room;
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

static inline uint32_t
add(struct table *table, const void *key, size_t size, uint32_t hash,
    uint64_t count)
{
	struct table_slot *slot;

	if (table->row_count == table->slot_count / 2 && !grow_slots(table))
		return (TABLE_NO_ROW);
	slot = find(table, key, size, hash);
	if (slot->row_plus_one == 0) {
		table->rows[table->row_count] = (struct row){ .count = 0,
			.start = table->keys_size,
			.size = size };
		if (!append_key(table, key, size))
			return (TABLE_NO_ROW);
		*slot = (struct table_slot){ .hash = hash,
			.row_plus_one = ++table->row_count };
	}
	table->rows[slot->row_plus_one - 1].count += count;
	return (slot->row_plus_one - 1);
}

uint32_t
table_add(struct table *table, const void *key, size_t size, uint64_t count)
{
	return (add(table, key, size, hash_of(key, size, 0), count));
}

/* The first row with this hash, which is probably the key's row; or NULL. */
static inline const struct row *
likely_row(const struct table *table, uint32_t hash)
{
	for (uint32_t at = hash;; at++) {
		struct table_slot slot =
		    table->slots[at & (table->slot_count - 1)];

		if (slot.row_plus_one == 0)
			return (NULL);
		if (slot.hash == hash)
			return (&table->rows[slot.row_plus_one - 1]);
	}
}

/* Prefetches the slots of all hashes, then their rows, then the keys. */
PREFETCHER void
prefetch(const struct table *table, const uint32_t *hashes, size_t count)
{
	const struct row *rows[TABLE_BATCH];

	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(&table->slots[hashes[i] &
		    (table->slot_count - 1)]);
	for (size_t i = 0; i < count; i++)
		if ((rows[i] = likely_row(table, hashes[i])) != NULL)
			__builtin_prefetch(rows[i]);
	for (size_t i = 0; i < count; i++) {
		if (rows[i] == NULL)
			continue;
		for (size_t at = 0; at < rows[i]->size; at += CACHE_LINE)
			__builtin_prefetch(table->keys + rows[i]->start + at);
		__builtin_prefetch(table->keys + rows[i]->start +
		    rows[i]->size);
	}
}

bool
table_add_all(struct table *table, struct table_entry *entries, size_t count)
{
	uint32_t hashes[TABLE_BATCH];

	for (size_t batch; count > 0; entries += batch, count -= batch) {
		batch = MIN(count, TABLE_BATCH);
		for (size_t i = 0; i < batch; i++)
			hashes[i] = hash_of(entries[i].key, entries[i].size, 0);
		if (table->slot_count > FIRST_SLOT_COUNT)
			prefetch(table, hashes, batch);
		for (size_t i = 0; i < batch; i++)
			if ((entries[i].row = add(table, entries[i].key,
				 entries[i].size, hashes[i],
				 entries[i].count)) == TABLE_NO_ROW)
				return (false);
	}
	return (true);
}

uint32_t
table_intern(struct table *table, const void *key, size_t size, uint64_t count)
{
	uint32_t next = table->row_count, row = table_add(table, key, size, 0);

	if (row == next)
		table->rows[row].count = count;
	return (row);
}

uint32_t
strtab_add(struct table *table, const char *text)
{
	size_t length = strlen(text), size = (length + 4) & ~(size_t)3;
	char *key = calloc(1, size);
	uint32_t row;

	if (key == NULL)
		return (TABLE_NO_ROW);
	memcpy(key, text, length + 1);
	row = table_add(table, key, size, 0);
	free(key);
	return (row);
}

bool
table_merge(struct table *into, const struct table *from, uint32_t *rows)
{
	struct table_entry entries[TABLE_BATCH];

	for (uint32_t first = 0, batch; first < from->row_count;
	     first += batch) {
		batch = MIN(from->row_count - first, TABLE_BATCH);
		for (uint32_t i = 0; i < batch; i++)
			entries[i] = (struct table_entry){
				.key = table_key(from, first + i),
				.size = from->rows[first + i].size,
				.count = from->rows[first + i].count
			};
		if (!table_add_all(into, entries, batch))
			return (false);
		for (uint32_t i = 0; i < batch && rows != NULL; i++)
			rows[first + i] = entries[i].row;
	}
	return (true);
}

bool
table_absorb(struct table *into, struct table *from, uint32_t *rows)
{
	bool ok = true;

	if (into->row_count > 0) {
		ok = table_merge(into, from, rows);
	} else {
		table_swap(into, from);
		for (uint32_t i = 0; i < into->row_count && rows != NULL; i++)
			rows[i] = i;
	}
	table_release(from);
	return (ok);
}

uint32_t
table_find(const struct table *table, const void *key, size_t size)
{
	if (table->row_count == 0)
		return (TABLE_NO_ROW);
	return (find(table, key, size, hash_of(key, size, 0))->row_plus_one -
	    1);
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
table_keep_only_keys(struct table *table)
{
	free(table->rows);
	free(table->slots);
	*table = (struct table){ .keys = table->keys };
}

void
table_release(struct table *table)
{
	free(table->rows);
	free(table->slots);
	free(table->keys);
	*table = (struct table){ 0 };
}
