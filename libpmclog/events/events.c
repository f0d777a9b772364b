/* Tells events apart, and takes each one's name from the best source. */
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"

#include "commonnames.h"
#include "events.h"
#include "fixednames.h"
#include "hostnames.h"
#include "libpmclog/wire/pmcid.h"
#include "libpmclog/wire/preamble.h"

/* Asking libpmc costs a process, so only the first events are looked up. */
#define LOOK_UPS_MAX 256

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
	char given[PMCLOG_NAME_MAX + 1]; /* empty if it has no name */
	char name[PMCLOG_NAME_MAX + 32]; /* as it is shown */
	char unit[PMCLOG_NAME_MAX + 1];
	char cpuid[PMCLOG_NAME_MAX + 1];
	bool is_told;
	UT_hash_handle hh, name_hh;
};

static bool
show_name(struct events *table, struct event *event)
{
	struct pmclog_event *public = &event->public;
	struct event *namesake;
	size_t length;

	public->named = event->given[0] != '\0';
	if (public->named)
		length = snprintf(event->name, sizeof(event->name), "%s",
		    event->given);
	else
		length = snprintf(event->name, sizeof(event->name),
		    "%s0x%" PRIx32, public->allocated ? "" : "pmcid-",
		    public->number);
	HASH_FIND(name_hh, table->by_name, event->name, length, namesake);
	if (namesake != NULL)
		length += snprintf(event->name + length,
		    sizeof(event->name) - length, "#%zu", public->index + 1);
	HASH_ADD(name_hh, table->by_name, name, length, event);
	return (event->name_hh.tbl != NULL);
}

static struct pmclog_event *
find(const struct events *table, const struct identity *identity)
{
	struct event *event;

	HASH_FIND(hh, table->by_identity, identity, sizeof(*identity), event);
	return (event == NULL ? NULL : &event->public);
}

static struct pmclog_event *
add(struct events *table, const struct identity *identity, const char *name)
{
	struct event *event, **all;

	all = array_room(table->all, table->count, sizeof(struct event *));
	if (all == NULL)
		return (NULL);
	table->all = all;
	if ((event = calloc(1, sizeof(*event))) == NULL)
		return (NULL);
	memcpy(&event->identity, identity, sizeof(*identity));
	snprintf(event->given, sizeof(event->given), "%s", name);
	event->public = (struct pmclog_event){ .index = table->count,
		.name = event->name,
		.allocated = identity->allocated,
		.number = identity->number,
		.unit = event->unit,
		.cpuid = event->cpuid };
	event->is_told = identity->name[0] != '\0';
	all[table->count++] = event;
	HASH_ADD(hh, table->by_identity, identity, sizeof(*identity), event);
	if (!HASH_ADDED(event) || !show_name(table, event))
		return (NULL);
	return (&event->public);
}

static void
identify(struct identity *identity, const struct pmclog_part *part,
    const struct pmclog_record *allocation)
{
	const char *name = allocation->text;
	char from_header[PMCLOG_NAME_MAX + 1];

	if (name[0] == '\0')
		name = preamble_event_name(part, allocation->rate,
			   from_header) ?
		    from_header :
		    fixed_event_name(part, allocation);
	memset(identity, 0, sizeof(*identity));
	identity->allocated = true;
	identity->class = pmcid_split(part, allocation->pmcid).class;
	identity->number = allocation->event;
	if (name != NULL) {
		snprintf(identity->name, sizeof(identity->name), "%s", name);
		return;
	}
	identity->abi = part->format.abi;
	identity->cputype = part->cputype;
	snprintf(identity->cpuid, sizeof(identity->cpuid), "%s", part->cpuid);
}

/* An index is named by this machine's libpmc if that can have logged it. */
static struct pmclog_event *
add_index(struct events *table, const struct identity *identity,
    const struct pmclog_part *part)
{
	const char *name = identity->name, *assumed = NULL;
	char host_name[PMCLOG_NAME_MAX + 1];
	struct pmclog_event *event;
	struct host_pmc host;

	if (name[0] == '\0' && table->count < LOOK_UPS_MAX) {
		if (host_pmc_describe(&host) &&
		    host_event_name(&host, part, identity->number, host_name))
			name = host_name;
		else if ((assumed = common_event_name(part->cpuid,
			      identity->number)) != NULL)
			name = assumed;
	}
	if ((event = add(table, identity, name)) == NULL)
		return (NULL);
	event->is_assumed = assumed != NULL;
	memcpy(table->all[event->index]->cpuid, part->cpuid,
	    sizeof(part->cpuid));
	return (event);
}

struct pmclog_event *
events_allocated(struct events *table, const struct pmclog_part *part,
    const struct pmclog_record *allocation)
{
	struct pmclog_event *event;
	struct identity identity;

	identify(&identity, part, allocation);
	if ((event = find(table, &identity)) != NULL)
		return (event);
	if (allocation->type == PMCLOG_TYPE_PMCALLOCATE &&
	    event_is_index(part, allocation))
		return (add_index(table, &identity, part));
	return (add(table, &identity, identity.name));
}

/* One event has the same class and row on every CPU. */
struct pmclog_event *
events_unallocated(struct events *table, uint32_t pmcid)
{
	struct pmclog_event *event;
	struct identity identity;

	memset(&identity, 0, sizeof(identity));
	identity.number = PMCID_CLASS_AND_ROW(pmcid);
	event = find(table, &identity);
	return (event != NULL ? event : add(table, &identity, ""));
}

struct pmclog_event *
events_at(const struct events *table, size_t index)
{
	return (index < table->count ? &table->all[index]->public : NULL);
}

bool
events_is_told(const struct events *table, size_t index)
{
	return (table->all[index]->is_told);
}

void
events_give_name(struct events *table, size_t index, const char *name)
{
	struct event *event = table->all[index];

	snprintf(event->given, sizeof(event->given), "%s", name);
	event->is_told = true;
	event->public.is_assumed = false;
}

void
events_copy_names(struct events *table, const struct events *from)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct pmclog_event *same = find(from,
		    &table->all[i]->identity);

		if (same != NULL && same->named && !same->is_assumed)
			events_give_name(table, i, same->name);
	}
}

void
events_take_note(struct events *table, const struct note *note)
{
	struct event *event;

	HASH_FIND(name_hh, table->by_name, note->text, strlen(note->text),
	    event);
	if (event != NULL && note->kind == NOTE_UNIT)
		snprintf(event->unit, sizeof(event->unit), "%s", note->word);
	else if (event != NULL && note->kind == NOTE_FREQUENCY)
		event->public.frequency = note->count;
}

/* Which events need a #N may change, so all are named again. */
bool
events_show_names(struct events *table)
{
	HASH_CLEAR(name_hh, table->by_name);
	for (size_t i = 0; i < table->count; i++)
		if (!show_name(table, table->all[i]))
			return (false);
	return (true);
}

int
events_rename(struct events *table, uint32_t number, const char *name)
{
	int count = 0;

	for (size_t i = 0; i < table->count; i++) {
		const struct pmclog_event *event = &table->all[i]->public;

		if (event->allocated && event->number == number) {
			events_give_name(table, i, name);
			count++;
		}
	}
	return (events_show_names(table) ? count : -1);
}

void
events_release(struct events *table)
{
	HASH_CLEAR(hh, table->by_identity);
	HASH_CLEAR(name_hh, table->by_name);
	for (size_t i = 0; i < table->count; i++)
		free(table->all[i]);
	free(table->all);
}
