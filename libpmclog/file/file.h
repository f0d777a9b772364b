/* SPDX-License-Identifier: BSD-2-Clause */
/* An open log: what the first pass learns and every reader shares. */
#pragma once

#include "libpmclog/events/counters.h"
#include "libpmclog/input/members.h"
#include "libpmclog/support/array.h"
#include "libpmclog/wire/parser.h"
#include "libpmclog/wire/part.h"

#include "prescan.h"

/* Small enough to stay in a core's cache between reading and use. */
#define BLOCK_MAX (2 * PRESCAN_WINDOW)

/*
 * Consecutive valid records of one part, which all need the same parser state.
 */
struct block {
	uint64_t offset;
	uint64_t earliest; /* the least sort_time() in it */
	uint32_t size;
	uint32_t part;
	struct parser_state state;
};

/* A log's first record sorts first, whatever its stamp. */
static inline uint64_t
sort_time(const struct pmclog_record *record)
{
	return (record->type == PMCLOG_TYPE_INITIALIZE ? 0 : record->time);
}

/* A record of the history, kept in memory. */
struct kept {
	struct pmclog_moment moment;
	struct parser_state state;
	uint32_t length;
	uint8_t *bytes;
};

struct pmclog_file {
	int fd;
	const char *memory;  /* the log, if it has no descriptor */
	uint64_t base, size; /* of the log in it */
	uid_t owner;	     /* of what was opened, not of a copy */
	struct members members;
	struct pmclog_part *parts;
	size_t part_count;
	struct block *blocks;
	size_t block_count;
	struct kept *history;
	size_t history_count;
	struct pmclog_error *flaws;
	size_t flaw_count;
	struct counters counters;
	struct pending_header header;
	struct pmclog_watcher watcher;
	unsigned threads; /* for the first pass */
};

/* The first pass: calls the three below, in file order. */
struct pmclog_error file_scan(struct pmclog_file *file);

/*
 * These fail only if out of memory. `before` is the parser's state before
 * `record`.
 */
bool file_add_record(struct pmclog_file *file,
    const struct parser_state *before, const struct pmclog_record *record);
bool file_add_run(struct pmclog_file *file, const struct parser_state *state,
    const struct sample_run *run);
bool file_add_flaw(struct pmclog_file *file, struct pmclog_error flaw);

/* No error, or the limit that the file has passed. */
struct pmclog_error file_check_limits(const struct pmclog_file *file);

/* Sorts the history and finishes the counters, after the last record. */
bool file_finish(struct pmclog_file *file);

/*
 * Names events and sets clock rates as an archive says. Fails if out of memory.
 */
bool file_apply_manifest(struct pmclog_file *file);

/* Reads bytes that the first pass has seen. */
struct pmclog_error file_read_again(const struct pmclog_file *file,
    void *buffer, size_t size, uint64_t offset);
