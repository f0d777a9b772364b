/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Holds samples and history, and writes both in order of arrival. That order
 * breaks ties between stamps, and is the only order in a log of ABI 3.
 */
#include <math.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"

#include "reorder_buffer.h"

#define ALIVE UINT64_MAX

/* A larger history loses the old records that later ones supersede. */
#define SUPERSEDED_MAX ((size_t)3 * REORDER_RECENT)

struct pending_record {
	uint64_t time;
	uint64_t arrivals; /* of the history, when the sample came */
	double arrival;
	int32_t pid; /* whose mappings it needs */
	uint32_t length;
};

static bool
add_sample(struct reorder_buffer *buffer, const struct pmclog_record *record,
    uint64_t time, double arrival)
{
	const struct pending_record sample = { .time = time,
		.arrivals = buffer->history.arrivals,
		.arrival = arrival,
		.pid = record->flags & PMCLOG_SAMPLE_USER ? record->pid :
							    PMCLOG_KERNEL_PID,
		.length = record->length };

	buffer->sample_bytes += sample.length;
	return (queue_put(&buffer->pending, &sample, sizeof(sample)) &&
	    queue_put(&buffer->pending, record->bytes, sample.length));
}

/* Reads the sample at `*offset` of the queue, and steps over it. */
static bool
next_sample(const struct reorder_buffer *buffer, size_t *offset,
    struct pending_record *sample)
{
	if (*offset >= buffer->pending.size)
		return (false);
	memcpy(sample, queue_head(&buffer->pending) + *offset, sizeof(*sample));
	*offset += sizeof(*sample) + sample->length;
	return (true);
}

double
reorder_buffer_first_arrival(const struct reorder_buffer *buffer)
{
	struct pending_record sample;
	size_t offset = 0;

	return (next_sample(buffer, &offset, &sample) ? sample.arrival :
							INFINITY);
}

static bool
set_exit(struct reorder_buffer *buffer, int32_t pid, uint64_t time)
{
	uint32_t row = table_add(&buffer->exits, &pid, sizeof(pid), 0);

	if (row != TABLE_NO_ROW)
		buffer->exits.rows[row].count = time;
	return (row != TABLE_NO_ROW);
}

/* A note is kept even if it has no role of its own. */
bool
reorder_buffer_add(struct reorder_buffer *buffer,
    const struct pmclog_record *record, const struct pmclog_part *part,
    double arrival)
{
	uint64_t time = part->in_file_order ? 0 : record->time;
	struct history_entry entry;
	bool ok = true;

	buffer->format = record->format;
	if (pmclog_is_sample(record))
		return (add_sample(buffer, record, time, arrival));
	entry = history_entry_of(record);
	switch (record->type) {
	case PMCLOG_TYPE_INITIALIZE:
		return ((part->header == NULL ||
			    queue_put(&buffer->start, part->header,
				part->header_size)) &&
		    queue_put(&buffer->start, record->bytes, record->length));
	case PMCLOG_TYPE_PROCFORK:
	case PMCLOG_TYPE_PROCEXEC:
	case PMCLOG_TYPE_MAP_IN:
		ok = set_exit(buffer, entry.pid, ALIVE);
		break;
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		ok = set_exit(buffer, entry.pid, time);
		break;
	case PMCLOG_TYPE_USERDATA:
		if (record->data == PMCLOG_NOTE && entry.role == ROLE_NONE)
			entry.role = ROLE_NOTE;
		break;
	default:
		break;
	}
	if (entry.role == ROLE_NONE)
		return (true);
	entry.moment.time = time;
	buffer->history_bytes += sizeof(entry) + record->length;
	return (ok && history_add(&buffer->history, entry, record));
}

/* Which samples a log gets, and the progress of its writing. */
struct cut {
	bool is_in_order;
	double deadline;   /* if it is not */
	uint64_t until;	   /* if it is: the earliest time that waits */
	size_t read, kept; /* offsets; the samples that stay move down */
	uint64_t earliest; /* of those that stay */
};

/* After an exit, a sample may be of a new process whose fork is on its way. */
static bool
must_wait(const struct reorder_buffer *buffer,
    const struct pending_record *sample, const struct cut *cut)
{
	if (cut->is_in_order)
		return (sample->time >= cut->until && cut->until != UINT64_MAX);
	return (sample->arrival > cut->deadline &&
	    sample->time >=
		table_count(&buffer->exits, &sample->pid, sizeof(sample->pid)));
}

static int
by_arrival(const void *left, const void *right)
{
	const struct history_entry *a = left, *b = right;

	return (COMPARE(a->moment.offset, b->moment.offset));
}

