/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens a log, and turns its faults into messages and statuses. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli/message.h"
#include "tools/cli/progress.h"
#include "tools/formats/phrases.h"
#include "tools/formats/privacy.h"

#include "input.h"

#define FLAWS_SHOWN 10

static int
status_of(enum pmclog_fault fault)
{
	switch (fault) {
	case PMCLOG_FAULT_NONE:
	case PMCLOG_FAULT_CUT_SHORT:
	case PMCLOG_FAULT_UNKNOWN_TYPE:
	case PMCLOG_FAULT_UNKNOWN_MINOR:
		return (EX_OK);
	case PMCLOG_FAULT_MEMORY:
		return (EX_OSERR);
	case PMCLOG_FAULT_OPEN:
		return (EX_NOINPUT);
	case PMCLOG_FAULT_READ:
	case PMCLOG_FAULT_SPOOL:
	case PMCLOG_FAULT_SPOOL_LIMIT:
	case PMCLOG_FAULT_CHANGED:
		return (EX_IOERR);
	default:
		return (EX_DATAERR);
	}
}

int
input_fail(const struct input *input, const struct pmclog_error *error)
{
	char text[256];

	if (error->fault == PMCLOG_FAULT_NONE)
		return (EX_OK);
	return (fail(status_of(error->fault), "%s: %s", input->name,
	    pmclog_error_text(error, text, sizeof(text))));
}

/* A script may give the same options for all its logs, so these are notes. */
int
input_supply(const struct input *input, const struct options *options,
    bool quiet)
{
	for (size_t i = 0; i < options->event_names.count; i++) {
		const struct event_name *given = &options->event_names.all[i];
		int count = pmclog_file_name_event(input->log, given->number,
		    given->name);

		if (count < 0)
			return (fail_memory());
		if (count == 0 && !quiet)
			note("%s: has no event 0x%" PRIx32
			     ", so the name %s is not used",
			    input->name, given->number, given->name);
	}
	if (options->tsc_freq != 0 &&
	    pmclog_file_supply_tsc_freq(input->log, options->tsc_freq) == 0 &&
	    !quiet)
		note("%s: has its own clock rate, so --tsc-freq is not used",
		    input->name);
	return (EX_OK);
}

int
input_use_images(struct input *input, struct pmcimage_set *images)
{
	input->images = images;
	if (images != NULL && pmcimage_set_name_events(images, input->log) != 0)
		return (fail_memory());
	return (EX_OK);
}

int
input_name(struct input *input, const char *path, const struct options *options)
{
	*input = (struct input){ .name = path };
	if (strcmp(path, "-") != 0) {
		if (stat(path, &input->status) == 0)
			privacy_add_file(path);
		return (EX_OK);
	}
	input->name = options->input_name != NULL ? options->input_name :
						    "standard input";
	fstat(STDIN_FILENO, &input->status);
	if (isatty(STDIN_FILENO))
		return (fail(EX_NOINPUT, "%s: is a terminal, not a log",
		    input->name));
	privacy_add_descriptor(STDIN_FILENO);
	return (EX_OK);
}

static void
tell_meter(void *context, enum pmclog_phase phase, uint64_t done,
    uint64_t whole)
{
	struct meter *meter = context;

	meter->whole = whole;
	meter->done = done;
	meter->stage = phase == PMCLOG_PHASE_COPY ? "reading" : "scanning";
}

static struct pmclog_file *
open_log(const char *path, const char *name, unsigned jobs,
    struct pmclog_error *error)
{
	int fd = strcmp(path, "-") == 0 ?
	    STDIN_FILENO :
	    open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	struct pmclog_file *log;
	struct meter *meter;

	if (fd < 0) {
		*error = (struct pmclog_error){ .fault = PMCLOG_FAULT_OPEN,
			.errnum = errno };
		return (NULL);
	}
	meter = progress_start(name);
	log = pmclog_file_fdopen_with(fd, jobs,
	    (struct pmclog_watcher){ .tell = meter == NULL ? NULL : tell_meter,
		.context = meter },
	    error);
	progress_stop();
	if (strcmp(path, "-") != 0)
		close(fd);
	return (log);
}

int
input_open(struct input *input, const char *path, const struct options *options)
{
	int status = input_name(input, path, options);
	struct pmclog_error error;

	if (status != EX_OK)
		return (status);
	if ((input->log = open_log(path, input->name, options->jobs, &error)) ==
	    NULL)
		return (input_fail(input, &error));
	if ((input->title = pmclog_file_packed_name(input->log)) == NULL)
		input->title = input->name;
	if ((status = input_supply(input, options, options->quiet)) != EX_OK)
		input_close(input);
	return (status);
}

int
input_report_flaws(const struct input *input)
{
	const struct pmclog_error *flaw;
	int status = EX_OK;
	size_t count = 0;

	for (; (flaw = pmclog_file_flaw(input->log, count)) != NULL; count++) {
		if (count < FLAWS_SHOWN)
			input_fail(input, flaw);
		if (status == EX_OK)
			status = status_of(flaw->fault);
	}
	if (count > FLAWS_SHOWN)
		note("%s: and %zu more such problems", input->name,
		    count - FLAWS_SHOWN);
	return (status);
}

void
input_report_drops(const struct input *input, uint64_t dropped,
    uint64_t uncounted)
{
	struct outbuf words = { .fd = OUTBUF_IN_MEMORY };

	if (dropped + uncounted == 0)
		return;
	describe_drops(&words, input->log, dropped, uncounted);
	note("%s: %s", input->name, message_text(&words));
	free(words.bytes);
}

static void
report_unnamed(const struct input *input)
{
	const struct pmclog_event *event;
	size_t count = 0;

	for (size_t i = 0; (event = pmclog_file_event(input->log, i)) != NULL;
	     i++) {
		if ((event->named && !event->is_assumed) ||
		    count++ >= FLAWS_SHOWN)
			continue;
		if (event->is_assumed)
			note(
			    "%s: event 0x%" PRIx32
			    " is assumed to be %s; to confirm the "
			    "name, use -r with a root that has the recording machine's "
			    "/usr/lib/libpmc.so.5",
			    input->name, event->number, event->name);
		else if (event->allocated)
			note("%s: has no name for event %s; supply one with "
			     "--event-name 0x%" PRIx32 "=NAME%s",
			    input->name, event->name, event->number,
			    event->cpuid[0] == '\0' ?
				"" :
				", or use -r with a root that has the recording machine's "
				"/usr/lib/libpmc.so.5");
		else
			note("%s: does not say which event %s counts",
			    input->name, event->name);
	}
	if (count > FLAWS_SHOWN)
		note("%s: and %zu more events have an unknown or assumed name",
		    input->name, count - FLAWS_SHOWN);
}

void
input_report_lost_end(const struct input *input)
{
	note("%s: " NOT_CLOSED, input->name);
}

void
input_report_gaps(const struct input *input, bool quiet)
{
	uint64_t dropped = 0, uncounted = 0;
	const struct pmclog_part *part;
	bool is_closed = true;

	for (size_t i = 0; (part = pmclog_file_part(input->log, i)) != NULL;
	     i++) {
		dropped += part->dropped;
		uncounted += part->uncounted_drops;
		is_closed &= part->is_closed;
	}
	input_report_drops(input, dropped, uncounted);
	if (quiet)
		return;
	if (!is_closed && !input->is_excerpt)
		input_report_lost_end(input);
	report_unnamed(input);
}

void
input_close(struct input *input)
{
	pmclog_file_close(input->log);
	input->log = NULL;
}
