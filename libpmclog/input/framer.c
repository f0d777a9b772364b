/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A field may hold any bytes, also those of a header. So a record that decodes
 * is given up only for what no valid log has: no header follows it, and a true
 * record starts inside it. The exception is a whole INITIALIZE inside it.
 */
#include "compat/clock.h"
#include "libpmclog/support/array.h"

#include "framer.h"
#include "magic.h"
#include "textmode.h"

/* This many records in a row are no accident. */
#define RUN_LENGTH 3

/* No version has had a patch level, or a minor number above 15. */
#define UNUSED_VERSION_BITS 0x00f0ffff

/* What the first bytes available are. */
struct verdict {
	enum {
		VERDICT_UNSURE, /* until there are more */
		VERDICT_VALID,
		VERDICT_INVALID,
		VERDICT_CUT_BY_END
	} kind;
	size_t skip;	   /* if invalid: no record starts in this many bytes */
	const char *cause; /* if invalid: see textmode.h; or NULL */
};

#define VERDICT(kind, ...) ((struct verdict){ VERDICT_##kind, __VA_ARGS__ })

static void
advance(struct framer *framer, size_t size)
{
	framer->bytes += size;
	framer->size -= size;
	framer->offset += size;
}

/*
 * Whether a record that decodes starts there, and a header or the end follows.
 */
static enum answer
is_true_record(const struct framer *framer, const struct parser_state *state,
    size_t start)
{
	size_t at = start;

	if (parser_resync(state, framer->bytes, framer->size, framer->at_end,
		start + 1, &at))
		return (ANSWER_YES);
	return (at == start ? ANSWER_UNSURE : ANSWER_NO);
}

/*
 * Whether the true start of a log at `at` has values that a kernel would write.
 * That of ABI 3 is so short that a CPU type of 0 is taken for a field's zeros.
 */
static bool
is_likely_start(const struct framer *framer, size_t at)
{
	struct pmclog_record record;
	struct parser trial;
	enum parsed parsed;

	trial.state = framer->before;
	parsed = parser_next(&trial, framer->bytes + at, framer->size - at,
	    &record);
	if (parsed == PARSED_PREAMBLE)
		return (true);
	if ((record.version & UNUSED_VERSION_BITS) != 0)
		return (false);
	return (parsed == PARSED_VERSION ||
	    (record.type == PMCLOG_TYPE_INITIALIZE &&
		record.cputype <= UINT16_MAX && record.nsec < NANOSECONDS &&
		(record.cputype != 0 || record.format.abi != 3)));
}

/* Finds the first true start of a log that lies inside `length` bytes. */
static enum answer
find_log(const struct framer *framer, size_t length, size_t *at)
{
	size_t size = MIN(framer->size, length + 3);

	for (*at = 1; (*at = parser_find_log(framer->bytes, size, *at)) < size;
	     ++*at) {
		enum answer answer = is_true_record(framer, &framer->before,
		    *at);

		if (answer == ANSWER_UNSURE ||
		    (answer == ANSWER_YES && is_likely_start(framer, *at)))
			return (answer);
	}
	return (ANSWER_NO);
}

/* Counts the records in a row from *at on, until one ends at or past `end`. */
static size_t
follow_run(const struct framer *framer, size_t *at, size_t end)
{
	struct pmclog_record record;
	struct parser trial;
	size_t count = 0;

	for (trial.state = framer->before; *at < end; count++) {
		enum parsed parsed = parser_next(&trial, framer->bytes + *at,
		    end - *at, &record);

		if (parsed != PARSED_RECORD && parsed != PARSED_PREAMBLE)
			break;
		*at += record.length;
	}
	return (count);
}

static bool
run_ends_at(const struct framer *framer, size_t at, size_t end)
{
	follow_run(framer, &at, end);
	return (at == end);
}

/*
 * A header follows the record. But the length of a truncated record may happen
 * to reach a record of the log that was joined to it, or a field there that
 * looks like a header. It would hardly reach past all that precedes that log's
 * samples, so a sample before a sample is valid; prescan.h relies on that.
 */
