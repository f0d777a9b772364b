/* SPDX-License-Identifier: BSD-2-Clause */
/* Fills chunks with samples, and gives the other records to the history. */
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/table.h"
#include "libpmclog/wire/note.h"

#include "log_ring.h"

/*
 * What an entry takes beside its bytes, in the history and while that is swept.
 */
#define ENTRY_COST (4 * sizeof(struct history_entry))

/*
 * A fork or an exit can wait in a quiet CPU's buffer, and then needs records
 * that seemed needless. So the latest arrivals stay, however old.
 */
#define ARRIVALS_SPARED 16384

struct log_ring *
log_ring_new(const struct pmclog_record *record, const struct pmclog_part *part,
    size_t chunk_size)
{
	struct log_ring *log = malloc(sizeof(*log));
	size_t size = part->header_size + record->length;

	if (log == NULL)
		return (NULL);
	*log = (struct log_ring){ .part = *part,
		.opening = malloc(size),
		.opening_size = size,
		.chunk_size = chunk_size,
		.origin = record->time,
		.newest = record->time,
		.now = record->time,
		.clock = record->time };
	log->part.header = NULL;
	if (log->opening == NULL) {
		free(log);
		return (NULL);
	}
	if (part->header != NULL)
		memcpy(log->opening, part->header, part->header_size);
	memcpy(log->opening + part->header_size, record->bytes, record->length);
	return (log);
}

/* The chunk that is charged for a record. One that is too large has its own. */
static struct ring_chunk *
charge(struct log_ring *log, uint64_t time, size_t cost)
{
	struct ring_chunk *chunk = log->chunk_count == 0 ?
	    NULL :
	    &log->chunks[log->chunk_count - 1];

	if (chunk == NULL || chunk->cost + cost > log->chunk_size) {
		chunk = reallocarray(log->chunks, log->chunk_count + 1,
		    sizeof(*chunk));
		if (chunk == NULL)
			return (NULL);
		log->chunks = chunk;
		chunk += log->chunk_count++;
		*chunk = (struct ring_chunk){ 0 };
	}
	chunk->cost += cost;
	chunk->latest = MAX(time, chunk->latest);
	return (chunk);
}

static bool
add_slot(struct log_ring *log, const struct pmclog_record *record,
    uint64_t time)
{
	const struct ring_slot slot = { .time = time,
		.arrivals = (uint32_t)log->history.arrivals,
		.pid = record->pid,
		.tid = record->tid,
		.cpu = record->cpu,
		.words = record->length / 4,
		.is_sample = pmclog_is_sample(record) };
	struct ring_chunk *chunk;

	if (time < log->horizon) {
		log->overwritten += slot.is_sample;
		return (true);
	}
	if ((chunk = charge(log, time, sizeof(slot) + record->length)) == NULL)
		return (false);
	if (chunk->bytes == NULL &&
	    (chunk->bytes = malloc(MAX(chunk->cost, log->chunk_size))) == NULL)
		return (false);
	memcpy(chunk->bytes + chunk->size, &slot, sizeof(slot));
	memcpy(chunk->bytes + chunk->size + sizeof(slot), record->bytes,
	    record->length);
	chunk->size += sizeof(slot) + record->length;
	chunk->samples += slot.is_sample;
	log->samples += slot.is_sample;
	return (true);
}

/*
 * Returns the record's time, and moves the log's times on to it. The stamps of
 * ABI 3 go back three times a second.
 */
static uint64_t
follow_time(struct log_ring *log, const struct timed_record *timed)
{
	uint64_t time = timed->time;

	if (timed->is_far_first)
		log->origin = log->newest = log->now = log->clock = time;
	if (log->part.in_file_order)
		time = log->clock = timed->is_trusted && time > log->clock ?
		    time :
		    log->clock + 1;
	if (!timed->is_trusted)
		return (time);
	log->now = MAX(log->now, time);
	if (pmclog_is_sample(&timed->record) && time >= log->newest) {
		log->newest = time;
		log->shift = timed->shift;
	}
	return (time);
}

size_t
log_ring_cost(const struct log_ring *log)
{
	size_t cost = 0;

	for (size_t i = 0; i < log->chunk_count; i++)
		cost += MAX(log->chunks[i].cost, log->chunk_size);
	return (cost > 0 ? cost : log->chunk_size);
}

