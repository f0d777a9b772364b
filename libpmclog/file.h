/* An open log: what the first pass learns and every reader shares. */
#ifndef LIBPMCLOG_FILE_H
#define LIBPMCLOG_FILE_H

#include "counters.h"
#include "moment.h"
#include "parser.h"

/* Small enough to stay in a core's cache between reading and use. */
#define BLOCK_MAX ((size_t)256 * 1024)

/* A run of sound records, and the state in which to start on it. */
struct block {
	uint64_t offset;
	uint32_t size;
	struct parser_state state;
};

/* A record of the history, kept in memory. */
struct kept {
	struct moment moment;
	struct parser_state state;
	uint32_t length;
	uint8_t *bytes;
};

struct pmclog_file {
	int fd;
	uint64_t size;
	struct pmclog_part *parts;
	size_t part_count;
	struct block *blocks;
	size_t block_count;
	struct kept *history;
	size_t history_count;
	struct pmclog_error *flaws;
	size_t flaw_count;
	struct counters counters;
};

/* The first pass: calls the three below, in file order. */
struct pmclog_error file_scan(struct pmclog_file *);

/* These fail only when memory runs out. before is the parser's state. */
bool file_add_to_block(struct pmclog_file *, const struct parser_state *before,
    const struct pmclog_record *);
bool file_add_record(struct pmclog_file *, const struct parser_state *before,
    const struct pmclog_record *);
bool file_add_flaw(struct pmclog_file *, struct pmclog_error);

/* Puts the history in order and settles the counters, after the last record. */
bool file_finish(struct pmclog_file *);

struct pmclog_part part_of(const struct pmclog_record *initialize);

#endif
