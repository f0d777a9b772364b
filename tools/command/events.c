/* SPDX-License-Identifier: BSD-2-Clause */
/* Matches -e against a log's events, and lists them when that helps. */
#include <inttypes.h>
#include <stdlib.h>

#include "libimage/profile/capture.h"
#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/formats/phrases.h"

#include "events.h"

#define EVENTS_SHOWN 32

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

		if (events_mark(log, word, *marked))
			continue;
		note("%s: has no event '%s'%s", input->name, word,
		    pmclog_file_events(log) > 0 ? "; choose from:" : "");
		events_list(input);
		return (EX_USAGE);
	}
	return (EX_OK);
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
