/* SPDX-License-Identifier: BSD-2-Clause */
/* Chooses which events of each log are shown, and in which series. */
#include <errno.h>
#include <stdio.h>

#include "libimage/select/units.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/command/events.h"

#include "pipeline.h"

static void
assign(struct graph_log *log, struct report *report, size_t index,
    const struct pmclog_event *event)
{
	struct series *series = &report->series[index];

	snprintf(series->event, sizeof(series->event), "%s", event->name);
	series->is_named = event->named;
	series->may_be_empty = event_may_be_empty(event);
	series->is_of_bytes = event_is_of_bytes(event);
	if (index >= report->series_count) {
		report->series_count = index + 1;
		series->is_certain = event->named && !event->is_assumed;
		series->number = event->number;
		snprintf(series->cpuid, sizeof(series->cpuid), "%s",
		    event->cpuid);
	}
	log->series[event->index] = index;
}

static int
assign_by_name(struct graph_log *log, struct report *report, size_t index,
    const char *name)
{
	const struct input *input = &log->input;
	const struct pmclog_event *event;

	for (size_t i = 0; (event = pmclog_file_event(input->log, i)) != NULL;
	     i++) {
		if (strcmp(event->name, name) == 0) {
			assign(log, report, index, event);
			return (EX_OK);
		}
	}
	note("%s: has no event %s, which the first log has; if the "
	     "event has a different name here, give both the same name "
	     "with --event-name",
	    input->name, name);
	events_list(input);
	return (EX_DATAERR);
}

static int
assign_by_word(struct graph_log *log, struct report *report, size_t index,
    const char *word)
{
	const struct input *input = &log->input;
	const struct pmclog_event *event = NULL;
	size_t count = 0;
	bool *marked;
	int status = events_select(input,
	    &(struct words){ .all = &word, .count = 1 }, &marked);

	for (size_t i = 0;
	     status == EX_OK && i < pmclog_file_events(input->log); i++)
		if (marked[i] && count++ == 0)
			event = pmclog_file_event(input->log, i);
	free(marked);
	if (event == NULL)
		return (status);
	if (count > 1 || log->series[event->index] != NO_SERIES)
		return (
		    fail_usage("%s: --ratio needs two events, but '%s' is %s",
			input->name, word,
			count > 1 ? "several" : "the same event as the other"));
	assign(log, report, index, event);
	return (EX_OK);
}

static int
assign_ratio(struct graph_log *log, struct report *report, const char *ratio)
{
	size_t length = strcspn(ratio, "/");
	char *first = strndup(ratio, length);
	int status = first == NULL ? fail_memory() :
				     assign_by_word(log, report, 0, first);

	free(first);
	return (status != EX_OK ?
		status :
		assign_by_word(log, report, 1, ratio + length + 1));
}

static void
assign_all(struct graph_log *log, struct report *report,
    const struct ranking *ranking)
{
	size_t shown = 0;

	for (size_t i = 0; i < ranking->count && i < SERIES_MAX; i++) {
		size_t index = 0;

		while (index < report->series_count &&
		    strcmp(report->series[index].event,
			ranking->first[i]->name) != 0)
			index++;
		if (index < SERIES_MAX) {
			assign(log, report, index, ranking->first[i]);
			shown++;
		}
	}
	if (shown < ranking->count)
		warning(
		    "%s: %zu of its events are left out, because a view shows "
		    "at most %d; choose with -e LIST",
		    log->input.name, ranking->count - shown, SERIES_MAX);
}

static void
assign_first(struct graph_log *log, struct report *report,
    const struct ranking *ranking)
{
	const struct selection *selection = &log->selection;
	const struct input *input = &log->input;

	assign(log, report, 0, ranking->first[0]);
	if (ranking->count == 1 &&
	    (selection->events != NULL || pmclog_file_events(input->log) == 1))
		return;
	note("%s has several events; showing %s, which has the most "
	     "%ssamples. Choose with -e EVENT:",
	    input->name, report->series->event,
	    selection_includes_all(selection) ? "" : "selected ");
	events_list(input);
}

/* With no samples to rank, an event that was asked for may yet be shown. */
static void
rank_empty_event(struct ranking *ranking, const struct graph_log *log)
{
	const struct selection *selection = &log->selection;
	const struct pmclog_event *event;

	for (size_t i = 0; selection->events != NULL &&
	     (event = pmclog_file_event(log->input.log, i)) != NULL;
	     i++)
		if (event_may_be_empty(event) &&
		    selection->events[i] != selection->inverted)
			*ranking = (struct ranking){ .first = { event },
				.count = 1 };
}

/* Among several logs, one may well have nothing to show. */
static int
assign_by_rank(struct graph_log *log, struct report *report,
    const struct pipeline *pipeline)
{
	const struct options *options = pipeline->options;
	struct ranking ranking;
	struct pmclog_error error = events_rank(&ranking, log->input.log,
	    &log->selection, options->jobs);

	if (is_error(error))
		return (input_fail(&log->input, &error));
	if (ranking.count == 0)
		rank_empty_event(&ranking, log);
	if (ranking.count == 0 && options->operands.count == 1)
		return (events_fail_for_none(&log->input, &log->selection,
		    options));
	if ((pipeline->format->traits & SHOWS_EVENTS) &&
	    pipeline->report_options.pairing == PAIRING_NONE)
		assign_all(log, report, &ranking);
	else if (ranking.count > 0)
		assign_first(log, report, &ranking);
	return (EX_OK);
}

/* An index means one event in all logs of a CPU, whatever each calls it. */
static const struct pmclog_event *
event_with_index_of(const struct series *series, const struct pmclog_file *log)
{
	const struct pmclog_event *event, *found = NULL;

	for (size_t i = 0; (event = pmclog_file_event(log, i)) != NULL; i++) {
		if (series->is_named && strcmp(event->name, series->event) == 0)
			return (NULL);
		if (event->cpuid[0] != '\0' &&
		    event->number == series->number &&
		    strcmp(event->cpuid, series->cpuid) == 0)
			found = event;
	}
	return (found);
}

int
series_share_names(struct graph_log *log, struct report *report)
{
	struct pmclog_file *file = log->input.log;

	for (size_t i = 0; i < report->series_count; i++) {
		struct series *series = &report->series[i];
		const struct pmclog_event *event = event_with_index_of(series,
		    file);

		if (event == NULL ||
		    (series->is_certain && event->named && !event->is_assumed))
			continue;
		if (!series->is_named) {
			snprintf(series->event, sizeof(series->event), "%s",
			    event->name);
			series->is_named = event->named;
		} else if (pmclog_file_name_event(file, event->number,
			       series->event) < 0 &&
		    errno == ENOMEM) {
			return (fail_memory());
		}
	}
	return (EX_OK);
}

int
series_assign(struct graph_log *log, struct pipeline *pipeline)
{
	struct report *report = &pipeline->report;
	size_t count = pmclog_file_events(log->input.log);
	bool shows_one = pipeline->report_options.pairing == PAIRING_BASE ||
	    (pipeline->format->traits & SHOWS_EVENTS) == 0;

	if ((log->series = array_new(count, sizeof(uint32_t))) == NULL)
		return (fail_memory());
	for (size_t i = 0; i < count; i++)
		log->series[i] = NO_SERIES;
	if (pipeline->report_options.pairing == PAIRING_DIVISOR)
		return (assign_ratio(log, report, pipeline->graph->ratio));
	if (shows_one && report->series_count > 0)
		return (assign_by_name(log, report, log->is_base,
		    report->series->event));
	return (assign_by_rank(log, report, pipeline));
}
