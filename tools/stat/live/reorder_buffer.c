/* Holds records in the order in which they came. */
#include <string.h>

#include "libimage/timeline/jails.h"
#include "libpmclog/support/array.h"
#include "libpmclog/wire/note.h"

#include "reorder_buffer.h"

#define ALIVE UINT64_MAX

static bool
make_room(struct reorder_buffer *buffer, size_t size)
{
	void *grown = array_reserve(buffer->held, &buffer->room, buffer->count,
	    sizeof(struct held));

	if (grown == NULL)
		return (false);
	buffer->held = grown;
	grown = array_reserve(buffer->bytes, &buffer->bytes_room,
	    buffer->size + size, 1);
	if (grown != NULL)
		buffer->bytes = grown;
	return (grown != NULL);
}

static bool
hold(struct reorder_buffer *buffer, struct held held, const void *bytes)
{
	if (!make_room(buffer, held.length))
		return (false);
	memcpy(buffer->bytes + buffer->size, bytes, held.length);
	buffer->size += held.length;
	buffer->held[buffer->count++] = held;
	if (held_is_sample(&held))
		buffer->sample_bytes += held.length;
	return (true);
}

static bool
set_end(struct reorder_buffer *buffer, int32_t pid, uint64_t time)
{
	uint32_t row = table_add(&buffer->ends, &pid, sizeof(pid), 0);

	if (row != TABLE_NO_ROW)
		buffer->ends.rows[row].count = time;
	return (row != TABLE_NO_ROW);
}

bool
reorder_buffer_add(struct reorder_buffer *buffer,
    const struct pmclog_record *record, const struct pmclog_part *part,
    double arrival)
{
	struct held held = { .moment = pmclog_moment_of(record),
		.arrival = arrival,
		.length = record->length,
		.pid = PMCLOG_KERNEL_PID,
		.other = record->pid,
		.type = record->type,
		.shows_jail = record_shows_jail(record) };
	struct note note;
	bool ok = true;

	if (pmclog_is_sample(record)) {
		if ((record->flags & PMCLOG_SAMPLE_USER) != 0)
			held.pid = record->pid;
		return (hold(buffer, held, record->bytes));
	}
	switch (record->type) {
	case PMCLOG_TYPE_INITIALIZE:
		buffer->in_file_order = part->in_file_order;
		if (part->header != NULL)
			ok = hold(buffer,
			    (struct held){ .length = part->header_size,
				.pid = PMCLOG_KERNEL_PID },
			    part->header);
		break;
	case PMCLOG_TYPE_PROCFORK:
		ok = set_end(buffer, held.pid = record->child, ALIVE);
		break;
	case PMCLOG_TYPE_PROCEXEC:
	case PMCLOG_TYPE_MAP_IN:
		ok = set_end(buffer, held.pid = record->pid, ALIVE);
		break;
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		ok = set_end(buffer, held.pid = record->pid, record->time);
		break;
	case PMCLOG_TYPE_MAP_OUT:
	case PMCLOG_TYPE_PROC_CREATE:
		held.pid = record->pid;
		break;
	case PMCLOG_TYPE_PMCALLOCATE:
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		break;
	default:
		if ((note = note_of(record)).kind == NOTE_NONE)
			return (true);
		if (note_has_pid(&note))
			held.pid = note.pid;
	}
	return (ok && hold(buffer, held, record->bytes));
}

/*
 * One that follows an exit may be of a new process, whose fork is on its way.
 */
static bool
must_wait(const struct reorder_buffer *buffer, const struct held *sample,
    double overdue)
{
	return (sample->arrival > overdue &&
	    sample->moment.time >=
		table_count(&buffer->ends, &sample->pid, sizeof(sample->pid)));
}

static void
drop_done(struct reorder_buffer *buffer)
{
	const uint8_t *from = buffer->bytes;
	size_t count = buffer->count;

	buffer->count = buffer->size = buffer->sample_bytes = 0;
	for (size_t i = 0; i < count; i++) {
		struct held held = buffer->held[i];

		if (!held.is_done) {
			memmove(buffer->bytes + buffer->size, from,
			    held.length);
			buffer->size += held.length;
			buffer->held[buffer->count++] = held;
			if (held_is_sample(&held))
				buffer->sample_bytes += held.length;
		}
		from += held.length;
	}
}

static bool
forget_dead(struct reorder_buffer *buffer)
{
	size_t old = buffer->count;

	if (buffer->count < buffer->survivors + REORDER_RECENT)
		return (true);
	for (size_t recent = 0; old > 0 && recent < REORDER_RECENT;)
		recent += !held_is_sample(&buffer->held[--old]);
	if (!held_forget_dead(buffer->held, buffer->count, old,
		buffer->in_file_order))
		return (false);
	drop_done(buffer);
	buffer->survivors = buffer->count;
	return (true);
}

bool
reorder_buffer_cut(struct reorder_buffer *buffer, struct cut *cut)
{
	const uint8_t *bytes = buffer->bytes;
	bool ok;

	cut->news = 0;
	for (size_t i = 0; i < buffer->count; i++) {
		struct held *held = &buffer->held[i];

		held->is_done = held_is_sample(held) &&
		    !must_wait(buffer, held, cut->overdue);
		if (held->is_done || !held_is_sample(held)) {
			cut->put(cut->context, bytes, held->length);
			cut->news += i < buffer->written ? held->length : 0;
		}
		bytes += held->length;
	}
	drop_done(buffer);
	ok = forget_dead(buffer);
	buffer->written = buffer->count;
	return (ok);
}

void
reorder_buffer_release(struct reorder_buffer *buffer)
{
	free(buffer->held);
	free(buffer->bytes);
	table_release(&buffer->ends);
	*buffer = (struct reorder_buffer){ 0 };
}
