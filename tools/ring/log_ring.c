/* Fills bins with samples, and gives the other records to the history. */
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

struct reel *
reel_new(const struct pmclog_record *record, const struct pmclog_part *part,
    size_t bin_size)
{
	struct reel *reel = malloc(sizeof(*reel));
	size_t size = part->header_size + record->length;

	if (reel == NULL)
		return (NULL);
	*reel = (struct reel){ .part = *part,
		.opening = malloc(size),
		.opening_size = size,
		.bin_size = bin_size,
		.origin = record->time,
		.newest = record->time,
		.now = record->time,
		.clock = record->time };
	reel->part.header = NULL;
	if (reel->opening == NULL) {
		free(reel);
		return (NULL);
	}
	if (part->header != NULL)
		memcpy(reel->opening, part->header, part->header_size);
	memcpy(reel->opening + part->header_size, record->bytes,
	    record->length);
	return (reel);
}

/* The bin that is charged for a record. One that is too large has its own. */
static struct bin *
charge(struct reel *reel, uint64_t time, size_t cost)
{
	struct bin *bin = reel->bin_count == 0 ?
	    NULL :
	    &reel->bins[reel->bin_count - 1];

	if (bin == NULL || bin->cost + cost > reel->bin_size) {
		bin = reallocarray(reel->bins, reel->bin_count + 1,
		    sizeof(*bin));
		if (bin == NULL)
			return (NULL);
		reel->bins = bin;
		bin += reel->bin_count++;
		*bin = (struct bin){ 0 };
	}
	bin->cost += cost;
	bin->latest = MAX(time, bin->latest);
	return (bin);
}

static bool
add_slot(struct reel *reel, const struct pmclog_record *record, uint64_t time)
{
	const struct slot slot = { .time = time,
		.arrivals = (uint32_t)reel->history.arrivals,
		.pid = record->pid,
		.tid = record->tid,
		.cpu = record->cpu,
		.words = record->length / 4,
		.is_sample = pmclog_is_sample(record) };
	struct bin *bin;

	if (time < reel->horizon) {
		reel->overwritten += slot.is_sample;
		return (true);
	}
	if ((bin = charge(reel, time, sizeof(slot) + record->length)) == NULL)
		return (false);
	if (bin->bytes == NULL &&
	    (bin->bytes = malloc(MAX(bin->cost, reel->bin_size))) == NULL)
		return (false);
	memcpy(bin->bytes + bin->size, &slot, sizeof(slot));
	memcpy(bin->bytes + bin->size + sizeof(slot), record->bytes,
	    record->length);
	bin->size += sizeof(slot) + record->length;
	bin->samples += slot.is_sample;
	reel->samples += slot.is_sample;
	return (true);
}

/*
 * Returns the record's time, and moves the reel's times on to it. The stamps of
 * ABI 3 go back three times a second.
 */
static uint64_t
follow_time(struct reel *reel, const struct timed_record *timed)
{
	uint64_t time = timed->time;

	if (timed->is_far_first)
		reel->origin = reel->newest = reel->now = reel->clock = time;
	if (reel->part.in_file_order)
		time = reel->clock = timed->is_trusted && time > reel->clock ?
		    time :
		    reel->clock + 1;
	if (!timed->is_trusted)
		return (time);
	reel->now = MAX(reel->now, time);
	if (pmclog_is_sample(&timed->record) && time >= reel->newest) {
		reel->newest = time;
		reel->shift = timed->shift;
	}
	return (time);
}

size_t
reel_cost(const struct reel *reel)
{
	size_t cost = 0;

	for (size_t i = 0; i < reel->bin_count; i++)
		cost += MAX(reel->bins[i].cost, reel->bin_size);
	return (cost > 0 ? cost : reel->bin_size);
}

static void
give_up(struct reel *reel, struct bin *bin)
{
	reel->overwritten += bin->samples;
	reel->samples -= bin->samples;
	free(bin->bytes);
	memmove(bin, bin + 1,
	    (reel->bins + --reel->bin_count - bin) * sizeof(*bin));
}

void
reel_advance(struct reel *reel, uint64_t horizon)
{
	if (horizon <= reel->horizon)
		return;
	reel->horizon = horizon;
	for (size_t i = reel->bin_count; i-- > 0;)
		if (reel->bins[i].latest < horizon)
			give_up(reel, &reel->bins[i]);
}

/*
 * If the stamps stand still, passing them would shut out all that is to come.
 * So would passing a stamp that is not trusted.
 */
void
reel_shorten(struct reel *reel)
{
	struct bin *first = reel->bins;
	uint64_t latest;

	for (size_t i = 1; i < reel->bin_count; i++)
		if (reel->bins[i].latest < first->latest)
			first = &reel->bins[i];
	latest = MIN(first->latest, reel->now);
	give_up(reel, first);
	reel_advance(reel, latest + (latest < reel->newest));
}

