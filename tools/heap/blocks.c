/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A sample has no weight of its own, so a large block is logged as many
 * samples. Any reader of hwpmc logs then has the right shares.
 */
#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"

#include "blocks.h"

/* Of one block. docs/limits.md states it. */
#define SAMPLES_MAX (1 << 20)

#define FLUSH_AT (1 << 20)

/* So that lost frees cost little, a new block pays for checking so many. */
#define CHECKS_PER_BLOCK 64

static const char *const names[HEAP_EVENTS] = {
	[HEAP_ALLOCATED] = "alloc-bytes",
	[HEAP_LIVE] = "live-bytes",
	[HEAP_PEAK] = "peak-bytes"
};

struct live_block {
	uint32_t slot, cpu, depth;
	int32_t tid;
	uint64_t number, time, samples;
	struct live_block *next_freed;
	UT_hash_handle hh;
	uint64_t pcs[];
};

void
blocks_describe(struct log_writer *writer, uint64_t time,
    struct probe_terms terms)
{
	log_writer_note(writer, time,
	    &(struct pmclog_note){ .kind = PMCLOG_NOTE_MAX_DEPTH,
		.count = terms.depth });
	for (uint32_t event = 0; event < nitems(names); event++) {
		LOG_WRITE(writer, PMCALLOCATEDYN, time,
		    .pmcid = process_pmcid(event),
		    .flags = terms.depth > 1 ? PMCLOG_COUNTER_CALLCHAINS : 0,
		    .text = names[event], .rate = terms.rate,
		    .event = FIRST_HEAP_EVENT + event);
		log_writer_note(writer, time,
		    &(struct pmclog_note){ .kind = PMCLOG_NOTE_UNIT,
			.word = PMCLOG_UNIT_BYTES,
			.text = names[event] });
	}
}

static void
log_block(const struct blocks *blocks, const struct live_block *block,
    enum heap_event event)
{
	struct log_writer *writer = blocks->writer;

	for (uint64_t i = 0; i < block->samples; i++) {
		LOG_WRITE(writer, CALLCHAIN, block->time, blocks->pid,
		    block->tid, .pmcid = process_pmcid(event),
		    .flags = PMCLOG_SAMPLE_USER, .cpu = block->cpu,
		    .pcs = block->pcs, .depth = block->depth);
		if (writer->held.size >= FLUSH_AT && blocks->stats->may_flush &&
		    !log_writer_flush(writer))
			break;
	}
	blocks->stats->samples[event] += block->samples;
}

void
blocks_drop(struct heap_stats *stats, struct log_writer *writer, uint64_t time,
    uint64_t count)
{
	count = MIN(count,
	    (uint64_t)1 << 44); /* corrupt shared memory can say anything */
	stats->dropped += count;
	log_writer_drops(writer, time, process_pmcid(HEAP_ALLOCATED), 0, count);
}

static void
forget(struct blocks *blocks, struct live_block *block)
{
	/* The analyzer does not know that only the first has no prev. */
	HASH_DEL(blocks->kept, block); /* NOLINT(clang-analyzer-*) */
	blocks->samples -= block->samples;
	if (block->number > blocks->peak.block) {
		free(block);
		return;
	}
	block->next_freed = blocks->peak.freed;
	blocks->peak.freed = block;
}

void
blocks_free(struct blocks *blocks, uint32_t slot)
{
	struct live_block *block;

	HASH_FIND(hh, blocks->kept, &slot, sizeof(slot), block);
	if (block != NULL)
		forget(blocks, block);
}

/* The slots show frees whose messages were lost, or have not been read yet. */
static void
check_slots(struct blocks *blocks)
{
	for (struct live_block *block = blocks->kept, *next; block != NULL;
	     block = next) {
		next = block->hh.next;
		if (!shm_is_live(blocks->reader, block->slot))
			forget(blocks, block);
	}
	blocks->checked = blocks->added;
}

static void
clear_peak(struct blocks *blocks)
{
	for (struct live_block *block; (block = blocks->peak.freed) != NULL;
	     free(block))
		blocks->peak.freed = block->next_freed;
}

/* A lost free may make the peak too low, but must not make a false one. */
static void
raise_peak(struct blocks *blocks, uint32_t lost_frees)
{
	if (blocks->samples > blocks->peak.samples &&
	    lost_frees != blocks->lost_frees) {
		if ((blocks->added - blocks->checked) * CHECKS_PER_BLOCK <
		    HASH_COUNT(blocks->kept))
			return;
		check_slots(blocks);
		blocks->lost_frees = lost_frees;
	}
	if (blocks->samples <= blocks->peak.samples)
		return;
	clear_peak(blocks);
	blocks->peak.samples = blocks->samples;
	blocks->peak.block = blocks->added;
}

/* Any block that had the slot has been freed. */
static void
keep(struct blocks *blocks, struct live_block *block)
{
	blocks_free(blocks, block->slot);
	HASH_ADD(hh, blocks->kept, slot, sizeof(block->slot), block);
	if (log_writer_has_memory(blocks->writer, HASH_ADDED(block)))
		blocks->samples += block->samples;
	else
		free(block);
}

/* A reader takes a leaf as it is, so that is moved back into its call. */
uint64_t
blocks_add(struct blocks *blocks, const struct message *message)
{
	const struct probe_block *sent = &message->block;
	struct live_block *block = malloc(sizeof(*block) +
	    message->depth * sizeof(uint64_t));
	uint64_t samples = MIN(sent->samples, SAMPLES_MAX);

	if (!log_writer_has_memory(blocks->writer, block != NULL))
		return (samples);
	*block = (struct live_block){ .slot = sent->slot,
		.cpu = sent->cpu % ANY_CPU,
		.depth = message->depth,
		.tid = sent->tid,
		.number = ++blocks->added,
		.time = sent->header.time,
		.samples = samples };
	memcpy(block->pcs, sent->pcs, message->depth * sizeof(uint64_t));
	block->pcs[0]--;
	log_block(blocks, block, HEAP_ALLOCATED);
	blocks_drop(blocks->stats, blocks->writer, block->time,
	    sent->samples - samples);
	if (block->slot >= PROBE_BUCKETS * PROBE_WAYS) {
		blocks->stats->unwatched += samples;
		log_writer_drops(blocks->writer, block->time,
		    process_pmcid(HEAP_LIVE), 0, samples);
		free(block);
		return (samples);
	}
	keep(blocks, block);
	raise_peak(blocks, sent->lost_frees);
	return (samples);
}

void
blocks_finish(struct blocks *blocks)
{
	const struct live_block *block;

	for (block = blocks->kept; block != NULL; block = block->hh.next) {
		if (shm_is_live(blocks->reader, block->slot))
			log_block(blocks, block, HEAP_LIVE);
		if (block->number <= blocks->peak.block)
			log_block(blocks, block, HEAP_PEAK);
	}
	for (block = blocks->peak.freed; block != NULL;
	     block = block->next_freed)
		log_block(blocks, block, HEAP_PEAK);
	blocks->stats->highest_peak = MAX(blocks->stats->highest_peak,
	    blocks->peak.samples);
	clear_peak(blocks);
	HASH_RELEASE(blocks->kept, free);
}
