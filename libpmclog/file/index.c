/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps what the first pass finds: parts, blocks, counters and the history. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"
#include "libpmclog/wire/note.h"

#include "file.h"

static bool
add_part(struct pmclog_file *file, const struct pmclog_record *record)
{
	struct pmclog_part *parts;

	parts = array_room(file->parts, file->part_count, sizeof(*parts));
	if (parts == NULL)
		return (false);
	file->parts = parts;
	part_start(&parts[file->part_count++], record, &file->header);
	return (true);
}

/* Joins it to the last block if it can. */
static bool
add_block(struct pmclog_file *file, struct block block)
{
	if (file->block_count > 0) {
		struct block *last = &file->blocks[file->block_count - 1];

		if (last->offset + last->size == block.offset &&
		    last->size + block.size <= BLOCK_MAX &&
		    last->part == block.part &&
		    parser_states_equal(&last->state, &block.state)) {
			last->size += block.size;
			last->earliest = MIN(last->earliest, block.earliest);
			return (true);
		}
	}
	return (ARRAY_ADD(file->blocks, file->block_count, &block));
}

static bool
keep(struct pmclog_file *file, const struct parser_state *before,
    const struct pmclog_record *record)
{
	struct kept *history;
	uint8_t *bytes;

	history = array_room(file->history, file->history_count,
	    sizeof(*history));
	if (history == NULL)
		return (false);
	file->history = history;
	if ((bytes = malloc(record->length)) == NULL)
		return (false);
	memcpy(bytes, record->bytes, record->length);
	history[file->history_count++] = (struct kept){
		.moment = pmclog_moment_of(record),
		.state = *before,
		.length = record->length,
		.bytes = bytes
	};
	return (true);
}

static bool
keep_note(struct pmclog_file *file, const struct parser_state *before,
    const struct pmclog_record *record)
{
	struct pmclog_note note = note_of(record);

	if (note.kind == PMCLOG_NOTE_UNIT || note.kind == PMCLOG_NOTE_FREQUENCY)
		events_add_note(&file->counters.events, &note);
	counters_add_note(&file->counters, record->part, &note);
	return (keep(file, before, record));
}

bool
file_add_record(struct pmclog_file *file, const struct parser_state *before,
    const struct pmclog_record *record)
{
	struct pmclog_part *part;

	if (record->type == PMCLOG_TYPE_INITIALIZE && !add_part(file, record))
		return (false);
	if (!add_block(file,
		(struct block){ .offset = record->offset,
		    .earliest = sort_time(record),
		    .size = record->length,
		    .part = record->part,
		    .state = *before }))
		return (false);
	part = &file->parts[record->part];
	part_note(part, record);

	if (pmclog_is_sample(record))
		return (counters_note_samples(&file->counters, record->part,
		    record->pmcid, 1));
	if (record->type == PMCLOG_TYPE_UNKNOWN)
		return (true);
	switch (record->type) {
	case PMCLOG_TYPE_PMCALLOCATE:
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		return (counters_allocate(&file->counters, part, record) !=
		    NULL);
	case PMCLOG_TYPE_INITIALIZE:
	case PMCLOG_TYPE_CLOSELOG:
	case PMCLOG_TYPE_DROPNOTIFY:
	case PMCLOG_TYPE_PROCCSW:
		return (true);
	case PMCLOG_TYPE_USERDATA:
		return (record->data != PMCLOG_NOTE ||
		    keep_note(file, before, record));
	default:
		return (keep(file, before, record));
	}
}

bool
file_add_run(struct pmclog_file *file, const struct parser_state *state,
    const struct sample_run *run)
{
	uint32_t part = state->parts - 1;

	part_note_times(&file->parts[part], run->latest, run->has_whole_stamps);
	for (uint32_t i = 0; i < run->count; i++)
		if (!counters_note_samples(&file->counters, part,
			run->counts[i].pmcid, run->counts[i].samples))
			return (false);
	return (add_block(file,
	    (struct block){ .offset = run->offset,
		.earliest = run->earliest,
		.size = run->size,
		.part = part,
		.state = *state }));
}

bool
file_add_flaw(struct pmclog_file *file, struct pmclog_error flaw)
{
	return (ARRAY_ADD(file->flaws, file->flaw_count, &flaw));
}

static struct pmclog_error
past(uint64_t limit, const char *things)
{
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_LIMIT,
	    .value = limit,
	    .detail = things });
}

struct pmclog_error
file_check_limits(const struct pmclog_file *file)
{
	if (file->part_count > LIMIT_PARTS)
		return (past(LIMIT_PARTS, "joined logs"));
	if (file->counters.count > LIMIT_COUNTERS)
		return (past(LIMIT_COUNTERS, "counters"));
	if (file->flaw_count > LIMIT_FLAWS)
		return (past(LIMIT_FLAWS, "flaws"));
	if (file->history_count > LIMIT_HISTORY)
		return (past(LIMIT_HISTORY,
		    "records of mappings, processes and threads"));
	return (no_error());
}

static int
by_time(const void *left, const void *right)
{
	const struct kept *a = left, *b = right;

	return (pmclog_moment_compare(a->moment, b->moment, false));
}

bool
file_finish(struct pmclog_file *file)
{
	struct kept *history = file->history;

	for (size_t first = 0, end = 0; end < file->history_count;
	     first = end) {
		uint32_t parts = history[first].state.parts;

		while (end < file->history_count &&
		    history[end].state.parts == parts)
			end++;
		if (!file->parts[parts - 1].in_file_order)
			qsort(history + first, end - first, sizeof(*history),
			    by_time);
	}
	return (counters_finish(&file->counters, file->parts));
}
