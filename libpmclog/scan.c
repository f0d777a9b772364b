/*
 * The first pass. It hops from record to record, and parts the sound ones from
 * damage, so that readers meet only the former.
 */
#include <errno.h>

#include "compat/array.h"

#include "file.h"
#include "foreign.h"
#include "io.h"

/* Room to seek a true record anywhere inside a doubtful one. */
#define DOUBT_WINDOW (2 * PARSER_LOOKAHEAD)

struct scan {
	struct pmclog_file *file;
	struct pmclog_error error;
	struct parser parser;
	struct skim skim;
	bool noted[UINT8_MAX + 1]; /* the unknown types met so far */
	bool noted_version;
	uint64_t offset;      /* of the next record */
	const uint8_t *bytes; /* the same place in the buffer */
	size_t size;	      /* bytes from there on in the buffer */
	uint8_t buffer[BLOCK_MAX];
};

static void
fail(struct scan *scan, enum pmclog_fault fault, int errnum, uint64_t value)
{
	if (scan->error.fault == PMCLOG_FAULT_NONE)
		scan->error = (struct pmclog_error){ fault, errnum,
			scan->offset, value, NULL };
}

static bool
sees_end(const struct scan *scan)
{
	return (scan->offset + scan->size == scan->file->size);
}

static void
tell_progress(const struct scan *scan)
{
	const struct pmclog_watcher *watcher = &scan->file->watcher;

	if (watcher->tell != NULL)
		watcher->tell(watcher->context, PMCLOG_PHASE_SCAN, scan->offset,
		    scan->file->size);
}

/* Reads up to most bytes, in place of those at hand. */
static void
fill(struct scan *scan, uint64_t most)
{
	size_t size = LEAST(scan->file->size - scan->offset,
	    LEAST(most, sizeof(scan->buffer)));
	ssize_t got;

	tell_progress(scan);
	got = io_read_at(scan->file->fd, scan->buffer, size,
	    scan->file->base + scan->offset);
	if (got < 0)
		fail(scan, PMCLOG_FAULT_READ, errno, 0);
	scan->bytes = scan->buffer;
	scan->size = got < 0 ? 0 : got;
	if (scan->size < size) /* it has shrunk */
		scan->file->size = scan->offset + scan->size;
}

/* Has size bytes at hand, or all that are left. */
static void
want(struct scan *scan, size_t size)
{
	if (scan->size < size && !sees_end(scan))
		fill(scan, sizeof(scan->buffer));
}

static void
advance(struct scan *scan, size_t size)
{
	size_t at_hand = LEAST(size, scan->size);

	scan->offset += size;
	scan->bytes += at_hand;
	scan->size -= at_hand;
}

static void
add_flaw(struct scan *scan, enum pmclog_fault fault, uint64_t offset,
    uint64_t value)
{
	if (!file_add_flaw(scan->file,
		(struct pmclog_error){ fault, 0, offset, value, NULL }))
		fail(scan, PMCLOG_FAULT_MEMORY, 0, 0);
}

static bool
at_end_of_log(struct scan *scan)
{
	struct parser_state state = scan->parser.state;
	struct pmclog_record record;
	enum parsed parsed;

	parsed = parser_take(&scan->parser, scan->bytes, scan->size, &record);
	scan->parser.state = state;
	return (scan->size == 0 || parsed == PARSED_PREAMBLE ||
	    parsed == PARSED_VERSION ||
	    (parsed == PARSED_RECORD && record.type == PMCLOG_TYPE_INITIALIZE));
}

/* Goes on to the next true record, or to the end. */
static void
skip(struct scan *scan)
{
	bool found = false;

	for (size_t at = 1; !found && scan->size > 0; at = 0) {
		want(scan, DOUBT_WINDOW);
		at = LEAST(at, scan->size);
		found = parser_resync(&scan->parser.state, scan->bytes,
		    scan->size, sees_end(scan), scan->size, &at);
		advance(scan, at);
		want(scan, PARSER_LOOKAHEAD);
	}
}

/*
 * If these bytes were the start of a record and their log ends with them, it
 * was only cut short.
 */
static void
skip_flaw(struct scan *scan, bool incomplete)
{
	uint64_t start = scan->offset;

	skip(scan);
	if ((incomplete || (start > 0 && scan->offset - start < 4)) &&
	    at_end_of_log(scan))
		add_flaw(scan, PMCLOG_FAULT_CUT_SHORT, start, 0);
	else
		add_flaw(scan, PMCLOG_FAULT_DAMAGE, start,
		    scan->offset - start);
}

/* A log that cannot be read does not cost those that it is joined to. */
static void
skip_unknown_log(struct scan *scan, uint32_t version)
{
	if (scan->file->part_count == 0) {
		fail(scan, PMCLOG_FAULT_VERSION, 0, version);
		return;
	}
	add_flaw(scan, PMCLOG_FAULT_VERSION, scan->offset, version);
	parser_abandon_log(&scan->parser.state);
	skip(scan);
}

/*
 * When no record follows this one, either the next is damaged or this one's
 * length is wrong. It is the length if a true record starts inside it.
 */
static bool
hides_record(const struct scan *scan, const struct parser_state *before,
    size_t length)
{
	size_t at = 1;

	return (parser_resync(before, scan->bytes, scan->size, sees_end(scan),
	    length, &at));
}

