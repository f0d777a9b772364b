/* SPDX-License-Identifier: BSD-2-Clause */
/* The second pass: hands out the records of blocks, the history or a sorter. */
#include "libpmclog/support/error.h"
#include "libpmclog/wire/plain.h"
#include "libpmclog/wire/pmcid.h"

#include "file.h"
#include "sorter.h"

/* Two blocks for each of 256 CPUs. */
#define SORTER_BYTES ((size_t)128 << 20)

#define RECENT_BITS 9

/* The one counter that a pmcid has in a part. */
struct recent {
	uint32_t part, pmcid;
	const struct pmclog_counter *counter;
};

struct pmclog_reader {
	const struct pmclog_file *file;
	struct pmclog_error error;
	bool in_history;
	struct sorter *sorter; /* while it is the source */
	size_t next, end;      /* the blocks or kept records still to load */
	uint64_t offset;       /* of the next record */
	const uint8_t *bytes;
	size_t size;
	bool follows_plain; /* record is a plain sample from these bytes */
	struct recent recent[1 << RECENT_BITS];
	struct pmclog_record record;
	struct parser parser;
	uint8_t buffer[BLOCK_MAX];
};

static void
restart(struct pmclog_reader *reader, bool in_history, size_t first, size_t end)
{
	sorter_free(reader->sorter);
	reader->sorter = NULL;
	reader->error.fault = PMCLOG_FAULT_NONE;
	reader->in_history = in_history;
	reader->next = first;
	reader->end = end;
	reader->size = 0;
}

struct pmclog_reader *
pmclog_reader_new(const struct pmclog_file *file)
{
	struct pmclog_reader *reader = calloc(1, sizeof(*reader));

	if (reader == NULL)
		return (NULL);
	reader->file = file;
	restart(reader, false, 0, file->block_count);
	return (reader);
}

void
pmclog_reader_free(struct pmclog_reader *reader)
{
	if (reader != NULL)
		sorter_free(reader->sorter);
	free(reader);
}

void
pmclog_reader_block(struct pmclog_reader *reader, size_t block)
{
	restart(reader, false, block,
	    block < reader->file->block_count ? block + 1 : block);
}

void
pmclog_reader_history(struct pmclog_reader *reader)
{
	restart(reader, true, 0, reader->file->history_count);
}

void
pmclog_reader_sort(struct pmclog_reader *reader)
{
	restart(reader, false, 0, 0);
	if ((reader->sorter = sorter_new(reader->file, SORTER_BYTES)) == NULL)
		reader->error = memory_error();
}

/*
 * The first pass found all this valid, so a fault means that the file changed.
 */
static const struct pmclog_record *
fail(struct pmclog_reader *reader)
{
	reader->error = (struct pmclog_error){ .fault = PMCLOG_FAULT_CHANGED,
		.offset = reader->offset };
	reader->size = 0;
	return (result_or_error(NULL, reader->error, NULL));
}

static void
load_block(struct pmclog_reader *reader, const struct block *block)
{
	reader->error = file_read_again(reader->file, reader->buffer,
	    block->size, block->offset);
	reader->parser.state = block->state;
	reader->offset = block->offset;
	reader->bytes = reader->buffer;
	reader->size = block->size;
}

static void
load_kept(struct pmclog_reader *reader, const struct kept *kept)
{
	reader->parser.state = kept->state;
	reader->offset = kept->moment.offset;
	reader->bytes = kept->bytes;
	reader->size = kept->length;
}

/* Returns false at the end and on an error. */
static bool
load(struct pmclog_reader *reader)
{
	const struct pmclog_file *file = reader->file;
	struct kept kept;

	if (is_error(reader->error))
		return (false);
	if (reader->sorter != NULL) {
		reader->error = sorter_next(reader->sorter, &kept);
		load_kept(reader, &kept);
	} else if (reader->next < reader->end && reader->in_history) {
		load_kept(reader, &file->history[reader->next++]);
	} else if (reader->next < reader->end) {
		load_block(reader, &file->blocks[reader->next++]);
	}
	if (is_error(reader->error))
		reader->size = 0;
	return (reader->size > 0);
}

static bool
needs_counter(const struct pmclog_record *record)
{
	return (pmclog_is_sample(record) ||
	    record->type == PMCLOG_TYPE_PMCALLOCATE ||
	    record->type == PMCLOG_TYPE_PMCALLOCATEDYN);
}

static inline const struct pmclog_counter *
counter_of(struct pmclog_reader *reader, const struct pmclog_record *record)
{
	struct recent *recent =
	    &reader->recent[PMCID_HASH(record->pmcid, RECENT_BITS)];
	const struct pmclog_counter *counter;
	bool is_only = false;

	if (recent->pmcid == record->pmcid && recent->part == record->part &&
	    recent->counter != NULL)
		return (recent->counter);
	counter = counters_find(&reader->file->counters,
	    &reader->file->parts[record->part], record, &is_only);
	if (is_only)
		*recent = (struct recent){ .part = record->part,
			.pmcid = record->pmcid,
			.counter = counter };
	return (counter);
}

static inline const struct pmclog_record *
hand_out(struct pmclog_reader *reader, const struct pmclog_record *record)
{
	reader->offset += record->length;
	reader->bytes += record->length;
	reader->size -= record->length;
	return (record);
}

static const struct pmclog_record *
parse_next(struct pmclog_reader *reader)
{
	struct pmclog_record *record = &reader->record;

	if (reader->size == 0 && !load(reader))
		return (result_or_error(NULL, reader->error, NULL));
	if (parser_next(&reader->parser, reader->bytes, reader->size, record) !=
		PARSED_RECORD ||
	    record->part >= reader->file->part_count)
		return (fail(reader));
	record->offset = reader->offset;
	if (needs_counter(record) || record->type == PMCLOG_TYPE_PROCCSW ||
	    record->type == PMCLOG_TYPE_PROCEXIT) {
		record->counter = counter_of(reader, record);
		if (record->counter == NULL && needs_counter(record))
			return (fail(reader));
	}
	reader->follows_plain = record->type == PMCLOG_TYPE_CALLCHAIN &&
	    (record->flags & PMCLOG_SAMPLE_MULTIPART) == 0 &&
	    reader->parser.state.word_size_known &&
	    (const void *)record->pcs != reader->parser.spill.words;
	return (hand_out(reader, record));
}

/*
 * After a plain sample whose chain could stay in place, the next one needs only
 * the members in which it differs.
 */
const struct pmclog_record *
pmclog_reader_next(struct pmclog_reader *reader)
{
	struct pmclog_record *record = &reader->record;
	struct pmclog_format format = { .abi = record->format.abi,
		.word_size = 8,
		.big_endian = false };
	struct plain plain;

	if (!reader->follows_plain ||
	    !plain_get(format, reader->bytes, reader->size, &plain))
		return (parse_next(reader));
	record->time = plain.time;
	record->pid = (int32_t)plain.pid;
	record->tid = (int32_t)plain.tid;
	record->pmcid = plain.pmcid;
	record->flags = plain.cpuflags & 0xffff;
	record->cpu = plain.cpuflags >> 16;
	record->pcs = (const pmclog_word *)(const void *)plain.chain;
	record->depth = plain.depth;
	record->length = plain.length;
	record->offset = reader->offset;
	record->bytes = reader->bytes;
	if ((record->counter = counter_of(reader, record)) == NULL)
		return (fail(reader));
	return (hand_out(reader, record));
}

const struct pmclog_error *
pmclog_reader_error(const struct pmclog_reader *reader)
{
	return (!is_error(reader->error) ? NULL : &reader->error);
}
