/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The first pass. It shows the file to a framer, and keeps what that finds, so
 * that readers meet only valid records.
 */
#include <errno.h>

#include "libpmclog/input/framer.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/io.h"

#include "file.h"

_Static_assert(BLOCK_MAX >= FRAMER_LOOKAHEAD, "a full buffer must be enough");

/* Enough for the records between two runs, as a rule. */
#define GAP_BYTES 4096

struct scan {
	struct pmclog_file *file;
	struct pmclog_error error;
	struct framer framer; /* its bytes are in the buffer */
	struct prescan prescan;
	bool noted[UINT8_MAX + 1]; /* the unknown types met so far */
	bool noted_version;
	bool is_before_run; /* so most of a full buffer would go unused */
	bool has_ended;
	uint8_t buffer[BLOCK_MAX];
};

static void
fail(struct scan *scan, enum pmclog_fault fault, int errnum)
{
	if (!is_error(scan->error))
		scan->error = (struct pmclog_error){ .fault = fault,
			.errnum = errnum,
			.offset = scan->framer.offset };
}

static void
tell_progress(const struct scan *scan)
{
	const struct pmclog_watcher *watcher = &scan->file->watcher;

	if (watcher->tell != NULL)
		watcher->tell(watcher->context, PMCLOG_PHASE_SCAN,
		    scan->framer.offset, scan->file->size);
}

/* Reads up to most bytes, in place of those available. */
static void
fill(struct scan *scan, uint64_t most)
{
	struct framer *framer = &scan->framer;
	size_t size = MIN(scan->file->size - framer->offset,
	    MIN(most, sizeof(scan->buffer)));
	ssize_t got = (ssize_t)size;

	tell_progress(scan);
	if (scan->file->memory != NULL)
		memcpy(scan->buffer, scan->file->memory + framer->offset, size);
	else
		got = io_read_at(scan->file->fd, scan->buffer, size,
		    scan->file->base + framer->offset);
	if (got < 0)
		fail(scan, PMCLOG_FAULT_READ, errno);
	framer->bytes = scan->buffer;
	framer->size = got < 0 ? 0 : got;
	if (framer->size < size) /* it has shrunk */
		scan->file->size = framer->offset + framer->size;
	framer->at_end = framer->offset + framer->size == scan->file->size;
}

static void
add_flaw(struct scan *scan, struct pmclog_error flaw)
{
	if (!file_add_flaw(scan->file, flaw))
		fail(scan, PMCLOG_FAULT_MEMORY, 0);
}

/* Each kind of thing is noted once. */
static void
note_unknown(struct scan *scan, const struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_UNKNOWN &&
	    !scan->noted[record->wire_type]) {
		scan->noted[record->wire_type] = true;
		add_flaw(scan,
		    (struct pmclog_error){ .fault = PMCLOG_FAULT_UNKNOWN_TYPE,
			.offset = record->offset,
			.value = record->wire_type });
	} else if (record->type == PMCLOG_TYPE_INITIALIZE &&
	    !scan->noted_version && !layout_knows_minor(record->version)) {
		scan->noted_version = true;
		add_flaw(scan,
		    (struct pmclog_error){ .fault = PMCLOG_FAULT_UNKNOWN_MINOR,
			.offset = record->offset,
			.value = record->version });
	}
}

static void
step(struct scan *scan)
{
	struct framer *framer = &scan->framer;
	struct pmclog_record record;

	switch (framer_next(framer, &record)) {
	case FRAMED_RECORD:
		note_unknown(scan, &record);
		if (!file_add_record(scan->file, &framer->before, &record))
			fail(scan, PMCLOG_FAULT_MEMORY, 0);
		break;
	case FRAMED_PREAMBLE:
		if (!part_hold_header(&scan->file->header, record.bytes,
			record.length, record.offset))
			fail(scan, PMCLOG_FAULT_MEMORY, 0);
		break;
	case FRAMED_NEEDS_MORE:
		fill(scan,
		    scan->is_before_run ? 2 * framer->size + GAP_BYTES :
					  sizeof(scan->buffer));
		break;
	case FRAMED_DAMAGE_STARTS:
		break;
	case FRAMED_FLAW:
		add_flaw(scan, framer->flaw);
		break;
	case FRAMED_END:
		scan->has_ended = true;
		if (framer->flaw.fault == PMCLOG_FAULT_CUT_SHORT)
			add_flaw(scan, framer->flaw);
		else
			scan->error = framer->flaw;
		break;
	case FRAMED_REFUSED:
		scan->error = framer->flaw;
		break;
	}
}

/* The first run from here on that is of this log's format, or NULL. */
static const struct sample_run *
next_run(struct scan *scan)
{
	const struct framer *framer = &scan->framer;
	const struct parser_state *state = &framer->parser.state;
	struct prescan *prescan = &scan->prescan;

	if (framer->place != FRAMER_AT_RECORD || state->format.abi == 0 ||
	    !state->word_size_known || framer->offset >= scan->file->size ||
	    scan->file->memory != NULL)
		return (NULL);
	if (framer->offset >= prescan->end) {
		tell_progress(scan);
		prescan_from(prescan, pmclog_file_bytes(scan->file),
		    state->format, framer->offset, scan->file->threads);
	}
	if (memcmp(&prescan->format, &state->format, sizeof(prescan->format)) !=
	    0)
		return (NULL);
	return (prescan_next(prescan, framer->offset));
}

static void
leap(struct scan *scan, const struct sample_run *run)
{
	struct framer *framer = &scan->framer;
	size_t at_hand = MIN(run->size, framer->size);

	if (!file_add_run(scan->file, &framer->parser.state, run))
		fail(scan, PMCLOG_FAULT_MEMORY, 0);
	framer->offset += run->size;
	framer->bytes += at_hand;
	framer->size -= at_hand;
}

/* Between two runs, it reads only up to the second's first word. */
static void
leap_or_step(struct scan *scan)
{
	const struct sample_run *run = next_run(scan);
	const struct framer *framer = &scan->framer;

	scan->is_before_run = run != NULL;
	if (run != NULL && run->offset == framer->offset)
		leap(scan, run);
	else if (run != NULL && framer->size == 0)
		fill(scan, run->offset - framer->offset + 4);
	else
		step(scan);
}

static void
scan_all(struct scan *scan)
{
	while (!scan->has_ended && !is_error(scan->error)) {
		leap_or_step(scan);
		if (!is_error(scan->error))
			scan->error = file_check_limits(scan->file);
	}
}

struct pmclog_error
file_scan(struct pmclog_file *file)
{
	struct scan *scan = calloc(1, sizeof(*scan));
	struct pmclog_error error = memory_error();

	if (scan == NULL)
		return (error);
	scan->file = file;
	scan_all(scan);
	error = scan->error;
	prescan_release(&scan->prescan);
	free(scan);
	return (error);
}
