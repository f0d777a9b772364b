/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps the allocations of each pmcid, and counts its samples. */
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/wire/pmcid.h"

#include "counters.h"

struct allocation {
	struct pmclog_counter counter;
	struct pmclog_moment since;
};

/* A pmcid is used again once its counter is released, so it has a list. */
struct slot {
	uint64_t key;
	uint64_t samples;
	struct allocation *allocations;
	size_t count;
	UT_hash_handle hh;
};

static uint64_t
key_of(uint32_t part, uint32_t pmcid)
{
	return ((uint64_t)part << 32 | pmcid);
}

static struct slot *
slot_of(struct counters *table, uint64_t key)
{
	struct slot *slot = table->recent;

	if (slot != NULL && slot->key == key)
		return (slot);
	HASH_FIND(hh, table->slots, &key, sizeof(key), slot);
	if (slot != NULL)
		return (table->recent = slot);
	if ((slot = calloc(1, sizeof(*slot))) == NULL)
		return (NULL);
	slot->key = key;
	HASH_ADD(hh, table->slots, key, sizeof(key), slot);
	if (!HASH_ADDED(slot)) {
		free(slot);
		return (NULL);
	}
	table->count++;
	return (table->recent = slot);
}

static const struct pmclog_counter *
add_allocation(struct counters *table, struct slot *slot,
    struct allocation allocation)
{
	struct allocation *all;

	if (allocation.counter.event == NULL)
		return (NULL);
	all = array_room(slot->allocations, slot->count, sizeof(*all));
	if (all == NULL)
		return (NULL);
	slot->allocations = all;
	allocation.counter.index = table->allocation_count++;
	all[slot->count] = allocation;
	return (&all[slot->count++].counter);
}

void
counters_add_note(struct counters *table, uint32_t part,
    const struct pmclog_note *note)
{
	if (note->kind != PMCLOG_NOTE_EVENT)
		return;
	table->noted_key = key_of(part, (uint32_t)note->pmcid);
	snprintf(table->noted_name, sizeof(table->noted_name), "%s",
	    note->text);
}

const struct pmclog_counter *
counters_allocate(struct counters *table, const struct pmclog_part *part,
    const struct pmclog_record *record)
{
	struct slot *slot = slot_of(table, key_of(record->part, record->pmcid));
	struct pmcid_fields fields = pmcid_split(part, record->pmcid);
	struct pmclog_counter counter = { .pmcid = record->pmcid,
		.flags = record->flags,
		.rate = record->rate,
		.mode = fields.mode,
		.cpu = fields.cpu };
	struct pmclog_record named = *record;

	if (slot == NULL)
		return (NULL);
	if (table->noted_key == slot->key && table->noted_name[0] != '\0')
		named.text = table->noted_name;
	counter.event = events_allocated(&table->events, part, &named);
	table->noted_name[0] = '\0';
	if (slot->count > 0) {
		table->count++;
		if (slot->allocations[0].counter.event != counter.event)
			table->needs_recount = true;
	}
	return (add_allocation(table, slot,
	    (struct allocation){ .counter = counter,
		.since = pmclog_moment_of(record) }));
}

bool
counters_note_samples(struct counters *table, uint32_t part, uint32_t pmcid,
    uint32_t samples)
{
	struct slot *slot = slot_of(table, key_of(part, pmcid));

	if (slot != NULL)
		slot->samples += samples;
	return (slot != NULL);
}

static bool
make_up_counter(struct counters *table, struct slot *slot,
    const struct pmclog_part *part)
{
	uint32_t pmcid = (uint32_t)slot->key;
	struct allocation allocation = {
		.counter = { .pmcid = pmcid,
		    .event = events_unallocated(&table->events, pmcid),
		    .mode = pmcid_split(part, pmcid).mode }
	};

	return (add_allocation(table, slot, allocation) != NULL);
}

static bool
put_in_order(struct counters *table)
{
	table->in_order = array_new(table->allocation_count,
	    sizeof(struct allocation *));
	if (table->in_order == NULL)
		return (false);
	for (struct slot *slot = table->slots; slot; slot = slot->hh.next)
		for (size_t i = 0; i < slot->count; i++)
			table->in_order[slot->allocations[i].counter.index] =
			    &slot->allocations[i];
	return (true);
}

bool
counters_finish(struct counters *table, const struct pmclog_part *parts)
{
	for (struct slot *slot = table->slots; slot; slot = slot->hh.next) {
		size_t index;

		if (slot->count == 0 &&
		    !make_up_counter(table, slot, &parts[slot->key >> 32]))
			return (false);
		index = slot->allocations[0].counter.event->index;
		if (!table->needs_recount)
			events_at(&table->events, index)->samples +=
			    slot->samples;
	}
	return (put_in_order(table));
}

const struct pmclog_counter *
counters_at(const struct counters *table, size_t index)
{
	if (index >= table->allocation_count)
		return (NULL);
	return (&table->in_order[index]->counter);
}

void
counters_recount(struct counters *table, const struct pmclog_counter *counter)
{
	events_at(&table->events, counter->event->index)->samples++;
}

/* Allocations reach the file at once, so they are in order of time. */
const struct pmclog_counter *
counters_find(const struct counters *table, const struct pmclog_part *part,
    const struct pmclog_record *record, bool *is_only)
{
	uint64_t key = key_of(record->part, record->pmcid);
	struct slot *slot;
	size_t at;

	HASH_FIND(hh, table->slots, &key, sizeof(key), slot);
	if (slot == NULL)
		return (NULL);
	BISECT(at, 1, slot->count,
	    pmclog_moment_compare(slot->allocations[at].since,
		pmclog_moment_of(record), part->in_file_order) <= 0);
	*is_only = slot->count == 1;
	return (&slot->allocations[at - 1].counter);
}

static void
free_slot(struct slot *slot)
{
	free(slot->allocations);
	free(slot);
}

void
counters_release(struct counters *table)
{
	HASH_RELEASE(table->slots, free_slot);
	free(table->in_order);
	events_release(&table->events);
}
