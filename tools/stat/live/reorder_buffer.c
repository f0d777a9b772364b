/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Holds samples and history, and writes both in order of arrival. That order
 * breaks ties between stamps, and is the only order in a log of ABI 3.
 */
#include "libpmclog/support/array.h"

#include "reorder_buffer.h"

#define ALIVE UINT64_MAX

struct pending_record {
	uint64_t time;
	uint64_t arrivals; /* of the history, when the sample came */
	double arrival;
	int32_t pid; /* whose mappings it needs */
	uint32_t length;
};

static bool
add_sample(struct reorder_buffer *buffer, const struct pmclog_record *record,
    double arrival)
{
	const struct pending_record sample = { .time = record->time,
		.arrivals = buffer->history.arrivals,
		.arrival = arrival,
		.pid = record->flags & PMCLOG_SAMPLE_USER ? record->pid :
							    PMCLOG_KERNEL_PID,
		.length = record->length };
	size_t size = sizeof(sample) + sample.length;
	uint8_t *room = queue_room(&buffer->pending, size);

	if (room == NULL)
		return (false);
	memcpy(room, &sample, sizeof(sample));
	memcpy(room + sizeof(sample), record->bytes, sample.length);
	buffer->pending.size += size;
	buffer->sample_bytes += sample.length;
	return (true);
}

static bool
set_exit(struct reorder_buffer *buffer, int32_t pid, uint64_t time)
{
	uint32_t row = table_add(&buffer->exits, &pid, sizeof(pid), 0);

	if (row != TABLE_NO_ROW)
		buffer->exits.rows[row].count = time;
	return (row != TABLE_NO_ROW);
}

/* In pieces, since a header can be longer than any record. */
static bool
add_header(struct history *history, const struct pmclog_part *part)
{
	for (size_t at = 0; at < part->header_size; at += PMCLOG_RECORD_MAX)
		if (!history_add(history,
			(struct history_entry){ .role = ROLE_NOTE },
			&(struct pmclog_record){
			    .bytes = (const uint8_t *)part->header + at,
			    .length = MIN(part->header_size - at,
				PMCLOG_RECORD_MAX) }))
			return (false);
	return (true);
}

/* What has no role of its own is added as a note, which is kept for good. */
bool
reorder_buffer_add(struct reorder_buffer *buffer,
    const struct pmclog_record *record, const struct pmclog_part *part,
    double arrival)
{
	struct history *history = &buffer->history;
	struct history_entry entry;
	bool ok = true;

	if (pmclog_is_sample(record))
		return (add_sample(buffer, record, arrival));
	entry = history_entry_of(record);
	switch (record->type) {
	case PMCLOG_TYPE_INITIALIZE:
		entry.role = ROLE_NOTE;
		ok = add_header(history, part);
		break;
	case PMCLOG_TYPE_PROCFORK:
	case PMCLOG_TYPE_PROCEXEC:
	case PMCLOG_TYPE_MAP_IN:
		ok = set_exit(buffer, entry.pid, ALIVE);
		break;
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		ok = set_exit(buffer, entry.pid, record->time);
		break;
	case PMCLOG_TYPE_MAP_OUT:
	case PMCLOG_TYPE_PROC_CREATE:
	case PMCLOG_TYPE_PMCALLOCATE:
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		break;
	default:
		if (record->type != PMCLOG_TYPE_USERDATA ||
		    record->data != PMCLOG_NOTE)
			return (true);
		if (entry.role == ROLE_NONE)
			entry.role = ROLE_NOTE;
	}
	entry.moment.time = part->in_file_order ? 0 : record->time;
	return (ok && history_add(history, entry, record));
}

/* After an exit, a sample may be of a new process whose fork is on its way. */
static bool
must_wait(const struct reorder_buffer *buffer,
    const struct pending_record *sample, double deadline)
{
	return (sample->arrival > deadline &&
	    sample->time >=
		table_count(&buffer->exits, &sample->pid, sizeof(sample->pid)));
}

static int
by_arrival(const void *left, const void *right)
{
	const struct history_entry *a = left, *b = right;

	return (COMPARE(a->moment.offset, b->moment.offset));
}

static bool
collect_if_due(struct history *history)
{
	if (history->count < history->survivors + REORDER_RECENT)
		return (true);
	if (!history_collect(history,
		(struct gc_options){ .horizon = UINT64_MAX,
		    .recent = REORDER_RECENT,
		    .keeps_superseded = true }))
		return (false);
	qsort(history->entries, history->count, sizeof(*history->entries),
	    by_arrival);
	return (true);
}

/* Pending samples are read at one offset, and those that stay move down. */
struct pending_cursor {
	size_t read, kept;
};

/* Writes the samples that came before history record number `before`. */
static uint64_t
write_samples(struct reorder_buffer *buffer, struct pending_cursor *cursor,
    uint64_t before, double deadline, struct outbuf *out)
{
	uint64_t written = 0;

	while (cursor->read < buffer->pending.size) {
		uint8_t *bytes = queue_head(&buffer->pending);
		struct pending_record sample;
		size_t size;

		memcpy(&sample, bytes + cursor->read, sizeof(sample));
		if (sample.arrivals >= before)
			break;
		size = sizeof(sample) + sample.length;
		if (must_wait(buffer, &sample, deadline)) {
			memmove(bytes + cursor->kept, bytes + cursor->read,
			    size);
			cursor->kept += size;
		} else {
			outbuf_put(out,
			    (char *)bytes + cursor->read + sizeof(sample),
			    sample.length);
			written += sample.length;
		}
		cursor->read += size;
	}
	buffer->sample_bytes -= written;
	return (written);
}

bool
reorder_buffer_write(struct reorder_buffer *buffer, double deadline,
    struct outbuf *out, uint64_t *new_offset)
{
	struct history *history = &buffer->history;
	struct pending_cursor cursor = { 0 };
	bool ok;

	*new_offset = 0;
	for (size_t i = 0; i < history->count; i++) {
		const struct history_entry *entry = &history->entries[i];
		uint64_t size = write_samples(buffer, &cursor,
		    entry->moment.offset, deadline, out);

		outbuf_put(out, entry->bytes, entry->length);
		if (i < buffer->written)
			*new_offset += size + entry->length;
	}
	write_samples(buffer, &cursor, UINT64_MAX, deadline, out);
	buffer->pending.size = cursor.kept;
	ok = collect_if_due(history);
	buffer->written = history->count;
	return (ok);
}

void
reorder_buffer_release(struct reorder_buffer *buffer)
{
	history_release(&buffer->history);
	free(buffer->pending.memory);
	table_release(&buffer->exits);
	*buffer = (struct reorder_buffer){ 0 };
}
