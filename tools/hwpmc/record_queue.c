/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps copies of records in an array, and sorts that for each delivery. */
#include "libpmclog/support/array.h"

#include "record_queue.h"

static struct queued_record *
copy_record(const struct pmclog_record *record,
    const struct process_state *state)
{
	size_t state_size = state == NULL ? 0 : sizeof(*state);
	size_t pcs_size = record->depth * sizeof(uint64_t);
	struct queued_record *pending = malloc(sizeof(*pending) + state_size +
	    pcs_size + record->length + strlen(record->text) + 1);
	char *at;

	if (pending == NULL)
		return (NULL);
	at = (char *)pending->storage;
	pending->record = *record;
	pending->record.payloads = NULL;
	pending->record.counter = NULL;
	pending->state = state == NULL ? NULL : memcpy(at, state, state_size);
	at += state_size;
	if (pcs_size > 0)
		pending->record.pcs = memcpy(at, record->pcs, pcs_size);
	at += pcs_size;
	pending->record.bytes = memcpy(at, record->bytes, record->length);
	at += record->length;
	pending->record.text = memcpy(at, record->text,
	    strlen(record->text) + 1);
	return (pending);
}

static bool
make_room(struct record_queue *buffer, size_t more)
{
	struct queued_record **all = array_reserve(buffer->all, &buffer->room,
	    buffer->count + more, sizeof(struct queued_record *));

	if (all != NULL)
		buffer->all = all;
	return (all != NULL);
}

bool
record_queue_add(struct record_queue *buffer,
    const struct pmclog_record *record, const struct process_state *state)
{
	if (!make_room(buffer, 1) ||
	    (buffer->all[buffer->count] = copy_record(record, state)) == NULL)
		return (false);
	buffer->count++;
	return (true);
}

bool
record_queue_move(struct record_queue *buffer, struct record_queue *from)
{
	if (!make_room(buffer, from->count))
		return (false);
	for (size_t i = 0; i < from->count; i++)
		buffer->all[buffer->count++] = from->all[i];
	from->count = 0;
	return (true);
}

/* A log opens with its INITIALIZE, whatever the stamps of other CPUs are. */
static struct pmclog_moment
moment_of(const struct queued_record *pending)
{
	struct pmclog_moment moment = pmclog_moment_of(&pending->record);

	if (pending->record.type == PMCLOG_TYPE_INITIALIZE)
		moment.time = 0;
	return (moment);
}

static int
by_time(const void *left, const void *right)
{
	return (pmclog_moment_compare(moment_of(*(struct queued_record *const *)
						    left),
	    moment_of(*(struct queued_record *const *)right), false));
}

void
record_queue_deliver(struct record_queue *buffer, struct pmclog_moment horizon,
    void (*take)(void *, const struct queued_record *), void *context)
{
	size_t kept = 0;

	if (buffer->count > 0)
		qsort(buffer->all, buffer->count,
		    sizeof(struct queued_record *), by_time);
	for (size_t i = 0; i < buffer->count; i++) {
		struct queued_record *pending = buffer->all[i];
		struct pmclog_moment moment = moment_of(pending);

		if (moment.time > horizon.time &&
		    moment.offset >= horizon.offset) {
			buffer->all[kept++] = pending;
			continue;
		}
		take(context, pending);
		free(pending);
	}
	buffer->count = kept;
}

void
record_queue_release(struct record_queue *buffer)
{
	for (size_t i = 0; i < buffer->count; i++)
		free(buffer->all[i]);
	free(buffer->all);
}
