/* Holds records in the order in which they came. */
#include <string.h>

#include "libimage/timeline/jails.h"
#include "libpmclog/support/array.h"
#include "libpmclog/wire/note.h"

#include "reorder_buffer.h"

#define ALIVE UINT64_MAX

static bool
make_room(struct backlog *backlog, size_t size)
{
	void *grown = array_reserve(backlog->held, &backlog->room,
	    backlog->count, sizeof(struct held));

	if (grown == NULL)
		return (false);
	backlog->held = grown;
	grown = array_reserve(backlog->bytes, &backlog->bytes_room,
	    backlog->size + size, 1);
	if (grown != NULL)
		backlog->bytes = grown;
	return (grown != NULL);
}

static bool
hold(struct backlog *backlog, struct held held, const void *bytes)
{
	if (!make_room(backlog, held.length))
		return (false);
	memcpy(backlog->bytes + backlog->size, bytes, held.length);
	backlog->size += held.length;
	backlog->held[backlog->count++] = held;
	if (held_is_sample(&held))
		backlog->sample_bytes += held.length;
	return (true);
}

static bool
set_end(struct backlog *backlog, int32_t pid, uint64_t time)
{
	uint32_t row = table_add(&backlog->ends, &pid, sizeof(pid), 0);

	if (row != TABLE_NO_ROW)
		backlog->ends.rows[row].count = time;
	return (row != TABLE_NO_ROW);
}

bool
backlog_add(struct backlog *backlog, const struct pmclog_record *record,
    const struct pmclog_part *part, double arrival)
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
		return (hold(backlog, held, record->bytes));
	}
	switch (record->type) {
	case PMCLOG_TYPE_INITIALIZE:
		backlog->in_file_order = part->in_file_order;
		if (part->header != NULL)
			ok = hold(backlog,
			    (struct held){ .length = part->header_size,
				.pid = PMCLOG_KERNEL_PID },
			    part->header);
		break;
	case PMCLOG_TYPE_PROCFORK:
		ok = set_end(backlog, held.pid = record->child, ALIVE);
		break;
	case PMCLOG_TYPE_PROCEXEC:
	case PMCLOG_TYPE_MAP_IN:
		ok = set_end(backlog, held.pid = record->pid, ALIVE);
		break;
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		ok = set_end(backlog, held.pid = record->pid, record->time);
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
	return (ok && hold(backlog, held, record->bytes));
}

/*
 * One that follows an exit may be of a new process, whose fork is on its way.
 */
static bool
must_wait(const struct backlog *backlog, const struct held *sample,
    double overdue)
{
	return (sample->arrival > overdue &&
	    sample->moment.time >=
		table_count(&backlog->ends, &sample->pid, sizeof(sample->pid)));
}

static void
drop_done(struct backlog *backlog)
{
	const uint8_t *from = backlog->bytes;
	size_t count = backlog->count;

	backlog->count = backlog->size = backlog->sample_bytes = 0;
	for (size_t i = 0; i < count; i++) {
		struct held held = backlog->held[i];

		if (!held.is_done) {
			memmove(backlog->bytes + backlog->size, from,
			    held.length);
			backlog->size += held.length;
			backlog->held[backlog->count++] = held;
			if (held_is_sample(&held))
				backlog->sample_bytes += held.length;
		}
		from += held.length;
	}
}

static bool
forget_dead(struct backlog *backlog)
{
	size_t old = backlog->count;

	if (backlog->count < backlog->survivors + BACKLOG_RECENT)
		return (true);
	for (size_t recent = 0; old > 0 && recent < BACKLOG_RECENT;)
		recent += !held_is_sample(&backlog->held[--old]);
	if (!held_forget_dead(backlog->held, backlog->count, old,
		backlog->in_file_order))
		return (false);
	drop_done(backlog);
	backlog->survivors = backlog->count;
	return (true);
}

bool
backlog_cut(struct backlog *backlog, struct cut *cut)
{
	const uint8_t *bytes = backlog->bytes;
	bool ok;

	cut->news = 0;
	for (size_t i = 0; i < backlog->count; i++) {
		struct held *held = &backlog->held[i];

		held->is_done = held_is_sample(held) &&
		    !must_wait(backlog, held, cut->overdue);
		if (held->is_done || !held_is_sample(held)) {
			cut->put(cut->context, bytes, held->length);
			cut->news += i < backlog->written ? held->length : 0;
		}
		bytes += held->length;
	}
	drop_done(backlog);
	ok = forget_dead(backlog);
	backlog->written = backlog->count;
	return (ok);
}

void
backlog_release(struct backlog *backlog)
{
	free(backlog->held);
	free(backlog->bytes);
	table_release(&backlog->ends);
	*backlog = (struct backlog){ 0 };
}