static struct verdict
check_followed(const struct framer *framer, size_t length)
{
	const struct parser_state *state = &framer->parser.state;
	const uint8_t *next = framer->bytes + length;
	size_t left = framer->size - length, log;
	enum answer answer;

	if (parser_claims_sample(framer->bytes, length) &&
	    parser_claims_sample(next, left))
		return (VERDICT(VALID));
	if ((answer = find_log(framer, length, &log)) != ANSWER_YES)
		return (answer == ANSWER_NO ? VERDICT(VALID) : VERDICT(UNSURE));
	if (run_ends_at(framer, log, length) ||
	    (left < 4 && run_ends_at(framer, log, framer->size)))
		return (VERDICT(INVALID, log));
	if (left < 4)
		return (VERDICT(VALID));
	if ((answer = is_true_record(framer, state, length)) != ANSWER_NO)
		return (answer == ANSWER_YES ? VERDICT(VALID) :
					       VERDICT(UNSURE));
	if (parser_claimed_length(next, left) > left &&
	    parser_claims_known(state, next))
		return (VERDICT(VALID)); /* the input ends inside the next */
	return (VERDICT(INVALID, log));
}

/* Either the bytes after the record are damaged, or its length is wrong. */
static struct verdict
check_unfollowed(const struct framer *framer, size_t length)
{
	const char *cause;
	size_t at;
	enum answer answer = find_log(framer, length, &at);

	if (answer != ANSWER_NO)
		return (answer == ANSWER_YES ? VERDICT(INVALID, at) :
					       VERDICT(UNSURE));
	answer = textmode_shifted(framer->bytes, framer->size, framer->at_end,
	    &cause);
	if (answer != ANSWER_NO)
		return (answer == ANSWER_YES ? VERDICT(INVALID, 1, cause) :
					       VERDICT(UNSURE));
	at = 1;
	if (parser_resync(&framer->before, framer->bytes, framer->size,
		framer->at_end, length, &at))
		return (VERDICT(INVALID, at));
	return (at == length ? VERDICT(VALID) : VERDICT(UNSURE));
}

/* If not, the record is valid whatever follows it. */
static bool
is_doubtful(const struct framer *framer, size_t length)
{
	return (parser_may_hide(&framer->parser.state, framer->bytes, length) ||
	    textmode_may_have_grown(framer->bytes, length));
}

/* Of a record or a preamble that decodes. */
static struct verdict
check_whole(const struct framer *framer, size_t length)
{
	size_t left = framer->size - length;
	struct verdict verdict;

	if (left < 4 && !framer->at_end)
		verdict = VERDICT(UNSURE);
	else if (parser_could_start(&framer->parser.state,
		     framer->bytes + length, left))
		verdict = check_followed(framer, length);
	else
		verdict = check_unfollowed(framer, length);
	if (verdict.kind != VERDICT_VALID && !is_doubtful(framer, length))
		return (VERDICT(VALID));
	return (verdict);
}

/* The input ends inside the record, unless its length is wrong. */
static struct verdict
check_incomplete(const struct framer *framer)
{
	size_t size = framer->size, at;

	if (!framer->at_end)
		return (VERDICT(UNSURE));
	if (find_log(framer, size, &at) == ANSWER_YES)
		return (VERDICT(INVALID, at));
	for (at = 1; parser_resync(&framer->before, framer->bytes, size, true,
		 size, &at);
	     at++) {
		size_t end = at;

		if (follow_run(framer, &end, size) >= RUN_LENGTH || end == size)
			return (VERDICT(INVALID, at));
	}
	return (VERDICT(CUT_BY_END));
}

/* Of bytes that do not decode. It only remains to name the cause. */
static struct verdict
check_invalid(const struct framer *framer)
{
	const char *cause = NULL;
	enum answer answer = textmode_shifted(framer->bytes, framer->size,
	    framer->at_end, &cause);

	if (answer == ANSWER_UNSURE ||
	    (framer->size < TEXTMODE_WORD_MAX && !framer->at_end))
		return (VERDICT(UNSURE));
	if (answer == ANSWER_NO)
		cause = textmode_encoded(framer->bytes, framer->size);
	return (VERDICT(INVALID, 1, cause));
}

static enum framed
set_flaw(struct framer *framer, enum framed framed, enum pmclog_fault fault)
{
	framer->flaw = (struct pmclog_error){ .fault = fault,
		.offset = framer->offset };
	return (framed);
}

/* A log that cannot be read does not cost those that it is joined to. */
static enum framed
enter_unknown_log(struct framer *framer, uint32_t version)
{
	set_flaw(framer, FRAMED_FLAW, PMCLOG_FAULT_VERSION);
	framer->flaw.value = version;
	if (framer->parser.state.parts == 0)
		return (FRAMED_REFUSED);
	parser_abandon_log(&framer->parser.state);
	framer->place = FRAMER_IN_UNKNOWN_LOG;
	advance(framer, 1);
	return (FRAMED_FLAW);
}

