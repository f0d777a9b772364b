/* Keeps what the first pass finds: parts, blocks, counters and the history. */
#include <stdio.h>

#include "file.h"

/* Kernels of ABI 3 keep only this many bits of a stamp's nanoseconds. */
#define ABI3_NSEC_BITS 28

/*
 * Those stamps go back three times a second. But such a kernel has one buffer
 * for all CPUs, so its records are in order already.
 */
struct pmclog_part
part_of(const struct pmclog_record *record)
{
	struct pmclog_part part = { .format = record->format,
		.version = record->version,
		.cputype = record->cputype,
		.tsc_freq = record->tsc_freq,
		.sec = record->sec,
		.nsec = record->nsec,
		.in_file_order = record->format.abi == 3 };

	snprintf(part.cpuid, sizeof(part.cpuid), "%s", record->text);
	return (part);
}

static bool
add_part(struct pmclog_file *file, const struct pmclog_record *record)
{
	struct pmclog_part *parts;

	parts = array_room(file->parts, file->part_count, sizeof(*parts));
	if (parts == NULL)
		return (false);
	file->parts = parts;
	parts[file->part_count++] = part_of(record);
	return (true);
}

bool
file_add_to_block(struct pmclog_file *file, const struct parser_state *before,
    const struct pmclog_record *record)
{
	struct block *blocks = file->blocks;

	if (file->block_count > 0) {
		struct block *last = &blocks[file->block_count - 1];

		if (last->offset + last->size == record->offset &&
		    last->size + record->length <= BLOCK_MAX) {
			last->size += record->length;
			return (true);
		}
	}
	blocks = array_room(blocks, file->block_count, sizeof(*blocks));
	if (blocks == NULL)
		return (false);
	file->blocks = blocks;
	blocks[file->block_count++] = (struct block){ record->offset,
		record->length, *before };
	return (true);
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
	history[file->history_count++] = (struct kept){ moment_of(record),
		*before, record->length, bytes };
	return (true);
}

bool
file_add_record(struct pmclog_file *file, const struct parser_state *before,
    const struct pmclog_record *record)
{
	struct pmclog_part *part;

	if (record->type == PMCLOG_TYPE_INITIALIZE && !add_part(file, record))
		return (false);
	part = &file->parts[record->part];
	part->format = record->format; /* the word size may show only later */
	if (part->in_file_order &&
	    record->time % NANOSECONDS >> ABI3_NSEC_BITS != 0)
		part->in_file_order = false; /* its writer kept whole stamps */

	switch (record->type) {
	case PMCLOG_TYPE_CALLCHAIN:
	case PMCLOG_TYPE_PCSAMPLE:
		return (counters_note_sample(&file->counters, record));
	case PMCLOG_TYPE_PMCALLOCATE:
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		return (counters_allocate(&file->counters, part, record) !=
		    NULL);
	case PMCLOG_TYPE_UNKNOWN:
	case PMCLOG_TYPE_INITIALIZE:
	case PMCLOG_TYPE_CLOSELOG:
	case PMCLOG_TYPE_DROPNOTIFY:
	case PMCLOG_TYPE_PROCCSW:
	case PMCLOG_TYPE_USERDATA:
		return (true);
	default:
		return (keep(file, before, record));
	}
}

bool
file_add_flaw(struct pmclog_file *file, struct pmclog_error flaw)
{
	struct pmclog_error *flaws;

	flaws = array_room(file->flaws, file->flaw_count, sizeof(*flaws));
	if (flaws == NULL)
		return (false);
	file->flaws = flaws;
	flaws[file->flaw_count++] = flaw;
	return (true);
}

static int
by_time(const void *left, const void *right)
{
	static const struct pmclog_part timed = { .in_file_order = false };
	const struct kept *a = left, *b = right;

	return (moment_compare(&timed, a->moment, b->moment));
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
	return (counters_finish(&file->counters));
}
