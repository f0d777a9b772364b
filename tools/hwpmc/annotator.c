/* SPDX-License-Identifier: BSD-2-Clause */
/* Annotates the log's start, its counters and its samples. */
#include <stdio.h>

#include "compat/clock.h"
#include "libimage/select/idle.h"

#include "annotator.h"

bool
annotator_add_counter(struct annotator *annotator, uint32_t pmcid, size_t event)
{
	return (table_intern(&annotator->counters, &pmcid, sizeof(pmcid),
		    event) != TABLE_NO_ROW);
}

static void
take_start(struct annotator *annotator, const struct pmclog_record *record)
{
	struct log_writer *writer = annotator->processes.writer;
	struct pmclog_note system = { .kind = PMCLOG_NOTE_HWPMC,
		.text = annotator->release };
	struct pmclog_record start = *record;

	writer->format = record->format;
	if (start.tsc_freq == 0) {
		start.tsc_freq = annotator->tsc_freq;
		log_writer_put(writer, &start);
	} else {
		log_writer_copy(writer, record);
	}
	annotator->processes.clock = (struct log_clock){ .time = record->time,
		.date = record->sec * NANOSECONDS + record->nsec,
		.frequency = start.tsc_freq };
	snprintf(system.architecture, sizeof(system.architecture), "%s",
	    annotator->architecture);
	log_writer_note(writer, record->time, &system);
	log_writer_note(writer, record->time,
	    &(struct pmclog_note){ .kind = PMCLOG_NOTE_MAX_DEPTH,
		.count = annotator->stats.depth });
}

/* pmcstat names a PMCALLOCATE by its number, so that record stays as it is. */
static void
take_allocation(struct annotator *annotator, const struct pmclog_record *record,
    size_t index)
{
	struct annotated_event *event = &annotator->events[index];
	struct log_writer *writer = annotator->processes.writer;
	struct pmclog_record named = *record;

	if (event->name[0] != '\0')
		named.text = event->name;
	if (event->rate != 0)
		named.rate = event->rate;
	if (record->type == PMCLOG_TYPE_PMCALLOCATE) {
		log_writer_note(writer, record->time,
		    &(struct pmclog_note){ .kind = PMCLOG_NOTE_EVENT,
			.pmcid = record->pmcid,
			.text = event->name });
		log_writer_copy(writer, record);
	} else {
		log_writer_put(writer, &named);
	}
	if (event->frequency != 0 && !event->is_logged)
		log_writer_note(writer, record->time,
		    &(struct pmclog_note){ .kind = PMCLOG_NOTE_FREQUENCY,
			.count = event->frequency,
			.text = named.text });
	event->is_logged = true;
	snprintf(annotator->stats.events[index].name, EVENT_NAME_SIZE, "%s",
	    named.text);
}

/*
 * hwpmc logs whatever a frame pointer leads to, so a caller must be in a file.
 */
static void
count_user_stack(struct annotator *annotator, size_t event,
    const struct live_process *process, const struct pmclog_record *sample)
{
	const struct region *leaf = regions_find(&process->regions,
	    sample->pcs[0]);
	bool has_caller = false;

	for (uint32_t i = 1; i < sample->depth && !has_caller; i++)
		has_caller = regions_find(&process->regions,
				 sample->pcs[i] - 1) != NULL;
	if (leaf != NULL && annotator->stats.depth > 1)
		stats_count_user_stack(&annotator->stats, event, leaf->binary,
		    has_caller);
}

/*
 * libpmc ignores the modes that are asked of most events, so they are applied
 * here.
 */
static void
take_sample(struct annotator *annotator, const struct queued_record *pending,
    size_t event)
{
	struct log_writer *writer = annotator->processes.writer;
	struct pmclog_record sample = pending->record;
	bool is_user = (sample.flags & PMCLOG_SAMPLE_USER) != 0;
	const struct live_process *process;

	if (is_user ? annotator->events[event].drops_user :
		      annotator->events[event].drops_kernel)
		return;
	if (sample.payload_count == 0)
		sample.depth = MIN(sample.depth, annotator->stats.depth);
	process = process_table_log_sample(&annotator->processes, &sample,
	    pending->state);
	if (sample.depth < pending->record.depth)
		log_writer_put(writer, &sample);
	else
		log_writer_copy(writer, &sample);
	if (process != NULL && is_user && sample.depth > 0)
		count_user_stack(annotator, event, process, &sample);
	log_writer_has_memory(writer,
	    stats_count_sample(&annotator->stats, event, sample.cpu,
		sample.depth,
		process != NULL && is_idle_process(&sample, process->name)));
}

/*
 * The kernel's CLOSELOG comes before its last buffers, so the recorder writes
 * its own.
 */
void
annotator_write(struct annotator *annotator,
    const struct queued_record *pending)
{
	const struct pmclog_record *record = &pending->record;
	size_t event = table_count(&annotator->counters, &record->pmcid,
	    sizeof(record->pmcid));

	switch (record->type) {
	case PMCLOG_TYPE_INITIALIZE:
		take_start(annotator, record);
		break;
	case PMCLOG_TYPE_PMCALLOCATE:
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		take_allocation(annotator, record, event);
		break;
	case PMCLOG_TYPE_CALLCHAIN:
		take_sample(annotator, pending, event);
		break;
	case PMCLOG_TYPE_CLOSELOG:
	case PMCLOG_TYPE_DROPNOTIFY: /* the statistics count these too */
		break;
	default:
		process_table_log(&annotator->processes, record,
		    pending->state);
	}
}

/* The kernel does not say which counter or CPU has lost them. */
void
annotator_log_drops(struct annotator *annotator, uint64_t time, uint64_t count)
{
	annotator->stats.lost += count;
	log_writer_drops(annotator->processes.writer, time, PMC_ID_INVALID, 0,
	    count);
}

void
annotator_release(struct annotator *annotator)
{
	process_table_release(&annotator->processes);
	stats_release(&annotator->stats);
	table_release(&annotator->counters);
}
