/* A view of one event takes the one with most samples in the first log. */
#include <errno.h>
#include <stdio.h>

#include "libimage/select/units.h"
#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/command/events.h"

#include "series.h"

static void
assign(struct reading *reading, struct report *report, size_t index,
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
	reading->series[event->index] = index;
}

static int
assign_by_name(struct reading *reading, struct report *report, size_t index,
    const char *name)
{
	const struct input *input = &reading->input;
	const struct pmclog_event *event;

	for (size_t i = 0; (event = pmclog_file_event(input->log, i)) != NULL;
	     i++) {
		if (strcmp(event->name, name) == 0) {
			assign(reading, report, index, event);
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
assign_by_word(struct reading *reading, struct report *report, size_t index,
    const char *word)
{
	const struct input *input = &reading->input;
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
	if (count > 1 || reading->series[event->index] != NO_SERIES)
		return (
		    fail_usage("%s: --ratio needs two events, but '%s' is %s",
			input->name, word,
			count > 1 ? "several" : "the same event as the other"));
	assign(reading, report, index, event);
	return (EX_OK);
}

static int
assign_ratio(struct reading *reading, struct report *report, const char *ratio)
{
	size_t length = strcspn(ratio, "/");
	char *first = strndup(ratio, length);
	int status = first == NULL ? fail_memory() :
				     assign_by_word(reading, report, 0, first);

	free(first);
	return (status != EX_OK ?
		status :
		assign_by_word(reading, report, 1, ratio + length + 1));
}

static void
assign_all(struct reading *reading, struct report *report,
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
			assign(reading, report, index, ranking->first[i]);
			shown++;
		}
	}
	if (shown < ranking->count)
		warning(
		    "%s: %zu of its events are left out, because a view shows "
		    "at most %d; choose with -e LIST",
		    reading->input.name, ranking->count - shown, SERIES_MAX);
}

static void
assign_first(struct reading *reading, struct report *report,
    const struct ranking *ranking)
{
	const struct selection *selection = &reading->selection;
	const struct input *input = &reading->input;

	assign(reading, report, 0, ranking->first[0]);
	if (ranking->count == 1 &&
	    (selection->events != NULL || pmclog_file_events(input->log) == 1))
		return;
	note("%s has several events; showing %s, which has the most "
	     "%ssamples. Choose with -e EVENT:",
	    input->name, report->series->event,
	    selection_takes_all(selection) ? "" : "selected ");
	events_list(input);
}

/* With no samples to rank, an event that was asked for may yet be shown. */
static void
rank_empty_event(struct ranking *ranking, const struct reading *reading)
{
	const struct selection *selection = &reading->selection;
	const struct pmclog_event *event;

	for (size_t i = 0; selection->events != NULL &&
	     (event = pmclog_file_event(reading->input.log, i)) != NULL;
	     i++)
		if (event_may_be_empty(event) &&
		    selection->events[i] != selection->inverted)
			*ranking = (struct ranking){ .first = { event },
				.count = 1 };
}

/* Among several logs, one may well have nothing to show. */
static int
assign_by_rank(struct reading *reading, struct report *report,
    const struct plan *plan)
{
	const struct options *options = plan->options;
	struct ranking ranking;
	int status = events_rank(&ranking, &reading->input, &reading->selection,
	    options->jobs);

	if (status != EX_OK)
		return (status);
	if (ranking.count == 0)
		rank_empty_event(&ranking, reading);
	if (ranking.count == 0 && options->operands.count == 1)
		return (events_fail_for_none(&reading->input,
		    &reading->selection, options));
	if ((plan->format->traits & SHOWS_EVENTS) &&
	    plan->pairing == PAIRING_NONE)
		assign_all(reading, report, &ranking);
	else if (ranking.count > 0)
		assign_first(reading, report, &ranking);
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
series_share_names(struct reading *reading, struct report *report)
{
	struct pmclog_file *log = reading->input.log;

	for (size_t i = 0; i < report->series_count; i++) {
		struct series *series = &report->series[i];
		const struct pmclog_event *event = event_with_index_of(series,
		    log);

		if (event == NULL ||
		    (series->is_certain && event->named && !event->is_assumed))
			continue;
		if (!series->is_named) {
			snprintf(series->event, sizeof(series->event), "%s",
			    event->name);
			series->is_named = event->named;
		} else if (pmclog_file_name_event(log, event->number,
			       series->event) < 0 &&
		    errno == ENOMEM) {
			return (fail_memory());
		}
	}
	return (EX_OK);
}

int
series_assign(struct reading *reading, struct report *report,
    const struct plan *plan)
{
	size_t count = pmclog_file_events(reading->input.log);
	bool shows_one = plan->pairing == PAIRING_BASE ||
	    (plan->format->traits & SHOWS_EVENTS) == 0;

	if ((reading->series = array_new(count, sizeof(uint32_t))) == NULL)
		return (fail_memory());
	for (size_t i = 0; i < count; i++)
		reading->series[i] = NO_SERIES;
	if (plan->pairing == PAIRING_DIVISOR)
		return (assign_ratio(reading, report, plan->graph->ratio));
	if (shows_one && report->series_count > 0)
		return (assign_by_name(reading, report, reading->is_base,
		    report->series->event));
	return (assign_by_rank(reading, report, plan));
}
