/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the records in a run of bytes. It does no I/O, so files and streams
 * share it, and its state is small enough to keep at every split point.
 */
#pragma once

#include "decode.h"

/* Given this many bytes, no function here needs more. */
#define PARSER_LOOKAHEAD ((size_t)PMCLOG_RECORD_MAX + 4)

/* All zero before a file's first record. */
struct parser_state {
	struct pmclog_format format;
	bool word_size_known;
	uint32_t parts;
};

struct parser {
	struct parser_state state;
	struct spill spill;
};

enum answer {
	ANSWER_NO,
	ANSWER_YES,
	ANSWER_UNSURE /* until there are more bytes */
};

enum parsed {
	PARSED_RECORD,
	PARSED_PREAMBLE, /* the header of `pmc record`; only length is set */
	PARSED_TOO_FEW,	 /* more bytes are needed */
	PARSED_DAMAGE,
	PARSED_VERSION /* a log of unknown ABI; version and length are set */
};

/*
 * Decodes the record at `bytes`, except for its offset and counter. Only
 * PARSED_RECORD changes the state.
 */
enum parsed parser_next(struct parser *parser, const uint8_t *bytes,
    size_t size, struct pmclog_record *record);

/* Whether the first word could start a record or a log; true if it is cut. */
bool parser_could_start(const struct parser_state *state, const uint8_t *bytes,
    size_t size);

/* The length in the first word, if that is a record's; or else 0. */
size_t parser_claimed_length(const uint8_t *bytes, size_t size);

/* Whether the first word is that of a CALLCHAIN. */
bool parser_claims_sample(const uint8_t *bytes, size_t size);

/* Whether the four `bytes` are the header of a known type in this log. */
bool parser_claims_known(const struct parser_state *state,
    const uint8_t *bytes);

/* Whether the first word is that of the header of `pmc record`. */
bool parser_starts_preamble(const uint8_t *bytes, size_t size);

/*
 * Whether a log or another record may start inside the `length` bytes of a
 * record, even in the last of them.
 */
bool parser_may_hide(const struct parser_state *state, const uint8_t *bytes,
    size_t length);

/* The offset of the first word of an INITIALIZE; or `size`. */
size_t parser_find_start(const uint8_t *bytes, size_t size);

/* The offset, from `at` on, of the first word of a log; or `size`. */
size_t parser_find_log(const uint8_t *bytes, size_t size, size_t at);

/* After PARSED_VERSION: nothing is a record until another log starts. */
static inline void
parser_abandon_log(struct parser_state *state)
{
	state->format.abi = 0;
}

static inline bool
parser_states_equal(const struct parser_state *a, const struct parser_state *b)
{
	return (a->parts == b->parts && a->format.abi == b->format.abi &&
	    a->format.word_size == b->format.word_size &&
	    a->word_size_known == b->word_size_known);
}

/*
 * Searches from `*at` to before `limit` for a valid record of a known type that
 * is followed by another or by the end of the input. Leaves `*at` on that
 * record, at `limit`, or where it needs more bytes.
 */
bool parser_resync(const struct parser_state *state, const uint8_t *bytes,
    size_t size, bool at_end, size_t limit, size_t *at);
