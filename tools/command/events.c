/* SPDX-License-Identifier: BSD-2-Clause */
/* Matches -e against a log's events, and lists them when that helps. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "libimage/profile/capture.h"
#include "libimage/select/extract.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/cli/values.h"
#include "tools/formats/phrases.h"

#include "events.h"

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
	const char *end = scan_hex_or_decimal(word, &number);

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

void
events_list(const struct input *input)
{
	const struct pmclog_file *log = input->log;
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
		events_list(input);
		return (EX_USAGE);
	}
	return (EX_OK);
}

/*
 * A tie goes by name, since a filtered log may have its events in another
 * order.
 */
static bool
outranks(const struct pmclog_event *a, const struct pmclog_event *b,
    const uint64_t *samples)
{
	if (samples[a->index] != samples[b->index])
		return (samples[a->index] > samples[b->index]);
	return (strcmp(a->name, b->name) < 0);
}

static struct ranking
rank(const struct pmclog_file *log, const uint64_t *samples)
{
	struct ranking ranking = { .first = { NULL } };
	const struct pmclog_event *event;

	for (size_t i = 0; (event = pmclog_file_event(log, i)) != NULL; i++) {
		if (samples[i] == 0)
			continue;
		ranking.count++;
		for (size_t at = 0; at < SERIES_MAX && event != NULL; at++) {
			const struct pmclog_event *held = ranking.first[at];

			if (held == NULL || outranks(event, held, samples)) {
				ranking.first[at] = event;
				event = held;
			}
		}
	}
	return (ranking);
}

/* Only a pass over the log can tell what other selectors leave of each. */
int
events_rank(struct ranking *ranking, const struct input *input,
    const struct selection *selection, unsigned jobs)
{
	size_t count = pmclog_file_events(input->log);
	uint64_t *samples = array_new(count, sizeof(*samples));
	bool splits = selection_splits_events(selection);
	struct pmclog_error error;
	struct extract extract;

	if (samples == NULL)
		return (fail_memory());
	for (size_t i = 0; i < count; i++)
		if (selection->events == NULL ||
		    (splits && selection->inverted) ||
		    selection->events[i] != selection->inverted)
			samples[i] = pmclog_file_event(input->log, i)->samples;
	*ranking = rank(input->log, samples);
	free(samples);
	if (!splits || ranking->count <= 1)
		return (EX_OK);
	error = extract_find(&extract, input->log, selection, jobs);
	if (!is_error(error))
		*ranking = rank(input->log, extract.samples);
	extract_release(&extract);
	return (input_fail(input, &error));
}

static const char *
remedy_for_no_samples(const struct pmclog_file *log)
{
	const struct pmclog_part *part = pmclog_file_part(log, 0);

	if (part != NULL && is_from_pmclog_record(part))
		return ("record for longer, or with a lower -n");
	return (pmclog_file_events(log) == 0 ?
		"record with pmcstat -S or -P" :
		"record with pmcstat -S or -P, for longer or with a lower -n");
}

int
events_fail_for_none(const struct input *input,
    const struct selection *selection, const struct options *options)
{
	const struct words *words = &options->events;

	if (selection_includes_all(selection))
		return (fail(EX_DATAERR, "%s: has no samples; %s", input->name,
		    remedy_for_no_samples(input->log)));
	if (selection_splits_events(selection) || selection->inverted ||
	    words->count > 1)
		return (fail(EX_DATAERR,
		    "%s: has no samples that match the selectors; run "
		    "pmclog-info to see what the log contains",
		    input->name));
	note("%s: has no samples of '%s'; choose from:", input->name,
	    words->all[0]);
	events_list(input);
	return (EX_DATAERR);
}
