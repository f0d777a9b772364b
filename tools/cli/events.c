/* Matches -e against a log's events, and lists them when that helps. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "compat/array.h"
#include "tools/formats/phrases.h"
#include "tools/profile/extract.h"

#include "events.h"
#include "message.h"
#include "values.h"

#define EVENTS_SHOWN 32

typedef bool match_function(const struct pmclog_event *, const char *word);

static bool
has_name(const struct pmclog_event *event, const char *word)
{
	return (strcmp(event->name, word) == 0);
}

static bool
has_name_in_any_case(const struct pmclog_event *event, const char *word)
{
	return (strcasecmp(event->name, word) == 0);
}

static bool
has_number(const struct pmclog_event *event, const char *word)
{
	uint32_t number;
	const char *end = scan_event_number(word, &number);

	return (event->allocated && end != NULL && *end == '\0' &&
	    number == event->number);
}

/* Marks the events that match. Returns false if there are none. */
static bool
mark(const struct pmclog_file *log, match_function *matches, const char *word,
    bool *marked)
{
	const struct pmclog_event *event;
	bool any = false;

	for (size_t i = 0; (event = pmclog_file_event(log, i)) != NULL; i++)
		if (matches(event, word))
			any = marked[i] = true;
	return (any);
}

static void
list_events(const struct pmclog_file *log)
{
	const struct pmclog_event *event;

	for (size_t i = 0; (event = pmclog_file_event(log, i)) != NULL; i++) {
		if (i == EVENTS_SHOWN) {
			note_detail("and more");
			break;
		}
		if (event->named)
			note_detail("-e %s (0x%" PRIx32 "): %" PRIu64
				    " sample%s",
			    event->name, event->number, event->samples,
			    plural(event->samples));
		else
			note_detail("-e %s: %" PRIu64 " sample%s", event->name,
			    event->samples, plural(event->samples));
	}
}

int
events_select(const struct input *input, const struct words *words,
    bool **marked)
{
	const struct pmclog_file *log = input->log;

	if ((*marked = array_new(pmclog_file_events(log), sizeof(bool))) ==
	    NULL)
		return (fail_memory());
	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->all[i];

		if (mark(log, has_name, word, *marked) ||
		    mark(log, has_name_in_any_case, word, *marked) ||
		    mark(log, has_number, word, *marked))
			continue;
		note("%s: has no event '%s'%s", input->name, word,
		    pmclog_file_events(log) > 0 ? "; choose from:" : "");
		list_events(log);
		return (EX_USAGE);
	}
	return (EX_OK);
}

/* The events that a profile could show, and the best of them. */
struct choice {
	const struct pmclog_event *event;
	uint64_t samples;
	size_t count;
};

/*
 * A tie goes by name, since a filtered log may have its events in another
 * order.
 */
static void
offer(struct choice *choice, const struct pmclog_event *event, uint64_t samples)
{
	if (samples == 0)
		return;
	if (choice->count++ == 0 || samples > choice->samples ||
	    (samples == choice->samples &&
		strcmp(event->name, choice->event->name) < 0)) {
		choice->event = event;
		choice->samples = samples;
	}
}

/* The log is read only if the counts of its first pass cannot tell. */
static int
weigh(struct choice *choice, const struct input *input,
    const struct selection *selection, unsigned jobs)
{
	bool splits = selection_splits_events(selection);
	struct pmclog_error error = { PMCLOG_FAULT_NONE };
	struct extract extract = { NULL };
	const struct pmclog_event *event;

	if (splits)
		error = extract_find(&extract, input->log, selection, jobs);
	for (size_t i = 0; error.fault == PMCLOG_FAULT_NONE &&
	     (event = pmclog_file_event(input->log, i)) != NULL;
	     i++) {
		if (splits)
			offer(choice, event, extract.samples[i]);
		else if (selection->events == NULL ||
		    selection->events[i] != selection->inverted)
			offer(choice, event, event->samples);
	}
	extract_release(&extract);
	return (input_fail(input, &error));
}

static int
fail_to_choose(const struct input *input, const struct selection *selection,
    const struct words *words)
{
	if (selection_takes_all(selection))
		return (fail(EX_DATAERR, "%s: has no samples; %s", input->name,
		    pmclog_file_events(input->log) == 0 ?
			"record with pmcstat -S or -P" :
			"record with pmcstat -S or -P, for longer or with a lower -n"));
	if (selection_splits_events(selection) || selection->inverted ||
	    words->count > 1)
		return (fail(EX_DATAERR,
		    "%s: has no samples that pass the selectors; pmclog-info says what it has",
		    input->name));
	note("%s: has no samples of '%s'; choose from:", input->name,
	    words->all[0]);
	list_events(input->log);
	return (EX_DATAERR);
}

int
events_choose(const struct input *input, const struct selection *selection,
    const struct options *options, const struct pmclog_event **event)
{
	struct choice choice = { NULL };
	int status = weigh(&choice, input, selection, options->jobs);

	if (status != EX_OK)
		return (status);
	if ((*event = choice.event) == NULL)
		return (fail_to_choose(input, selection, &options->events));
	if (choice.count > 1 ||
	    (selection->events == NULL && pmclog_file_events(input->log) > 1)) {
		note(
		    "%s has several events; showing %s, which has most %ssamples. "
		    "Choose with -e EVENT:",
		    input->name, (*event)->name,
		    selection_takes_all(selection) ? "" : "selected ");
		list_events(input->log);
	}
	return (EX_OK);
}