static void
give_up(struct log_ring *log, struct ring_chunk *chunk)
{
	log->overwritten += chunk->samples;
	log->samples -= chunk->samples;
	free(chunk->bytes);
	memmove(chunk, chunk + 1,
	    (log->chunks + --log->chunk_count - chunk) * sizeof(*chunk));
}

void
log_ring_advance(struct log_ring *log, uint64_t horizon)
{
	if (horizon <= log->horizon)
		return;
	log->horizon = horizon;
	for (size_t i = log->chunk_count; i-- > 0;)
		if (log->chunks[i].latest < horizon)
			give_up(log, &log->chunks[i]);
}

/*
 * If the stamps stand still, passing them would shut out all that is to come.
 * So would passing a stamp that is not trusted.
 */
void
log_ring_shorten(struct log_ring *log)
{
	struct ring_chunk *first = log->chunks;
	uint64_t latest;

	for (size_t i = 1; i < log->chunk_count; i++)
		if (log->chunks[i].latest < first->latest)
			first = &log->chunks[i];
	latest = MIN(first->latest, log->now);
	give_up(log, first);
	log_ring_advance(log, latest + (latest < log->newest));
}

bool
log_ring_next(const struct log_ring *log, struct ring_cursor *place)
{
	while (place->chunk < log->chunk_count) {
		const struct ring_chunk *chunk = &log->chunks[place->chunk];

		if (place->offset == chunk->size) {
			*place = (struct ring_cursor){ .chunk = place->chunk +
				    1 };
			continue;
		}
		memcpy(&place->slot, chunk->bytes + place->offset,
		    sizeof(place->slot));
		place->bytes = chunk->bytes + place->offset +
		    sizeof(place->slot);
		place->offset += sizeof(place->slot) +
		    slot_length(&place->slot);
		if (place->slot.time >= log->horizon)
			return (true);
	}
	return (false);
}

/* A sample may be stamped after the exit of its thread and its process. */
static bool
add_first_samples(struct log_ring *log)
{
	struct history *history = &log->history;
	struct ring_cursor place = { 0 };
	struct table threads = { 0 };
	bool ok = true;

	while (ok && log_ring_next(log, &place)) {
		const struct ring_slot *slot = &place.slot;
		const int32_t key[] = { slot->pid, slot->tid };
		uint32_t row;

		if (!slot->is_sample)
			continue;
		row = table_intern(&threads, key, sizeof(key), slot->time);
		if ((ok = row != TABLE_NO_ROW))
			threads.rows[row].count = MIN(threads.rows[row].count,
			    slot->time);
	}
	for (uint32_t row = 0; ok && row < threads.row_count; row++) {
		const int32_t *key = table_key(&threads, row);

		ok = history_add(history,
		    (struct history_entry){
			.moment = { .time = threads.rows[row].count },
			.key = (uint32_t)key[1],
			.pid = key[0],
			.role = ROLE_SAMPLE },
		    NULL);
	}
	table_release(&threads);
	return (ok);
}

static bool
forget(struct log_ring *log, uint64_t spared)
{
	return (add_first_samples(log) &&
	    history_collect(&log->history,
		(struct gc_options){ .format = log->part.format,
		    .horizon = log->horizon,
		    .recent = spared }));
}

/* It waits until so much has come that the work for each record is constant. */
static bool
forget_now_and_then(struct log_ring *log)
{
	const struct history *history = &log->history;

	return (history->count - history->survivors < history->survivors / 4 +
		    log->samples / 32 + ARRIVALS_SPARED / 4 ||
	    forget(log, ARRIVALS_SPARED));
}

bool
log_ring_add(struct log_ring *log, const struct timed_record *timed)
{
	const struct pmclog_record *record = &timed->record;
	uint64_t time = follow_time(log, timed);
	struct history_entry entry;

	log->part.format = record->format;
	if (pmclog_is_sample(record))
		return (add_slot(log, record, time));
	if ((entry = history_entry_of(record)).role == ROLE_NONE) {
		struct pmclog_note note = note_of(record);

		if (note.kind != PMCLOG_NOTE_OVERWRITTEN)
			return (add_slot(log, record, time));
		log->overwritten += note.count;
		if (note.count > 0)
			log_ring_advance(log, timed->time);
		return (true);
	}
	entry.moment.time = time;
	return ((time < log->horizon ||
		    charge(log, MIN(time, log->now),
			ENTRY_COST + record->length) != NULL) &&
	    history_add(&log->history, entry, record) &&
	    forget_now_and_then(log));
}