/* Each kind of thing is noted once. */
static void
note_unknown(struct scan *scan, const struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_UNKNOWN &&
	    !scan->noted[record->wire_type]) {
		scan->noted[record->wire_type] = true;
		add_flaw(scan, PMCLOG_FAULT_UNKNOWN_TYPE, scan->offset,
		    record->wire_type);
	} else if (record->type == PMCLOG_TYPE_INITIALIZE &&
	    !scan->noted_version && !layout_knows_minor(record->version)) {
		scan->noted_version = true;
		add_flaw(scan, PMCLOG_FAULT_UNKNOWN_MINOR, scan->offset,
		    record->version);
	}
}

static void
accept(struct scan *scan, const struct parser_state *before,
    struct pmclog_record *record)
{
	record->offset = scan->offset;
	note_unknown(scan, record);
	if (!file_add_record(scan->file, before, record))
		fail(scan, PMCLOG_FAULT_MEMORY, 0, 0);
	advance(scan, record->length);
}

static bool
is_followed(const struct scan *scan, size_t length)
{
	size_t left = scan->size - length;

	if (left < 4)
		return (left == 0 && sees_end(scan));
	return (parser_could_start(&scan->parser.state, scan->bytes + length,
	    left));
}

/*
 * The length of a record that was cut short may happen to reach a record of the
 * log that was joined to it. It would hardly reach past all that comes before
 * that log's samples, so a sample before a sample needs no look.
 */
static bool
may_hide_log(const struct scan *scan, const struct pmclog_record *record)
{
	size_t length = record->length;

	if (record->type == PMCLOG_TYPE_CALLCHAIN &&
	    parser_claims_sample(scan->bytes + length, scan->size - length))
		return (false);
	return (parser_find_log(scan->bytes, length, 1) < length);
}

static void
step(struct scan *scan)
{
	struct parser_state before = scan->parser.state;
	struct pmclog_record record;
	enum parsed parsed;
	bool is_sure;

	parsed = parser_take(&scan->parser, scan->bytes, scan->size, &record);
	is_sure = parsed == PARSED_RECORD && is_followed(scan, record.length) &&
	    !may_hide_log(scan, &record);
	if (!is_sure && scan->size < DOUBT_WINDOW && !sees_end(scan)) {
		scan->parser.state = before; /* look again, with more at hand */
		want(scan, DOUBT_WINDOW);
	} else if (parsed == PARSED_RECORD &&
	    (is_sure || !hides_record(scan, &before, record.length))) {
		accept(scan, &before, &record);
	} else if (parsed == PARSED_PREAMBLE) {
		if (!part_hold_header(&scan->file->header, scan->bytes,
			record.length, scan->offset))
			fail(scan, PMCLOG_FAULT_MEMORY, 0, 0);
		advance(scan, record.length);
	} else if (parsed == PARSED_VERSION) {
		skip_unknown_log(scan, record.version);
	} else {
		scan->parser.state = before;
		skip_flaw(scan, parsed != PARSED_DAMAGE);
	}
}

/* The first stretch from here on that is of this log's format, or NULL. */
static const struct stretch *
next_stretch(struct scan *scan)
{
	const struct parser_state *state = &scan->parser.state;
	struct skim *skim = &scan->skim;

	if (state->format.abi == 0 || !state->word_size_known)
		return (NULL);
	if (scan->offset >= skim->end) {
		tell_progress(scan);
		skim_from(skim, pmclog_file_bytes(scan->file), state->format,
		    scan->offset, scan->file->threads);
	}
	if (memcmp(&skim->format, &state->format, sizeof(skim->format)) != 0)
		return (NULL);
	return (skim_next(skim, scan->offset));
}

/* Between two stretches, it reads only up to the second's first word. */
static void
leap_or_step(struct scan *scan)
{
	const struct stretch *stretch = next_stretch(scan);

	if (stretch != NULL && stretch->offset == scan->offset) {
		if (!file_add_stretch(scan->file, &scan->parser.state, stretch))
			fail(scan, PMCLOG_FAULT_MEMORY, 0, 0);
		advance(scan, stretch->size);
	} else if (stretch != NULL && scan->size == 0) {
		fill(scan, stretch->offset - scan->offset + 4);
	} else {
		step(scan);
	}
}

static bool
goes_on(const struct scan *scan)
{
	return (scan->offset < scan->file->size &&
	    scan->error.fault == PMCLOG_FAULT_NONE);
}

static void
scan_all(struct scan *scan)
{
	want(scan, FOREIGN_WINDOW);
	if (scan->size == 0)
		fail(scan, PMCLOG_FAULT_EMPTY, 0, 0);
	if (goes_on(scan))
		scan->error = foreign_check(scan->bytes, scan->size);
	while (goes_on(scan)) {
		leap_or_step(scan);
		if (scan->error.fault == PMCLOG_FAULT_NONE)
			scan->error = file_check_limits(scan->file);
	}
}

struct pmclog_error
file_scan(struct pmclog_file *file)
{
	struct scan *scan = calloc(1, sizeof(*scan));
	struct pmclog_error error = { .fault = PMCLOG_FAULT_MEMORY };

	if (scan == NULL)
		return (error);
	scan->file = file;
	scan->bytes = scan->buffer;
	scan_all(scan);
	error = scan->error;
	skim_release(&scan->skim);
	free(scan);
	return (error);
}
