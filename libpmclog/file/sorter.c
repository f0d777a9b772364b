/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts each block, and merges the loaded ones through a heap. */
#include "libpmclog/support/error.h"

#include "sorter.h"

struct entry {
	struct pmclog_moment moment;
	uint32_t length;
};

/* A block, and the place in the order of its next record. */
struct sorted_block {
	const struct block *block;
	struct pmclog_moment due;
	struct entry *entries; /* latest first, so the next is the last */
	size_t count;
	uint8_t *bytes; /* NULL if there was no room to hold them */
};

struct sorter {
	const struct pmclog_file *file;
	size_t bytes_left;
	struct sorted_block
	    *runs;     /* one for each block, in order of first record */
	size_t loaded; /* how many of them */
	struct sorted_block **heap; /* the loaded ones that have records left */
	size_t heap_count;
	struct parser parser;
	uint8_t buffer[BLOCK_MAX];
};

static int
compare_runs(const void *left, const void *right)
{
	const struct sorted_block *a = left, *b = right;

	if (a->block->part != b->block->part)
		return (COMPARE(a->block->part, b->block->part));
	return (pmclog_moment_compare(a->due, b->due, false));
}

static int
latest_first(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (pmclog_moment_compare(b->moment, a->moment, false));
}

struct sorter *
sorter_new(const struct pmclog_file *file, size_t bytes)
{
	struct sorter *sorter = calloc(1, sizeof(*sorter));

	if (sorter == NULL)
		return (NULL);
	sorter->file = file;
	sorter->bytes_left = bytes;
	sorter->runs = array_new(file->block_count,
	    sizeof(struct sorted_block));
	sorter->heap = array_new(file->block_count,
	    sizeof(struct sorted_block *));
	if (sorter->runs == NULL || sorter->heap == NULL) {
		sorter_free(sorter);
		return (NULL);
	}
	for (size_t i = 0; i < file->block_count; i++) {
		const struct block *block = &file->blocks[i];
		bool is_timed = !file->parts[block->part].in_file_order;

		sorter->runs[i] = (struct sorted_block){ .block = block,
			.due = { .time = is_timed ? block->earliest : 0,
			    .offset = block->offset } };
	}
	qsort(sorter->runs, file->block_count, sizeof(struct sorted_block),
	    compare_runs);
	return (sorter);
}

static void
unload(struct sorter *sorter, struct sorted_block *run)
{
	if (run->bytes != NULL)
		sorter->bytes_left += run->block->size;
	free(run->bytes);
	free(run->entries);
	*run = (struct sorted_block){ .block = run->block };
}

void
sorter_free(struct sorter *sorter)
{
	if (sorter == NULL)
		return;
	for (size_t i = 0; i < sorter->loaded; i++)
		unload(sorter, &sorter->runs[i]);
	free(sorter->runs);
	free(sorter->heap);
	free(sorter);
}

static void
push(struct sorter *sorter, struct sorted_block *run)
{
	struct sorted_block **heap = sorter->heap;
	size_t at = sorter->heap_count++;

	run->due = run->entries[run->count - 1].moment;
	for (; at > 0 && compare_runs(run, heap[(at - 1) / 2]) < 0;
	     at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = run;
}

static struct sorted_block *
pop(struct sorter *sorter)
{
	struct sorted_block **heap = sorter->heap;
	size_t count = --sorter->heap_count, at = 0;
	struct sorted_block *first = heap[0], *last = heap[count];

	for (size_t child = 1; child < count; child = 2 * at + 1) {
		if (child + 1 < count &&
		    compare_runs(heap[child + 1], heap[child]) < 0)
			child++;
		if (compare_runs(last, heap[child]) < 0)
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = last;
	return (first);
}

/* Lists the records of the run's block, which is in the buffer. */
static enum pmclog_fault
list_records(struct sorter *sorter, struct sorted_block *run)
{
	const struct block *block = run->block;
	bool is_timed = !sorter->file->parts[block->part].in_file_order;
	struct pmclog_record record;

	sorter->parser.state = block->state;
	for (size_t at = 0; at < block->size; at += record.length) {
		struct entry *entries;

		if (parser_next(&sorter->parser, sorter->buffer + at,
			block->size - at, &record) != PARSED_RECORD)
			return (PMCLOG_FAULT_CHANGED);
		entries = array_room(run->entries, run->count,
		    sizeof(*entries));
		if (entries == NULL)
			return (PMCLOG_FAULT_MEMORY);
		run->entries = entries;
		entries[run->count++] = (struct entry){
			.moment = { .time = is_timed ? sort_time(&record) : 0,
			    .offset = block->offset + at },
			.length = record.length
		};
	}
	return (PMCLOG_FAULT_NONE);
}

static struct pmclog_error
load(struct sorter *sorter, struct sorted_block *run)
{
	const struct block *block = run->block;
	struct pmclog_error error = file_read_again(sorter->file,
	    sorter->buffer, block->size, block->offset);

	if (is_error(error) ||
	    (error.fault = list_records(sorter, run)) != PMCLOG_FAULT_NONE)
		return (error);
	qsort(run->entries, run->count, sizeof(struct entry), latest_first);
	if (block->size <= sorter->bytes_left &&
	    (run->bytes = malloc(block->size)) != NULL) {
		memcpy(run->bytes, sorter->buffer, block->size);
		sorter->bytes_left -= block->size;
	}
	push(sorter, run);
	return (error);
}

static bool
block_is_due(const struct sorter *sorter)
{
	return (sorter->loaded < sorter->file->block_count &&
	    (sorter->heap_count == 0 ||
		compare_runs(&sorter->runs[sorter->loaded], sorter->heap[0]) <
		    0));
}

struct pmclog_error
sorter_next(struct sorter *sorter, struct kept *kept)
{
	struct pmclog_error error = no_error();
	struct entry entry;
	struct sorted_block *run;

	*kept = (struct kept){ .bytes = sorter->buffer };
	while (!is_error(error) && block_is_due(sorter))
		error = load(sorter, &sorter->runs[sorter->loaded++]);
	if (is_error(error) || sorter->heap_count == 0)
		return (error);
	run = pop(sorter);
	entry = run->entries[--run->count];
	*kept = (struct kept){ .moment = entry.moment,
		.state = run->block->state,
		.length = entry.length,
		.bytes = sorter->buffer };
	if (run->bytes != NULL)
		memcpy(sorter->buffer,
		    run->bytes + (entry.moment.offset - run->block->offset),
		    entry.length);
	else
		error = file_read_again(sorter->file, sorter->buffer,
		    entry.length, entry.moment.offset);
	if (run->count > 0)
		push(sorter, run);
	else
		unload(sorter, run);
	return (error);
}
