/*
 * Each CPU's samples come in order, so the slots are few runs for a heap to
 * merge.
 */
#include <string.h>

#include "libpmclog/support/array.h"

#include "merge.h"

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
