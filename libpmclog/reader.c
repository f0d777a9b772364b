/* The second pass: hands out the records of blocks, or of the history. */
#include <errno.h>

#include "file.h"
#include "io.h"

struct pmclog_reader {
	const struct pmclog_file *file;
	struct pmclog_error error;
	bool in_history;
	size_t next, end; /* the blocks or kept records still to load */
	uint64_t offset;  /* of the next record */
	const uint8_t *bytes;
	size_t size;
	const struct slot *hint;
	struct pmclog_record record;
	struct parser parser;
	uint8_t buffer[BLOCK_MAX];
};

static void
restart(struct pmclog_reader *reader, bool in_history, size_t first, size_t end)
{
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

static const struct pmclog_record *
fail(struct pmclog_reader *reader, enum pmclog_fault fault, int errnum)
{
	reader->error = (struct pmclog_error){ fault, errnum, reader->offset, 0,
		NULL };
	reader->next = reader->end;
	reader->size = 0;
	return (NULL);
}

static void
load_block(struct pmclog_reader *reader, const struct block *block)
{
	ssize_t got = io_read_at(reader->file->fd, reader->buffer, block->size,
	    block->offset);

	reader->parser.state = block->state;
	reader->offset = block->offset;
	reader->bytes = reader->buffer;
	reader->size = block->size;
	if (got < 0)
		fail(reader, PMCLOG_FAULT_READ, errno);
	else if ((size_t)got < block->size)
		fail(reader, PMCLOG_FAULT_CHANGED, 0);
}

static void
load_kept(struct pmclog_reader *reader, const struct kept *kept)
{
	reader->parser.state = kept->state;
	reader->offset = kept->moment.offset;
	reader->bytes = kept->bytes;
	reader->size = kept->length;
}

static bool
has_counter(const struct pmclog_record *record)
{
	return (pmclog_is_sample(record) ||
	    record->type == PMCLOG_TYPE_PMCALLOCATE ||
	    record->type == PMCLOG_TYPE_PMCALLOCATEDYN);
}

const struct pmclog_record *
pmclog_reader_next(struct pmclog_reader *reader)
{
	const struct pmclog_file *file = reader->file;
	struct pmclog_record *record = &reader->record;

	while (reader->size == 0) {
		if (reader->next == reader->end)
			return (NULL);
		if (reader->in_history)
			load_kept(reader, &file->history[reader->next++]);
		else
			load_block(reader, &file->blocks[reader->next++]);
	}
	/* The first pass found all this sound, so a fault is a change. */
	if (parser_take(&reader->parser, reader->bytes, reader->size, record) !=
		PARSED_RECORD ||
	    record->part >= file->part_count)
		return (fail(reader, PMCLOG_FAULT_CHANGED, 0));
	record->offset = reader->offset;
	if (has_counter(record)) {
		record->counter = counters_find(&file->counters,
		    &file->parts[record->part], record, &reader->hint);
		if (record->counter == NULL)
			return (fail(reader, PMCLOG_FAULT_CHANGED, 0));
	}
	reader->offset += record->length;
	reader->bytes += record->length;
	reader->size -= record->length;
	return (record);
}

const struct pmclog_error *
pmclog_reader_error(const struct pmclog_reader *reader)
{
	return (reader->error.fault == PMCLOG_FAULT_NONE ? NULL :
							   &reader->error);
}
