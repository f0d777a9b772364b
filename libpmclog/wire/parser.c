/* SPDX-License-Identifier: BSD-2-Clause */
/* Frames records, and follows a file from one log's format to the next. */
#include <string.h>

#include "compat/clock.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/cursor.h"

#include "layout.h"
#include "parser.h"
#include "preamble.h"

/* No field of a log gives the kernel's word size, but some records show it. */

struct word_size {
	uint8_t bytes; /* 0 if the record says nothing */
	bool certain;
};

/* Of ABI 9 and 10. Only i386 has a 32-bit time_t. */
#define I386_INITIALIZE_LENGTH 104

/* What a log's first record implies. */
static struct word_size
word_size_of_start(const struct pmclog_record *record)
{
	enum pmclog_family family = pmclog_cpu_family(record->cputype);

	if (record->length == I386_INITIALIZE_LENGTH ||
	    family == PMCLOG_FAMILY_ARMV7)
		return ((struct word_size){ .bytes = 4, .certain = true });
	return ((struct word_size){ .bytes = 8,
	    .certain = family == PMCLOG_FAMILY_ARMV8 ||
		(family == PMCLOG_FAMILY_X86 && record->format.abi != 3) });
}

/*
 * Where a 32-bit kernel starts the path, a 64-bit one has part of an address or
 * a pmcid. Those have a byte of all zeros or all ones, which text has not.
 */
static bool
is_text(struct cursor c, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		uint8_t byte = cursor_get8(&c);

		if (byte < ' ' || byte == 0xff)
			return (false);
	}
	return (true);
}

/*
 * The second word of a chain is a 32-bit caller, or the top of a 64-bit leaf:
 * small in a program, and ones or a region's number in a kernel.
 */
static struct word_size
of_chain(struct cursor c)
{
	uint32_t high;

	if (c.left % 8 != 0)
		return ((struct word_size){ .bytes = 4, .certain = false });
	high = cursor_get_split(&c) >> 32;
	if (high <= 0xffff || high >= 0xffff0000 || (high & 0xffff) == 0)
		return ((struct word_size){ .bytes = 8, .certain = false });
	return ((struct word_size){ .bytes = 4, .certain = false });
}

/*
 * What the body of a record of this layout shows. Walks the record as a 32-bit
 * kernel's, and looks at what is left.
 */
static struct word_size
word_size_of_body(const struct field *field, struct cursor c)
{
	size_t extra = 0; /* bytes that a 64-bit kernel would have added */

	for (; field->kind != FIELD_END && field->kind != FIELD_PATH; field++) {
		if (field->kind == FIELD_CHAIN)
			return (of_chain(c));
		if (field->kind == FIELD_ADDRESS || field->kind == FIELD_PC)
			extra += 4;
		cursor_take(&c, 4);
	}
	if (extra == 0)
		return ((struct word_size){ .bytes = 0, .certain = false });
	if (field->kind == FIELD_END)
		return ((struct word_size){ .bytes = c.left < extra ? 4 : 8,
		    .certain = true });
	return ((struct word_size){
	    .bytes = c.left <= extra || is_text(c, extra) ? 4 : 8,
	    .certain = true });
}

/* The lengths of INITIALIZE: two in ABI 9 and 10, and one in ABI 3. */
#define WIDE_START_LENGTH 104
#define WIDEST_START_LENGTH 112
#define ABI3_START_LENGTH 20

#define LIKELY_VERSION_MAX 99

struct header {
	bool big_endian;
	unsigned type;
	size_t length;
};

/* A length is a multiple of 4 and the magic is not, so only one order fits. */
static inline bool
get_header(const uint8_t *bytes, struct header *header)
{
	struct cursor c = cursor_on(bytes, 4, bytes[0] == HEADER_MAGIC);
	uint32_t word = cursor_get32(&c);

	*header = (struct header){ .big_endian = c.big_endian,
		.type = word >> 16 & 0xff,
		.length = word & 0xffff };
	return (word >> 24 == HEADER_MAGIC && header->length % 4 == 0 &&
	    header->length >= layout_header_size(3));
}

static enum parsed
take_preamble(const uint8_t *bytes, size_t size, struct pmclog_record *record)
{
	size_t room = MIN(size, PMCLOG_RECORD_MAX);

	if (!preamble_starts(bytes, size))
		return (PARSED_DAMAGE);
	if ((record->length = preamble_length(bytes, room)) > 0)
		return (PARSED_PREAMBLE);
	return (room == PMCLOG_RECORD_MAX ? PARSED_DAMAGE : PARSED_TOO_FEW);
}

/* Whether this could be an INITIALIZE, whose number differs by ABI. */
static inline bool
could_start_log(const struct parser_state *state, const struct header *header)
{
	if (header->type != 2 && header->type != 3)
		return (false);
	if (state->parts == 0)
		return (true);
	return (header->type == 2 ? header->length == ABI3_START_LENGTH :
				    header->length >= WIDE_START_LENGTH);
}

