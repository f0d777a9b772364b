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
#define KEPT_FREELY 4096

static const char *const
    names[] = { [HEAP_ALLOCATED] = "alloc-bytes", [HEAP_LIVE] = "live-bytes" };

struct live_block {
	uint32_t slot, cpu, depth;
	int32_t tid;
	uint64_t time, samples;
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
forget_freed(struct blocks *blocks)
{
	struct live_block *all = blocks->kept;

	HASH_CLEAR(hh, blocks->kept);
	for (struct live_block *block = all, *next; block != NULL;
	     block = next) {
		next = block->hh.next;
		if (shm_is_live(blocks->reader, block->slot))
			HASH_ADD(hh, blocks->kept, slot, sizeof(block->slot),
			    block);
		else
			free(block);
	}
	blocks->limit = 2 * (size_t)HASH_COUNT(blocks->kept) + KEPT_FREELY;
}

/* The block that had the slot has been freed, and so may this one have. */
static void
keep(struct blocks *blocks, struct live_block *block)
{
	struct live_block *former;

	if (HASH_COUNT(blocks->kept) >= blocks->limit)
		forget_freed(blocks);
	HASH_FIND(hh, blocks->kept, &block->slot, sizeof(block->slot), former);
	if (former != NULL) {
		HASH_DEL(blocks->kept, former);
		free(former);
	}
	if (shm_is_live(blocks->reader, block->slot)) {
		HASH_ADD(hh, blocks->kept, slot, sizeof(block->slot), block);
		if (log_writer_has_memory(blocks->writer, HASH_ADDED(block)))
			return;
	}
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
		.time = sent->header.time,
		.samples = samples };
	memcpy(block->pcs, sent->pcs, message->depth * sizeof(uint64_t));
	block->pcs[0]--;
	log_block(blocks, block, HEAP_ALLOCATED);
	blocks_drop(blocks->stats, blocks->writer, block->time,
	    sent->samples - samples);
	if (block->slot == PROBE_NO_SLOT) {
		blocks->stats->unwatched += samples;
		log_writer_drops(blocks->writer, block->time,
		    process_pmcid(HEAP_LIVE), 0, samples);
	}
	keep(blocks, block);
	return (samples);
}

void
blocks_finish(struct blocks *blocks)
{
	forget_freed(blocks);
	for (const struct live_block *block = blocks->kept; block != NULL;
	     block = block->hh.next)
		log_block(blocks, block, HEAP_LIVE);
	HASH_RELEASE(blocks->kept, free);
}
