/* Matches -e against a log's events, and lists them when that helps. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/formats/phrases.h"

#include "events.h"
#include "message.h"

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
	int base = strncasecmp(word, "0x", 2) == 0 ? 16 : 10;
	char *end;

	return (isdigit((unsigned char)word[0]) && event->allocated &&
	    strtoull(word, &end, base) == event->number && *end == '\0');
}

static bool
has_samples(const struct pmclog_event *event, const char *word)
{
	(void)word;
	return (event->samples > 0);
}

/* Counts the events that match, and finds the first with most samples. */
static size_t
find(const struct pmclog_file *log, match_function *matches, const char *word,
    const struct pmclog_event **best)
{
	const struct pmclog_event *event;
	size_t count = 0;

	for (size_t i = 0; (event = pmclog_file_event(log, i)) != NULL; i++)
		if (matches(event, word) &&
		    (count++ == 0 || event->samples > (*best)->samples))
			*best = event;
	return (count);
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

static int
choose_by_word(const struct input *input, const char *word,
    const struct pmclog_event **event)
{
	size_t count = find(input->log, has_name, word, event);

	if (count == 0)
		count = find(input->log, has_name_in_any_case, word, event);
	if (count == 0)
		count = find(input->log, has_number, word, event);
	if (count == 1 && (*event)->samples > 0)
		return (EX_OK);
	note("%s: %s '%s'; choose from:", input->name,
	    count == 0	   ? "has no event" :
		count == 1 ? "has no samples of" :
			     "has several events that match",
	    word);
	list_events(input->log);
	return (count == 1 ? EX_DATAERR : EX_USAGE);
}

int
events_choose(const struct input *input, const char *word,
    const struct pmclog_event **event)
{
	size_t sampled = find(input->log, has_samples, NULL, event);

	if (sampled == 0)
		return (fail(EX_DATAERR, "%s: has no samples; %s", input->name,
		    pmclog_file_event(input->log, 0) == NULL ?
			"record with pmcstat -S or -P" :
			"record with pmcstat -S or -P, for longer or with a lower -n"));
	if (word != NULL)
		return (choose_by_word(input, word, event));
	if (pmclog_file_event(input->log, 1) != NULL) {
		note(
		    "%s has several events; showing %s, which has most samples. "
		    "Choose with -e EVENT:",
		    input->name, (*event)->name);
		list_events(input->log);
	}
	return (EX_OK);
}