static inline bool
continues_log(const struct parser_state *state, const struct header *header)
{
	return (state->format.abi != 0 &&
	    header->big_endian == state->format.big_endian &&
	    header->length >= layout_header_size(state->format.abi));
}

/* The version in an INITIALIZE, or 0 if what stands there is none. */
static uint32_t
get_version(const uint8_t *bytes, const struct header *header)
{
	struct cursor c = cursor_on(bytes, header->length, header->big_endian);
	uint32_t version;

	cursor_take(&c, header->length >= WIDE_START_LENGTH ? 16 : 12);
	version = cursor_get32(&c);
	return (version >> 24 == 0 || (version & 0xff00) != 0 ? 0 : version);
}

static void
learn_word_size(struct parser_state *state, struct word_size size)
{
	if (size.bytes == 0)
		return;
	state->format.word_size = size.bytes;
	state->word_size_known = size.certain;
}

/* Derives what ABI 3 does not log. */
static void
complete_abi3(struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_INITIALIZE) {
		record->tsc_freq = NANOSECONDS;
		record->sec = (int64_t)(record->time / NANOSECONDS);
		record->nsec = record->time % NANOSECONDS;
	} else if (record->type == PMCLOG_TYPE_PCSAMPLE) {
		record->flags = record->flags != 0 ? PMCLOG_SAMPLE_USER : 0;
		/* The counter of a process has all ones for its CPU. */
		if (record->pmcid >> 24 != 0xff)
			record->cpu = record->pmcid >> 24;
	}
}

/* Decodes a record under state, which becomes the parser's if that works. */
static inline enum parsed
take_record(struct parser *parser, struct parser_state state,
    const uint8_t *bytes, const struct header *header,
    struct pmclog_record *record)
{
	static const struct pmclog_record blank = { .text = "" };
	unsigned abi = state.format.abi;
	enum pmclog_type type = layout_type(abi, header->type);
	const struct field *layout = layout_of(abi, type);
	struct cursor c = cursor_on(bytes + 4, header->length - 4,
	    header->big_endian);

	*record = blank;
	record->type = type;
	record->time = layout_get_time(&c, abi);
	record->wire_type = header->type;
	record->part = state.parts - 1;
	record->length = header->length;
	record->bytes = bytes;
	if (layout != NULL && !state.word_size_known)
		learn_word_size(&state, word_size_of_body(layout, c));
	record->format = state.format;
	if (layout != NULL && !decode_body(layout, c, &parser->spill, record))
		return (PARSED_DAMAGE);
	if (abi == 3)
		complete_abi3(record);
	parser->state = state;
	return (PARSED_RECORD);
}

static enum parsed
take_start(struct parser *parser, const uint8_t *bytes,
    const struct header *header, struct pmclog_record *record)
{
	uint32_t version = get_version(bytes, header);
	struct parser_state state = {
		.format = { .abi = version >> 24,
		    .word_size = 8,
		    .big_endian = header->big_endian },
		.word_size_known = true,
		.parts = parser->state.parts + 1,
	};

	record->version = version;
	record->length = header->length;
	if (!layout_knows_abi(version >> 24))
		return (PARSED_VERSION);
	if (layout_type(version >> 24, header->type) !=
		PMCLOG_TYPE_INITIALIZE ||
	    take_record(parser, state, bytes, header, record) != PARSED_RECORD)
		return (PARSED_DAMAGE);
	learn_word_size(&parser->state, word_size_of_start(record));
	record->format = parser->state.format;
	return (PARSED_RECORD);
}

enum parsed
parser_next(struct parser *parser, const uint8_t *bytes, size_t size,
    struct pmclog_record *record)
{
	struct header header;
	bool could_start;

	if (size < 4)
		return (PARSED_TOO_FEW);
	if (!get_header(bytes, &header))
		return (take_preamble(bytes, size, record));
	could_start = could_start_log(&parser->state, &header);
	if (!could_start && !continues_log(&parser->state, &header))
		return (PARSED_DAMAGE);
	if (size < header.length)
		return (PARSED_TOO_FEW);
	if (could_start && get_version(bytes, &header) != 0)
		return (take_start(parser, bytes, &header, record));
	if (!continues_log(&parser->state, &header) ||
	    layout_type(parser->state.format.abi, header.type) ==
		PMCLOG_TYPE_INITIALIZE)
		return (PARSED_DAMAGE);
	return (take_record(parser, parser->state, bytes, &header, record));
}

bool
parser_could_start(const struct parser_state *state, const uint8_t *bytes,
    size_t size)
{
	struct header header;

	if (size < 4)
		return (true);
	if (!get_header(bytes, &header))
		return (preamble_starts(bytes, 4));
	return (continues_log(state, &header) ||
	    could_start_log(state, &header));
}

size_t
parser_claimed_length(const uint8_t *bytes, size_t size)
{
	struct header header;

	return (size >= 4 && get_header(bytes, &header) ? header.length : 0);
}

