/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds events by a user's word, and ranks them by their selected samples. */
#include <strings.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/hex.h"

#include "extract.h"
#include "ranking.h"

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

bool
events_mark(const struct pmclog_file *log, const char *word, bool *marked)
{
	return (mark(log, has_name, word, marked) ||
	    mark(log, has_name_in_any_case, word, marked) ||
	    mark(log, has_number, word, marked));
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
struct pmclog_error
events_rank(struct ranking *ranking, const struct pmclog_file *log,
    const struct selection *selection, unsigned jobs)
{
	size_t count = pmclog_file_events(log);
	uint64_t *samples = array_new(count, sizeof(*samples));
	bool splits = selection_splits_events(selection);
	struct pmclog_error error;
	struct extract extract;

	if (samples == NULL)
		return (memory_error());
	for (size_t i = 0; i < count; i++)
		if (selection->events == NULL ||
		    (splits && selection->inverted) ||
		    selection->events[i] != selection->inverted)
			samples[i] = pmclog_file_event(log, i)->samples;
	*ranking = rank(log, samples);
	free(samples);
	if (!splits || ranking->count <= 1)
		return (no_error());
	error = extract_find(&extract, log, selection, jobs);
	if (!is_error(error))
		*ranking = rank(log, extract.samples);
	extract_release(&extract);
	return (error);
}