bool
reel_next(const struct reel *reel, struct reel_place *place)
{
	while (place->bin < reel->bin_count) {
		const struct bin *bin = &reel->bins[place->bin];

		if (place->offset == bin->size) {
			*place = (struct reel_place){ .bin = place->bin + 1 };
			continue;
		}
		memcpy(&place->slot, bin->bytes + place->offset,
		    sizeof(place->slot));
		place->bytes = bin->bytes + place->offset + sizeof(place->slot);
		place->offset += sizeof(place->slot) +
		    slot_length(&place->slot);
		if (place->slot.time >= reel->horizon)
			return (true);
	}
	return (false);
}

/* A sample may be stamped after the exit of its thread and its process. */
static bool
add_first_samples(struct reel *reel)
{
	struct history *history = &reel->history;
	struct reel_place place = { 0 };
	struct table threads = { 0 };
	bool ok = true;

	while (ok && reel_next(reel, &place)) {
		const struct slot *slot = &place.slot;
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
forget(struct reel *reel, uint64_t spared)
{
	return (add_first_samples(reel) &&
	    history_collect(&reel->history,
		(struct gc_options){ .format = reel->part.format,
		    .horizon = reel->horizon,
		    .recent = spared }));
}

/* It waits until so much has come that the work for each record is constant. */
static bool
forget_now_and_then(struct reel *reel)
{
	const struct history *history = &reel->history;

	return (history->count - history->survivors < history->survivors / 4 +
		    reel->samples / 32 + ARRIVALS_SPARED / 4 ||
	    forget(reel, ARRIVALS_SPARED));
}

bool
reel_add(struct reel *reel, const struct timed_record *timed)
{
	const struct pmclog_record *record = &timed->record;
	uint64_t time = follow_time(reel, timed);
	struct history_entry entry;

	reel->part.format = record->format;
	if (pmclog_is_sample(record))
		return (add_slot(reel, record, time));
	if ((entry = history_entry_of(record)).role == ROLE_NONE) {
		struct note note = note_of(record);

		if (note.kind != NOTE_OVERWRITTEN)
			return (add_slot(reel, record, time));
		reel->overwritten += note.count;
		if (note.count > 0)
			reel_advance(reel, timed->time);
		return (true);
	}
	entry.moment.time = time;
	return ((time < reel->horizon ||
		    charge(reel, MIN(time, reel->now),
			ENTRY_COST + record->length) != NULL) &&
	    history_add(&reel->history, entry, record) &&
	    forget_now_and_then(reel));
}

bool
reel_finish(struct reel *reel)
{
	struct reel_place place = { 0 };

	reel->overwritten += reel->samples;
	for (reel->samples = 0; reel_next(reel, &place);)
		reel->samples += place.slot.is_sample;
	reel->overwritten -= reel->samples;
	return (forget(reel, 0));
}

void
reel_free(struct reel *reel)
{
	for (size_t i = 0; i < reel->bin_count; i++)
		free(reel->bins[i].bytes);
	history_release(&reel->history);
	free(reel->bins);
	free(reel->opening);
	free(reel);
}

/*
 * Each CPU's samples come in order, so the slots are few runs for a heap to
 * merge.
 */

/* Slots in a row, whose times do not fall. */
struct run {
	uint64_t time; /* of the first */
	size_t rank;   /* among the runs, as they came */
	const uint8_t *at, *end;
};

struct heap {
	struct run *all;
	size_t count;
};

static bool
is_before(const struct run *a, const struct run *b)
{
	return (a->time != b->time ? a->time < b->time : a->rank < b->rank);
}

static void
sink(struct heap *heap, size_t at)
{
	struct run *all = heap->all, run = all[at];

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
find_runs(struct heap *heap, const struct reel *reel)
{
	struct reel_place place = { 0 };
	struct run *last = NULL;
	uint64_t time = 0;

	for (; reel_next(reel, &place); time = place.slot.time) {
		const uint8_t *at = place.bytes - sizeof(place.slot);

		if (last == NULL || last->end != at || place.slot.time < time) {
			if ((last = array_room(heap->all, heap->count,
				 sizeof(*last))) == NULL)
				return (false);
			heap->all = last;
			last += heap->count;
			*last = (struct run){ .time = place.slot.time,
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
take(struct heap *heap, struct slot *slot)
{
	struct run *run = heap->all;
	const uint8_t *bytes = run->at + sizeof(*slot);

	memcpy(slot, run->at, sizeof(*slot));
	if ((run->at = bytes + slot_length(slot)) == run->end)
		*run = heap->all[--heap->count];
	else
		memcpy(&run->time, run->at + offsetof(struct slot, time),
		    sizeof(run->time));
	sink(heap, 0);
	return (bytes);
}

/* A slot comes after the entries that had arrived before it. */
static struct pmclog_moment
moment_of(const struct history *history, const struct slot *slot)
{
	uint32_t since = (uint32_t)history->arrivals - slot->arrivals;

	return ((struct pmclog_moment){ .time = slot->time,
	    .offset = history->arrivals - since });
}

bool
reel_merge(const struct reel *reel,
    void (*put)(void *, uint64_t, const void *, size_t), void *context)
{
	const struct history *history = &reel->history;
	const struct history_entry *all = history->entries;
	struct heap heap = { 0 };
	bool ok = find_runs(&heap, reel);
	size_t i = 0;

	while (ok && heap.count > 0) {
		struct slot slot;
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