bool
parser_claims_sample(const uint8_t *bytes, size_t size)
{
	struct header header;

	return (size >= 4 && get_header(bytes, &header) &&
	    header.type == PMCLOG_TYPE_CALLCHAIN);
}

bool
parser_claims_known(const struct parser_state *state, const uint8_t *bytes)
{
	struct header header;

	return (get_header(bytes, &header) && continues_log(state, &header) &&
	    layout_type(state->format.abi, header.type) != PMCLOG_TYPE_UNKNOWN);
}

bool
parser_starts_preamble(const uint8_t *bytes, size_t size)
{
	return (size >= 4 && preamble_starts(bytes, 4));
}

static inline bool
claims_start(const uint8_t *bytes)
{
	static const struct parser_state after_a_log = { .parts = 1 };
	struct header header;

	return (get_header(bytes, &header) &&
	    could_start_log(&after_a_log, &header) &&
	    header.length <= WIDEST_START_LENGTH);
}

/* It is asked at each byte, so single bytes are tested first. */
static inline bool
claims_log(const uint8_t *bytes)
{
	if (bytes[0] == HEADER_MAGIC || bytes[3] == HEADER_MAGIC)
		return (claims_start(bytes));
	return ((bytes[0] == 'L' || bytes[0] == 'P') &&
	    preamble_starts(bytes, 4));
}

size_t
parser_find_start(const uint8_t *bytes, size_t size)
{
	for (size_t at = 0; at + 4 <= size; at++)
		if (claims_start(bytes + at))
			return (at);
	return (size);
}

size_t
parser_find_log(const uint8_t *bytes, size_t size, size_t at)
{
	for (; at + 4 <= size; at++)
		if (claims_log(bytes + at))
			return (at);
	return (size);
}

/*
 * Whether a word may start with `size` bytes, fewer than four. They are
 * completed from a word of each kind. A last zero is taken for no length, since
 * nearly all records end in one. Only a log is expected after a CLOSELOG.
 */
static bool
may_start_word(const struct parser_state *state, const uint8_t *bytes,
    size_t size, bool is_closing)
{
	static const uint8_t words[][4] = {
		{ WIDEST_START_LENGTH, 0, 3, HEADER_MAGIC },
		{ ABI3_START_LENGTH, 0, 2, HEADER_MAGIC },
		{ HEADER_MAGIC, 3, 0, WIDEST_START_LENGTH },
		{ HEADER_MAGIC, 2, 0, ABI3_START_LENGTH },
		{ 'L', 'C', 'M', 'P' },
		{ 'P', 'M', 'C', 'L' },
	};
	uint8_t word[4];

	for (size_t i = 0; i < nitems(words); i++) {
		memcpy(word, words[i], sizeof(word));
		memcpy(word, bytes, size);
		if (claims_log(word) ||
		    (!is_closing && parser_claims_known(state, word)))
			return (true);
	}
	return (false);
}

bool
parser_may_hide(const struct parser_state *state, const uint8_t *bytes,
    size_t length)
{
	struct header header;
	bool is_closing = get_header(bytes, &header) &&
	    layout_type(state->format.abi, header.type) == PMCLOG_TYPE_CLOSELOG;

	for (size_t at = 1; at + 4 <= length; at++)
		if (claims_log(bytes + at) ||
		    parser_claims_known(state, bytes + at))
			return (true);
	for (size_t size = 1; size < 4; size++)
		if (may_start_word(state, bytes + length - size, size,
			is_closing))
			return (true);
	return (false);
}

/*
 * Whether the next word confirms what was parsed among other bytes. To take a
 * field for a log of unknown version would cost all that follows, so that needs
 * a likely version, and a next record that is not the same field again.
 */
static bool
is_confirmed(const struct parser_state *state, enum parsed parsed,
    const struct pmclog_record *record, const uint8_t *next, size_t left)
{
	if (parsed == PARSED_VERSION)
		return (record->version >> 24 <= LIKELY_VERSION_MAX &&
		    parser_claimed_length(next, left) > 0 &&
		    !claims_start(next));
	if (parsed == PARSED_PREAMBLE)
		return (left >= 4 && claims_start(next));
	return (parser_could_start(state, next, left));
}

bool
parser_resync(const struct parser_state *state, const uint8_t *bytes,
    size_t size, bool at_end, size_t limit, size_t *at)
{
	struct pmclog_record record;
	struct parser trial;

	for (; *at < limit; ++*at) {
		size_t left = size - *at;
		enum parsed parsed;

		trial.state = *state;
		parsed = parser_next(&trial, bytes + *at, left, &record);
		if (parsed == PARSED_TOO_FEW && !at_end)
			return (false);
		if (parsed == PARSED_TOO_FEW || parsed == PARSED_DAMAGE ||
		    (parsed == PARSED_RECORD &&
			record.type == PMCLOG_TYPE_UNKNOWN))
			continue;
		left -= record.length;
		if (left < 4 && !at_end)
			return (false);
		if (is_confirmed(&trial.state, parsed, &record,
			bytes + size - left, left))
			return (true);
	}
	return (false);
}
