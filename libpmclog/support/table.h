/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The hash table for counting: key -> count. Rows are numbered from 0 in the
 * order in which their keys first appear. All zero is an empty table. Unlike
 * uthash, it has no node per key, and can prefetch many keys at once.
 */
#pragma once

#include "compat/host.h"

#define TABLE_NO_ROW UINT32_MAX

struct row {
	uint64_t count;
	uint64_t start : 40; /* in keys */
	uint64_t size : 24;
};

struct table {
	struct row *rows;
	uint32_t row_count;
	uint32_t slot_count;
	struct table_slot *slots;
	uint8_t *keys;
	size_t keys_size, keys_room;
};

/*
 * Adds count to key's row and returns the row's number, or TABLE_NO_ROW if out
 * of memory. size is a multiple of 4, below 16 MiB.
 */
uint32_t table_add(struct table *table, const void *key, size_t size,
    uint64_t count);

/* As table_add(), but count is stored only in a new row. */
uint32_t table_intern(struct table *table, const void *key, size_t size,
    uint64_t count);

/* As table_add() with a count of 0, for a table whose keys are strings. */
uint32_t strtab_add(struct table *table, const char *text);

struct table_entry {
	const void *key;
	size_t size;
	uint64_t count;
	uint32_t row; /* the result */
};

/* For a function that only prefetches. Unless it is inlined, gcc drops it. */
#define PREFETCHER __attribute__((always_inline)) static inline

/* Prefetching this many entries at a time hides most of the memory latency. */
#define TABLE_BATCH 32

/* As table_add() on each entry, but faster. Returns false if out of memory. */
bool table_add_all(struct table *table, struct table_entry *entries,
    size_t count);

/*
 * Adds every row of from to into. Unless rows is NULL, rows[i] gets the number
 * that row i has in into. Returns false if out of memory.
 */
bool table_merge(struct table *into, const struct table *from, uint32_t *rows);

/* As table_merge(), but releases from. It copies nothing if into is empty. */
bool table_absorb(struct table *into, struct table *from, uint32_t *rows);

/* The number of key's row, or TABLE_NO_ROW. */
uint32_t table_find(const struct table *table, const void *key, size_t size);

/* The count of key, or 0 if it has no row. */
uint64_t table_count(const struct table *table, const void *key, size_t size);

/* Valid until the next addition. Keys are packed, so aligned as their sizes. */
static inline const void *
table_key(const struct table *table, uint32_t row)
{
	return (table->keys + table->rows[row].start);
}

static inline const char *
strtab_text(const struct table *table, uint32_t row)
{
	return (table_key(table, row));
}

/* The memory that the contents need, without any spare capacity. */
static inline uint64_t
table_bytes(const struct table *table)
{
	return (table->keys_size +
	    2 * sizeof(struct row) * (uint64_t)table->row_count);
}

static inline void
table_swap(struct table *a, struct table *b)
{
	struct table kept = *a;

	*a = *b;
	*b = kept;
}

/* Empties table, and keeps its memory. */
void table_clear(struct table *table);

/* Keeps pointers to keys valid until table_release(), which must come next. */
void table_keep_only_keys(struct table *table);

void table_release(struct table *table);

/* 2^64 times the fractions of the golden ratio and of the square root of 3. */
#define HASH_STEP 0x9e3779b97f4a7c15U
#define HASH_MIX 0xbb67ae8584caa73bU

/* Its address salts every hash, so that no log can choose keys that collide. */
extern const char hash_salt;

static inline uint64_t
hash_word_at(const uint8_t *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return (word);
}

/*
 * Hashes size bytes, a multiple of 4, together with number. It sums products of
 * pairs of words, so no product waits for another. The last pair may overlap
 * the one before.
 */
static inline uint64_t
hash_of(const void *bytes, size_t size, uint64_t number)
{
	uint64_t salt = (uintptr_t)&hash_salt * HASH_STEP, sum = size + number;
	uint64_t last[2] = { 0, 0 };
	const uint8_t *key = bytes;

	for (size_t at = 0; at + 16 < size; at += 16, salt += HASH_STEP)
		sum += host_fold(hash_word_at(key + at) ^ salt,
		    hash_word_at(key + at + 8) ^ salt ^ HASH_MIX);
	if (size >= 8) {
		last[0] = hash_word_at(key + (size >= 16 ? size - 16 : 0));
		last[1] = hash_word_at(key + size - 8);
	} else if (size > 0) {
		memcpy(last, key, 4);
	}
	sum += host_fold(last[0] ^ salt, last[1] ^ salt ^ HASH_MIX);
	return (host_fold(sum, HASH_STEP));
}