/* How far bytes that are no record may reach, if they were only cut short. */
static size_t
cut_length(const struct framer *framer)
{
	if (parser_starts_preamble(framer->bytes, framer->size))
		return (PMCLOG_RECORD_MAX);
	return (MAX(parser_claimed_length(framer->bytes, framer->size),
	    framer->offset > 0 ? 4U : 0U));
}

/*
 * Goes on to the next true record, or to the end. If a log starts before the
 * record's claimed end, the record was only cut short, which is no damage.
 */
static enum framed
skip(struct framer *framer)
{
	size_t at = 0, limit = framer->size;
	bool is_found;

	if (framer->place == FRAMER_IN_CUT)
		limit = MIN(limit,
		    MAX(framer->cut_end, framer->offset) - framer->offset);
	is_found = parser_resync(&framer->parser.state, framer->bytes,
	    framer->size, framer->at_end, limit, &at);
	advance(framer, at);
	if (framer->place != FRAMER_IN_CUT) {
		if (!is_found && !framer->at_end)
			return (FRAMED_NEEDS_MORE);
		framer->flaw.value = framer->offset - framer->flaw.offset;
	} else if (is_found && parser_find_log(framer->bytes, 4, 0) == 0) {
		framer->flaw.fault = PMCLOG_FAULT_CUT_SHORT;
	} else if (is_found || framer->at_end ||
	    framer->offset >= framer->cut_end) {
		framer->place = FRAMER_IN_DAMAGE;
		return (FRAMED_DAMAGE_STARTS);
	} else {
		return (FRAMED_NEEDS_MORE);
	}
	framer->place = FRAMER_AT_RECORD;
	return (FRAMED_FLAW);
}

static enum framed
enter_flaw(struct framer *framer, struct verdict verdict)
{
	set_flaw(framer, FRAMED_FLAW, PMCLOG_FAULT_DAMAGE);
	framer->flaw.detail = verdict.cause;
	framer->place = FRAMER_IN_CUT;
	framer->cut_end = framer->offset;
	if (verdict.cause == NULL)
		framer->cut_end += cut_length(framer);
	else if (parser_find_log(framer->bytes, 4, 0) == 0)
		parser_abandon_log(&framer->parser.state);
	advance(framer, verdict.skip);
	return (skip(framer));
}

static enum framed
take(struct framer *framer, struct pmclog_record *record)
{
	struct verdict verdict;
	enum parsed parsed;

	framer->before = framer->parser.state;
	parsed = parser_next(&framer->parser, framer->bytes, framer->size,
	    record);
	if (parsed == PARSED_RECORD || parsed == PARSED_PREAMBLE)
		verdict = check_whole(framer, record->length);
	else if (parsed == PARSED_TOO_FEW)
		verdict = check_incomplete(framer);
	else
		verdict = check_invalid(framer);

	if (verdict.kind == VERDICT_VALID) {
		record->offset = framer->offset;
		record->bytes = framer->bytes;
		advance(framer, record->length);
		return (parsed == PARSED_RECORD ? FRAMED_RECORD :
						  FRAMED_PREAMBLE);
	}
	framer->parser.state = framer->before;
	if (verdict.kind == VERDICT_UNSURE)
		return (FRAMED_NEEDS_MORE);
	if (verdict.kind == VERDICT_CUT_BY_END)
		return (set_flaw(framer, FRAMED_END, PMCLOG_FAULT_CUT_SHORT));
	if (parsed == PARSED_VERSION && verdict.cause == NULL)
		return (enter_unknown_log(framer, record->version));
	return (enter_flaw(framer, verdict));
}

enum framed
framer_next(struct framer *framer, struct pmclog_record *record)
{
	if (framer->place == FRAMER_AT_START && framer->size > 0) {
		enum answer is_log = magic_is_log(framer->bytes, framer->size,
		    framer->at_end, &framer->flaw);

		if (is_log != ANSWER_YES)
			return (is_log == ANSWER_NO ? FRAMED_REFUSED :
						      FRAMED_NEEDS_MORE);
		framer->place = FRAMER_AT_RECORD;
	}
	if (framer->place == FRAMER_IN_CUT || framer->place == FRAMER_IN_DAMAGE)
		return (skip(framer));
	if (framer->place == FRAMER_IN_UNKNOWN_LOG &&
	    skip(framer) == FRAMED_NEEDS_MORE)
		return (FRAMED_NEEDS_MORE);
	if (framer->size > 0)
		return (take(framer, record));
	if (!framer->at_end)
		return (FRAMED_NEEDS_MORE);
	return (set_flaw(framer, FRAMED_END,
	    framer->offset == 0 ? PMCLOG_FAULT_EMPTY : PMCLOG_FAULT_NONE));
}
