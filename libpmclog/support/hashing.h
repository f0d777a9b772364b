/* The hash of the counting loop. */
#ifndef LIBPMCLOG_SUPPORT_HASHING_H
#define LIBPMCLOG_SUPPORT_HASHING_H

#include <string.h>

#include "compat/host.h"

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
