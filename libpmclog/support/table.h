/*
 * The table of the counting loop. It numbers distinct keys from 0 as they first
 * appear, and keeps a count for each. All zero is an empty table. Unlike
 * uthash, it has no node for each key, and can fetch many keys at once.
 */
#ifndef LIBPMCLOG_SUPPORT_TABLE_H
#define LIBPMCLOG_SUPPORT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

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
 * Adds count to a key's row and returns the row's number, or TABLE_NO_ROW when
 * memory runs out. The size of a key is a multiple of 4, below 16 MiB.
 */
uint32_t table_add(struct table *, const void *key, size_t size,
    uint64_t count);

struct table_entry {
	const void *key;
	size_t size;
	uint64_t count;
	uint32_t row; /* a result */
};

/* So many entries at a time hide most of the wait for memory. */
#define TABLE_BATCH 32

/* As table_add() on each in turn, but quicker on a large table. */
bool table_add_all(struct table *, struct table_entry *, size_t count);

/* As table_add(), but only a new row gets the count. */
uint32_t table_intern(struct table *, const void *key, size_t size,
    uint64_t count);

/* Adds all rows of another table. rows, unless NULL, gets their numbers. */
bool table_merge(struct table *, const struct table *, uint32_t *rows);

/* The same, but it releases the other, and an empty table takes it over. */
bool table_absorb(struct table *, struct table *, uint32_t *rows);

/* The number of a key's row, or TABLE_NO_ROW. */
uint32_t table_find(const struct table *, const void *key, size_t size);

/* The count of a key, or 0 if it has no row. */
uint64_t table_count(const struct table *, const void *key, size_t size);

/* It lasts until the next addition, and is aligned as the sizes are. */
static inline const void *
table_key(const struct table *table, uint32_t row)
{
	return (table->keys + table->rows[row].start);
}

/* The least memory that its contents take, however it has grown. */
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

/* Empties a table, and keeps its memory. */
void table_clear(struct table *);
void table_release(struct table *);

/* The hash of the counting loop. */

/* 2^64 times the fractions of the golden ratio and of the square root of 3. */
#define HASH_STEP 0x9e3779b97f4a7c15U
#define HASH_TWIST 0xbb67ae8584caa73bU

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
 * Of a multiple of 4 bytes, and a number. It is a sum of products of pairs of
 * words, so no product waits for another. The last pair may overlap the one
 * before.
 */
static inline uint64_t
hash_of(const void *bytes, size_t size, uint64_t number)
{
	uint64_t salt = (uintptr_t)&hash_salt * HASH_STEP, sum = size + number;
	uint64_t last[2] = { 0, 0 };
	const uint8_t *key = bytes;

	for (size_t at = 0; at + 16 < size; at += 16, salt += HASH_STEP)
		sum += host_fold(hash_word_at(key + at) ^ salt,
		    hash_word_at(key + at + 8) ^ salt ^ HASH_TWIST);
	if (size >= 8) {
		last[0] = hash_word_at(key + (size >= 16 ? size - 16 : 0));
		last[1] = hash_word_at(key + size - 8);
	} else if (size > 0) {
		memcpy(last, key, 4);
	}
	sum += host_fold(last[0] ^ salt, last[1] ^ salt ^ HASH_TWIST);
	return (host_fold(sum, HASH_STEP));
}

#endif
