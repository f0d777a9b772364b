/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Named samples one by one. A log is first counted, which names each place once
 * and on all threads, and is then replayed in order of time.
 */
#include "libimage/select/sample_clock.h"
#include "libpmclog/support/error.h"

#include "public_stacks.h"
#include "query.h"
#include "replay.h"

/* What belongs to one log. All zero is none. */
struct named_log {
	const struct pmclog_file *log;
	struct selection selection;
	uint32_t *series;
	struct profile profile;
	struct pmcimage_stack_frame *frames;
	struct replay replay;
	struct pmclog_reader *reader;
};

struct pmcimage_samples {
	struct query query;
	struct pmcimage_stream *stream; /* or NULL */
	struct named_log current;
	struct sample_clock clock;
	uint64_t parts; /* of the stream, when it gave its last log */
	struct pmclog_error error; /* that has ended them */

	struct pmcimage_sample sample;
	struct pmcimage_labels labels;
	struct public_stack stack;
};

static struct pmclog_error
enter_log(struct pmcimage_samples *samples, struct pmclog_file *log)
{
	struct named_log *named = &samples->current;
	struct pmclog_error error = query_select(&samples->query, log,
	    &named->selection);

	named->log = log;
	if (is_error(error) ||
	    is_error(error = query_count(&samples->query, log,
			 &named->selection, NULL, &named->profile,
			 &named->series)))
		return (error);
	if ((named->frames = public_frames_of(&named->profile.frames)) ==
		NULL ||
	    !selection_read_names(&named->selection, log) ||
	    !replay_start(&named->replay, &named->profile) ||
	    (named->reader = pmclog_reader_new(log)) == NULL)
		return (memory_error());
	pmclog_reader_sort(named->reader);
	return (no_error());
}

static void
leave_log(struct pmcimage_samples *samples)
{
	struct named_log *named = &samples->current;

	sample_clock_release(&samples->clock);
	pmclog_reader_free(named->reader);
	replay_release(&named->replay);
	free(named->frames);
	profile_release(&named->profile);
	free(named->series);
	selection_release(&named->selection);
	*named = (struct named_log){ .log = NULL };
}

/* Leaves no current log at the stream's end. A joined log has its own clock. */
static struct pmclog_error
enter_next_log(struct pmcimage_samples *samples)
{
	struct pmclog_error error;
	struct pmclog_file *log;

	leave_log(samples);
	if ((log = pmcimage_stream_next(samples->stream, &error)) == NULL)
		return (error);
	if (samples->parts != pmcimage_stream_totals_of(samples->stream)->parts)
		samples->clock = (struct sample_clock){ .is_started = false };
	samples->parts = pmcimage_stream_totals_of(samples->stream)->parts;
	return (enter_log(samples, log));
}

static struct pmcimage_samples *
samples_new(struct pmcimage_set *set, struct pmclog_file *log,
    struct pmcimage_stream *stream, const struct pmcimage_options *options,
    struct pmclog_error *out)
{
	struct pmcimage_samples *samples = calloc(1, sizeof(*samples));
	struct pmclog_error error = samples == NULL ?
	    memory_error() :
	    query_init(&samples->query, set, options);

	if (!is_error(error)) {
		samples->query.options.label_mask = 0;
		samples->query.options.step = 0;
		samples->stream = stream;
		if (stream == NULL)
			error = enter_log(samples, log);
	}
	if (!is_error(error))
		return (result_or_error(samples, error, out));
	pmcimage_samples_free(samples);
	return (result_or_error(NULL, error, out));
}

struct pmcimage_samples *
pmcimage_samples_new(struct pmcimage_set *set, struct pmclog_file *log,
    const struct pmcimage_options *options, struct pmclog_error *error)
{
	return (samples_new(set, log, NULL, options, error));
}

struct pmcimage_samples *
pmcimage_samples_of_stream(struct pmcimage_set *set,
    struct pmcimage_stream *stream, const struct pmcimage_options *options,
    struct pmclog_error *error)
{
	return (samples_new(set, NULL, stream, options, error));
}

void
pmcimage_samples_free(struct pmcimage_samples *samples)
{
	if (samples == NULL)
		return;
	leave_log(samples);
	query_release(&samples->query);
	free(samples);
}

static void
describe(struct pmcimage_samples *samples, const struct pmclog_record *record,
    struct stack stack, double seconds)
{
	const struct task_names *names = &samples->current.selection.names;
	struct process_names process = names_of_process(names, record);
	struct pmcimage_labels *labels = &samples->labels;

	*labels = (struct pmcimage_labels){ .rate = record->counter->rate,
		.pid = record->pid,
		.tid = record->tid,
		.cpu = record->cpu,
		.is_user = (record->flags & PMCLOG_SAMPLE_USER) != 0,
		.process = name_text(names, process.name),
		.thread = name_text(names, name_of_thread(names, record)),
		.jail = jail_text(names, jail_of_process(names, record)),
		.program = strtab_text(&names->programs, process.program),
		.seconds = seconds };
	stack.count = 1;
	samples->stack = public_stack_of(&stack, samples->current.frames,
	    labels);
	samples->sample = (struct pmcimage_sample){ .seconds = seconds,
		.event = record->counter->event,
		.pid = labels->pid,
		.tid = labels->tid,
		.cpu = labels->cpu,
		.is_user = labels->is_user,
		.process = labels->process,
		.thread = labels->thread,
		.jail = labels->jail,
		.program = labels->program,
		.stack = &samples->stack.stack,
		.record = record };
}

/* Sets `*found` if the current log has another selected sample. */
static struct pmclog_error
read_sample(struct pmcimage_samples *samples, bool *found)
{
	struct named_log *named = &samples->current;
	const struct pmclog_record *record;

	while ((record = pmclog_reader_next(named->reader)) != NULL) {
		const struct stack *stack;
		struct pmclog_error error;
		double seconds;

		if (!pmclog_is_sample(record))
			continue;
		if (!sample_clock_read(&samples->clock, named->log, record,
			&seconds))
			return (memory_error());
		if (is_error(error = replay_record(&named->replay, record,
				 &stack)))
			return (error);
		if ((*found = stack != NULL)) {
			describe(samples, record, *stack, seconds);
			return (no_error());
		}
	}
	return (pmclog_reader_error(named->reader) != NULL ?
		*pmclog_reader_error(named->reader) :
		no_error());
}

const struct pmcimage_sample *
pmcimage_samples_next(struct pmcimage_samples *samples,
    struct pmclog_error *out)
{
	struct pmclog_error error = samples->error;
	bool found = false;

	while (!is_error(error)) {
		if (samples->current.log != NULL)
			error = read_sample(samples, &found);
		if (is_error(error) || found || samples->stream == NULL)
			break;
		error = enter_next_log(samples);
		if (samples->current.log == NULL)
			break;
	}
	if (error.fault != PMCLOG_FAULT_AGAIN)
		samples->error = error;
	return (result_or_error(found ? &samples->sample : NULL, error, out));
}