/* The earliest time among the recent entries; there must be that many. */
static uint64_t
earliest_recent(const struct history *history)
{
	uint64_t time = UINT64_MAX;

	for (size_t i = history->count - REORDER_RECENT; i < history->count;
	     i++)
		time = MIN(time, history->entries[i].moment.time);
	return (time);
}

/* In a log that is in file order, all times are 0 and no sample is late. */
static bool
collect_if_due(struct reorder_buffer *buffer, const struct cut *cut)
{
	struct history *history = &buffer->history;
	struct gc_options options = { .format = buffer->format,
		.horizon = cut->is_in_order ? cut->earliest : UINT64_MAX,
		.recent = REORDER_RECENT,
		.keeps_superseded = !cut->is_in_order ||
		    history->count < SUPERSEDED_MAX };

	if (history->count < history->survivors + REORDER_RECENT)
		return (true);
	if (!options.keeps_superseded && earliest_recent(history) > 0) {
		options.horizon = MIN(options.horizon,
		    earliest_recent(history));
		buffer->forgotten = MAX(buffer->forgotten, options.horizon);
	}
	if (!history_collect(history, options))
		return (false);
	qsort(history->entries, history->count, sizeof(*history->entries),
	    by_arrival);
	return (true);
}

/* Writes the samples that came before history record number `before`. */
static bool
write_samples(struct reorder_buffer *buffer, struct cut *cut, uint64_t before)
{
	struct pending_record sample;

	for (size_t end = cut->read;
	     next_sample(buffer, &end, &sample) && sample.arrivals < before;
	     cut->read = end) {
		uint8_t *bytes = queue_head(&buffer->pending);

		if (must_wait(buffer, &sample, cut)) {
			memmove(bytes + cut->kept, bytes + cut->read,
			    end - cut->read);
			cut->kept += end - cut->read;
			cut->earliest = MIN(cut->earliest, sample.time);
			continue;
		}
		buffer->sample_bytes -= sample.length;
		if (!queue_put(&buffer->log, bytes + end - sample.length,
			sample.length))
			return (false);
	}
	return (true);
}

static bool
write_log(struct reorder_buffer *buffer, struct cut *cut)
{
	const struct history *history = &buffer->history;

	queue_drop(&buffer->log, buffer->log.size);
	if (!queue_put(&buffer->log, queue_head(&buffer->start),
		buffer->start.size))
		return (false);
	buffer->new_offset = 0;
	for (size_t i = 0; i < history->count; i++) {
		const struct history_entry *entry = &history->entries[i];

		if (!write_samples(buffer, cut, entry->moment.offset) ||
		    !queue_put(&buffer->log, entry->bytes, entry->length))
			return (false);
		if (i < buffer->written)
			buffer->new_offset = buffer->log.size;
	}
	return (write_samples(buffer, cut, UINT64_MAX));
}

static struct pmclog_file *
cut_log(struct reorder_buffer *buffer, struct cut cut,
    struct pmclog_error *error)
{
	cut.earliest = UINT64_MAX;
	if (!write_log(buffer, &cut) || !collect_if_due(buffer, &cut))
		return (result_or_error(NULL, memory_error(), error));
	buffer->pending.size = cut.kept;
	buffer->written = buffer->history.count;
	buffer->history_bytes = 0;
	return (pmclog_file_memopen(queue_head(&buffer->log), buffer->log.size,
	    error));
}

struct pmclog_file *
reorder_buffer_cut(struct reorder_buffer *buffer, double deadline,
    struct pmclog_error *error)
{
	return (cut_log(buffer, (struct cut){ .deadline = deadline }, error));
}

struct pmclog_file *
reorder_buffer_cut_in_order(struct reorder_buffer *buffer, double deadline,
    size_t bytes, struct pmclog_error *error)
{
	struct cut cut = { .is_in_order = true };
	struct pending_record sample;

	for (size_t at = 0, end = 0; next_sample(buffer, &end, &sample) &&
	     (sample.arrival <= deadline || at < bytes);
	     at = end)
		cut.until = MAX(cut.until,
		    sample.time + (sample.time < UINT64_MAX));
	if (cut.until > 0)
		buffer->cut_time = cut.until - 1;
	return (cut_log(buffer, cut, error));
}

void
reorder_buffer_release(struct reorder_buffer *buffer)
{
	history_release(&buffer->history);
	free(buffer->start.memory);
	free(buffer->pending.memory);
	free(buffer->log.memory);
	table_release(&buffer->exits);
	*buffer = (struct reorder_buffer){ 0 };
}