bool
log_ring_finish(struct log_ring *log)
{
	struct ring_cursor place = { 0 };

	log->overwritten += log->samples;
	for (log->samples = 0; log_ring_next(log, &place);)
		log->samples += place.slot.is_sample;
	log->overwritten -= log->samples;
	return (forget(log, 0));
}

void
log_ring_free(struct log_ring *log)
{
	for (size_t i = 0; i < log->chunk_count; i++)
		free(log->chunks[i].bytes);
	history_release(&log->history);
	free(log->chunks);
	free(log->opening);
	free(log);
}

/*
 * Each CPU's samples come in order, so the slots are few runs for a heap to
 * merge.
 */

/* Slots in a row, whose times do not fall. */
struct slot_run {
	uint64_t time; /* of the first */
	size_t rank;   /* among the runs, as they came */
	const uint8_t *at, *end;
};

struct heap {
	struct slot_run *all;
	size_t count;
};

static bool
is_before(const struct slot_run *a, const struct slot_run *b)
{
	return (a->time != b->time ? a->time < b->time : a->rank < b->rank);
}

static void
sink(struct heap *heap, size_t at)
{
	struct slot_run *all = heap->all, run = all[at];

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count &&
		    is_before(&all[child + 1], &all[child]);
		if (!is_before(&all[child], &run))
			break;
		all[at] = all[child];
	}
	all[at] = run;
}

static bool
find_runs(struct heap *heap, const struct log_ring *log)
{
	struct ring_cursor place = { 0 };
	struct slot_run *last = NULL;
	uint64_t time = 0;

	for (; log_ring_next(log, &place); time = place.slot.time) {
		const uint8_t *at = place.bytes - sizeof(place.slot);

		if (last == NULL || last->end != at || place.slot.time < time) {
			if ((last = array_room(heap->all, heap->count,
				 sizeof(*last))) == NULL)
				return (false);
			heap->all = last;
			last += heap->count;
			*last = (struct slot_run){ .time = place.slot.time,
				.rank = heap->count++,
				.at = at };
		}
		last->end = place.bytes + slot_length(&place.slot);
	}
	for (size_t i = heap->count / 2; i-- > 0;)
		sink(heap, i);
	return (true);
}

/* Takes the earliest slot, and returns the bytes of its record. */
static const uint8_t *
take(struct heap *heap, struct ring_slot *slot)
{
	struct slot_run *run = heap->all;
	const uint8_t *bytes = run->at + sizeof(*slot);

	memcpy(slot, run->at, sizeof(*slot));
	if ((run->at = bytes + slot_length(slot)) == run->end)
		*run = heap->all[--heap->count];
	else
		memcpy(&run->time, run->at + offsetof(struct ring_slot, time),
		    sizeof(run->time));
	sink(heap, 0);
	return (bytes);
}

/* A slot comes after the entries that had arrived before it. */
static struct pmclog_moment
moment_of(const struct history *history, const struct ring_slot *slot)
{
	uint32_t since = (uint32_t)history->arrivals - slot->arrivals;

	return ((struct pmclog_moment){ .time = slot->time,
	    .offset = history->arrivals - since });
}

bool
log_ring_merge(const struct log_ring *log,
    void (*put)(void *, uint64_t, const void *, size_t), void *context)
{
	const struct history *history = &log->history;
	const struct history_entry *all = history->entries;
	struct heap heap = { 0 };
	bool ok = find_runs(&heap, log);
	size_t i = 0;

	while (ok && heap.count > 0) {
		struct ring_slot slot;
		const uint8_t *bytes = take(&heap, &slot);

		for (; i < history->count &&
		     pmclog_moment_compare(all[i].moment,
			 moment_of(history, &slot), false) <= 0;
		     i++)
			put(context, all[i].moment.time, all[i].bytes,
			    all[i].length);
		put(context, slot.time, bytes, slot_length(&slot));
	}
	for (; ok && i < history->count; i++)
		put(context, all[i].moment.time, all[i].bytes, all[i].length);
	free(heap.all);
	return (ok);
}
