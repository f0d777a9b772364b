/* Groups counters into events, and names the events. */
#include <inttypes.h>
#include <stdio.h>

#include "compat/array.h"
#include "compat/hash.h"

#include "counters.h"
#include "moment.h"

#define PMCID_CLASS(pmcid) ((pmcid) >> 8 & 0xff)
#define PMCID_CLASS_AND_ROW(pmcid) ((pmcid)&0xffff)

/* Compared as bytes, so it is zeroed before it is filled. */
struct identity {
	bool allocated;
	uint32_t class;
	uint32_t number;
	char name[PMCLOG_NAME_MAX + 1];
	/* A bare number means the same only on the same CPU and ABI. */
	uint32_t abi;
	uint32_t cputype;
	char cpuid[PMCLOG_NAME_MAX + 1];
};

struct event {
	struct pmclog_event public;
	struct identity identity;
	char name[PMCLOG_NAME_MAX + 32];
	UT_hash_handle hh, name_hh;
};

struct allocation {
	struct pmclog_counter counter;
	struct moment since;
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
key_of(const struct pmclog_record *record)
{
	return ((uint64_t)record->part << 32 | record->pmcid);
}

static struct slot *
slot_of(struct counters *table, const struct pmclog_record *record)
{
	uint64_t key = key_of(record);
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
	return (table->recent = slot);
}

static bool
name_event(struct counters *table, struct event *event)
{
	const struct identity *identity = &event->identity;
	struct event *namesake;
	size_t length;

	if (event->public.named)
		length = snprintf(event->name, sizeof(event->name), "%s",
		    identity->name);
	else
		length = snprintf(event->name, sizeof(event->name),
		    "%s0x%" PRIx32, identity->allocated ? "" : "pmcid-",
		    identity->number);
	HASH_FIND(name_hh, table->by_name, event->name, length, namesake);
	if (namesake != NULL)
		length += snprintf(event->name + length,
		    sizeof(event->name) - length, "#%zu",
		    event->public.index + 1);
	HASH_ADD(name_hh, table->by_name, name, length, event);
	return (event->name_hh.tbl != NULL);
}

static const struct pmclog_event *
event_of(struct counters *table, const struct identity *identity)
{
	struct event *event, **events;

	HASH_FIND(hh, table->by_identity, identity, sizeof(*identity), event);
	if (event != NULL)
		return (&event->public);
	events = array_room(table->events, table->event_count,
	    sizeof(struct event *));
	if (events == NULL)
		return (NULL);
	table->events = events;
	if ((event = calloc(1, sizeof(*event))) == NULL)
		return (NULL);
	memcpy(&event->identity, identity, sizeof(*identity));
	event->public = (struct pmclog_event){ .index = table->event_count,
		.name = event->name,
		.named = identity->name[0] != '\0',
		.allocated = identity->allocated,
		.number = identity->number };
	events[table->event_count++] = event;
	HASH_ADD(hh, table->by_identity, identity, sizeof(*identity), event);
	if (!HASH_ADDED(event) || !name_event(table, event))
		return (NULL);
	return (&event->public);
}

static const struct pmclog_counter *
add_allocation(struct slot *slot, struct allocation allocation)
{
	struct allocation *all;

	if (allocation.counter.event == NULL)
		return (NULL);
	all = array_room(slot->allocations, slot->count, sizeof(*all));
	if (all == NULL)
		return (NULL);
	slot->allocations = all;
	all[slot->count] = allocation;
	return (&all[slot->count++].counter);
}

const struct pmclog_counter *
counters_allocate(struct counters *table, const struct pmclog_part *part,
    const struct pmclog_record *record)
{
	struct slot *slot = slot_of(table, record);
	const struct pmclog_event *event;
	struct identity identity;

	if (slot == NULL)
		return (NULL);
	memset(&identity, 0, sizeof(identity));
	identity.allocated = true;
	identity.class = PMCID_CLASS(record->pmcid);
	identity.number = record->event;
	snprintf(identity.name, sizeof(identity.name), "%s", record->text);
	if (identity.name[0] == '\0') {
		identity.abi = part->format.abi;
		identity.cputype = part->cputype;
		snprintf(identity.cpuid, sizeof(identity.cpuid), "%s",
		    part->cpuid);
	}
	event = event_of(table, &identity);
	if (slot->count > 0 && slot->allocations[0].counter.event != event)
		table->needs_recount = true;
	return (add_allocation(slot,
	    (struct allocation){
		{ event, record->pmcid, record->flags, record->rate },
		moment_of(record) }));
}

bool
counters_note_sample(struct counters *table, const struct pmclog_record *record)
{
	struct slot *slot = slot_of(table, record);

	if (slot != NULL)
		slot->samples++;
	return (slot != NULL);
}

/* One event has the same class and row on every CPU. */
static bool
make_up_counter(struct counters *table, struct slot *slot)
{
	struct allocation allocation = { .counter.pmcid = (uint32_t)slot->key };
	struct identity identity;

	memset(&identity, 0, sizeof(identity));
	identity.number = PMCID_CLASS_AND_ROW(slot->key);
	allocation.counter.event = event_of(table, &identity);
	return (add_allocation(slot, allocation) != NULL);
}

bool
counters_finish(struct counters *table)
{
	for (struct slot *slot = table->slots; slot; slot = slot->hh.next) {
		size_t index;

		if (slot->count == 0 && !make_up_counter(table, slot))
			return (false);
		index = slot->allocations[0].counter.event->index;
		if (!table->needs_recount)
			table->events[index]->public.samples += slot->samples;
	}
	return (true);
}

void
counters_recount(struct counters *table, const struct pmclog_counter *counter)
{
	table->events[counter->event->index]->public.samples++;
}

/* Allocations reach the file at once, so they are in order of time. */
const struct pmclog_counter *
counters_find(const struct counters *table, const struct pmclog_part *part,
    const struct pmclog_record *record, const struct slot **hint)
{
	uint64_t key = key_of(record);
	size_t low = 0, high;

	if (*hint == NULL || (*hint)->key != key) {
		struct slot *slot;

		HASH_FIND(hh, table->slots, &key, sizeof(key), slot);
		if (slot == NULL)
			return (NULL);
		*hint = slot;
	}
	for (high = (*hint)->count; high - low > 1;) {
		size_t middle = low + (high - low) / 2;

		if (moment_compare(part, (*hint)->allocations[middle].since,
			moment_of(record)) <= 0)
			low = middle;
		else
			high = middle;
	}
	return (&(*hint)->allocations[low].counter);
}

const struct pmclog_event *
counters_event(const struct counters *table, size_t index)
{
	if (index >= table->event_count)
		return (NULL);
	return (&table->events[index]->public);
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
	HASH_CLEAR(hh, table->by_identity);
	HASH_CLEAR(name_hh, table->by_name);
	for (size_t i = 0; i < table->event_count; i++)
		free(table->events[i]);
	free(table->events);
}
