/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A plain sample is a valid CALLCHAIN with no payloads, like nearly all records
 * of a large log. Both passes decode those by this shortcut, which must agree
 * with the table of layouts; tests/unit/prescan.c checks that.
 */
#pragma once

#include "libpmclog/support/cursor.h"

#include "layout.h"

/* The fields before the chain. ABI 3 has 8 bytes less. */
#define PLAIN_HEAD 32

struct plain {
	uint64_t time;
	uint32_t pid, tid, pmcid, cpuflags;
	uint32_t length, depth;
	const uint8_t *chain;
};

static inline bool
plain_starts(uint32_t first_word)
{
	return (first_word >> 16 ==
	    (HEADER_MAGIC << 8 | PMCLOG_TYPE_CALLCHAIN));
}

/*
 * The word size must be known. Returns false to leave the bytes to the parser.
 */
static inline bool
plain_get(struct pmclog_format format, const uint8_t *bytes, size_t size,
    struct plain *plain)
{
	struct cursor c = cursor_on(bytes, PLAIN_HEAD, format.big_endian);
	uint32_t first_word, chain_size;

	if (size < PLAIN_HEAD)
		return (false);
	first_word = cursor_get32(&c);
	plain->length = first_word & 0xffff;
	plain->time = layout_get_time(&c, format.abi);
	plain->pid = cursor_get32(&c);
	plain->tid = format.abi == 3 ? 0 : cursor_get32(&c);
	plain->pmcid = cursor_get32(&c);
	plain->cpuflags = cursor_get32(&c);
	plain->chain = c.at;
	chain_size = plain->length - (c.at - bytes); /* huge, if too short */
	plain->depth = format.word_size == 8 ? chain_size / 8 : chain_size / 4;
	return (plain_starts(first_word) && plain->length <= size &&
	    plain->depth <= PMCLOG_DEPTH_MAX &&
	    (chain_size & (format.word_size - 1)) == 0 &&
	    (plain->cpuflags & PMCLOG_SAMPLE_MULTIPART) == 0);
}
