/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists the flags, most of them pmcstat's, and checks how they go together. */
#include <limits.h>
#include <strings.h>

#include "compat/host.h"
#include "tools/cli/message.h"
#include "tools/cli/values.h"
#include "tools/record/files/cache.h"

#include "request.h"

static bool
is_word(const char *text, size_t length, const char *word)
{
	return (strlen(word) == length && strncasecmp(text, word, length) == 0);
}

/* Other qualifiers stay with the name, for the system to judge. */
static void
take_modes(struct event_spec *spec)
{
	size_t length = strcspn(spec->text, ",:");
	const char *at = spec->text + length;

	memcpy(spec->name, spec->text, length);
	for (; *at++ != '\0'; at += length) {
		length = strcspn(at, ",:");
		if (is_word(at, length, "usr") || is_word(at, length, "u"))
			spec->in_user = true;
		else if (is_word(at, length, "os") || is_word(at, length, "k"))
			spec->in_kernel = true;
		else
			memcpy(spec->name + strlen(spec->name), at - 1,
			    length + 1);
	}
}

/*
 * hwpmc drops a sample that waits long for its user frames, so it takes none
 * unasked.
 */
static int
add_event(struct event_specs *events, const char *text, bool is_system)
{
	struct event_spec *spec = &events->all[events->count];

	if (events->count == EVENTS_MAX)
		return (fail_usage("takes at most %d events", EVENTS_MAX));
	if (strlen(text) >= sizeof(spec->name))
		return (
		    fail_usage("an event name can have at most %zu characters",
			sizeof(spec->name) - 1));
	*spec = (struct event_spec){ .text = text,
		.is_system = is_system,
		.rate = events->rate,
		.frequency = events->frequency,
		.follows = events_follow(events),
		.has_user_frames = is_toggled_on(events->user_frame_toggles,
		    !HOST_IS_FREEBSD) };
	if (is_system)
		spec->cpus = events->cpus;
	take_modes(spec);
	events->count++;
	events->unused_flag = 0;
	events->has_unused_frequency = false;
	return (EX_OK);
}

static int
parse_event(void *member, const struct option_row *row, char *text)
{
	return (add_event(member, text, row->letter == 'S'));
}

static int
parse_rate(void *member, const struct option_row *row, char *text)
{
	struct event_specs *events = member;

	events->unused_flag = row->letter;
	events->frequency = 0;
	return (parse_number(&events->rate, row, text));
}

static int
parse_hertz(void *member, const struct option_row *row, char *text)
{
	struct event_specs *events = member;
	uint64_t hertz = 0;

	if (parse_frequency(&hertz, row, text) != EX_OK)
		return (EX_USAGE);
	if (hertz > row->most)
		return (fail_usage("-F takes a frequency up to %u Hz, not '%s'",
		    row->most, text));
	events->rate = 0;
	events->frequency = (unsigned)hertz;
	events->has_unused_frequency = true;
	return (EX_OK);
}

static int
parse_cpus(void *member, const struct option_row *row, char *text)
{
	struct event_specs *events = member;
	struct ranges cpus = { .all = NULL };
	int status = EX_OK;

	events->unused_flag = row->letter;
	events->cpus = (struct cpu_choice){ .is_limited = strcmp(text, "*") !=
		    0 };
	if (events->cpus.is_limited)
		status = parse_ranges(&cpus, row, text);
	for (unsigned cpu = 0; status == EX_OK && cpu <= CPU_NUMBER_MAX; cpu++)
		events->cpus.bits[cpu / 8] |= ranges_have(&cpus, cpu)
		    << cpu % 8;
	free(cpus.all);
	return (status);
}

static int
parse_toggle(void *member, const struct option_row *row, char *text)
{
	struct event_specs *events = member;
	unsigned *toggles = row->letter == 'd' ? &events->follow_toggles :
						 &events->user_frame_toggles;
	bool is_default = row->letter == 'd' || !HOST_IS_FREEBSD;

	(void)text;
	if ((*toggles)++ > 0 || !is_default)
		events->unused_flag = row->letter;
	return (EX_OK);
}

static int
refuse_output(void *member, const struct option_row *row, char *text)
{
	(void)member, (void)row, (void)text;
	return (fail_usage(
	    "there is no -o option; name the log with -O, as for pmcstat"));
}

#define INTO(kind, member) \
	0, parse_##kind, offsetof(struct record_request, member)

/* clang-format off */
const struct option_row record_rows[] = {
	{ NULL, 'O', "LOG", "write to LOG (default: " DEFAULT_LOG "); - is standard\n"
	    "output",
	    INTO(text, log) },
	{ NULL, 't', "PID", "attach to a process, or to all whose name matches\n"
	    "a regular expression; COMMAND then only sets how\n"
	    "long to record",
	    INTO(word, targets) },
	{ NULL, 'l', "SECONDS", "stop recording after SECONDS",
	    INTO(seconds, seconds), 1 },
	{ NULL, 'P', "EVENT", "sample EVENT in the processes (default: cycles,\n"
	    "or cpu-clock if there are no hardware counters)",
	    INTO(event, events) },
	{ NULL, 'S', "EVENT", "sample EVENT on the whole system",
	    INTO(event, events) },
	{ NULL, 'L', NULL, "list the events of this machine",
	    INTO(flag, list_events) },
	{ "allocations", 0, NULL, "sample the heap instead, as the events\n"
	    "alloc-bytes, live-bytes and peak-bytes; with -t,\n"
	    "the process needs libpmcprobe.so",
	    INTO(flag, allocations) },
	{ NULL, 'n', "RATE", "for later events, take one sample per RATE events\n"
	    "(nanoseconds for clocks, bytes for the heap)",
	    INTO(rate, events), 1, UINT_MAX },
	{ NULL, 'F', "HZ", "for later clock and cycle events, take HZ samples\n"
	    "per second on each busy CPU",
	    INTO(hertz, events), 1, 1000000 },
	{ NULL, 'c', "LIST", "for later -S events, sample only these CPUs, as\n"
	    "in 0-3,8",
	    INTO(cpus, events), 0, CPU_NUMBER_MAX },
	{ NULL, 'z', "DEPTH", "keep at most DEPTH frames per chain (default:\n"
	    "512, or the kernel's limit for frame pointers)",
	    INTO(number, depth), 1, PMCLOG_DEPTH_MAX },
	{ "frame-pointers", 0, NULL, "find callers by frame pointers alone, as hwpmc\n"
	    "does, and not by .eh_frame; it costs less",
	    INTO(flag, frame_pointers) },
	{ NULL, 'd', NULL, "follow child processes (the default); a second -d\n"
	    "turns that off for later events",
	    INTO(toggle, events) },
	{ NULL, 'U', NULL, "for later events, also record the user frames of\n"
	    "kernel samples (the default on Linux)",
	    INTO(toggle, events) },
	{ "cache-size", 0, "SIZE", "cache at most SIZE of sampled files, for use\n"
	    "after a rebuild (default: 2G)",
	    INTO(size, cache_size), 1024 },
	{ NULL, 'o', "", .parse = refuse_output },
	{ NULL },
};
/* clang-format on */

bool
request_has(const struct record_request *request, bool is_system)
{
	for (size_t i = 0; i < request->events.count; i++)
		if (request->events.all[i].is_system == is_system)
			return (true);
	return (false);
}

/* -n and -d hold wherever they stand. */
static int
settle_allocations(const struct record_request *request)
{
	if (request->events.count > 0)
		return (fail_usage(
		    "--allocations cannot be used with -P or -S; record them "
		    "separately"));
	if (request->events.frequency != 0 || request->events.cpus.is_limited)
		return (fail_usage(
		    "--allocations cannot be used with -F or -c; use -n, which "
		    "counts bytes"));
	if (request->frame_pointers)
		return (fail_usage(
		    "--allocations cannot be used with --frame-pointers; its "
		    "stacks always come from .eh_frame"));
	if (request->options.operands.count + request->targets.count == 0)
		return (fail_usage("name a command, or a process with -t"));
	return (EX_OK);
}

/* Users of perf put -F after their events. */
static void
apply_last_frequency(struct event_specs *events)
{
	bool is_used = false;

	for (size_t i = 0; i < events->count; i++) {
		struct event_spec *spec = &events->all[i];

		if (spec->rate == 0 && spec->frequency == 0) {
			spec->frequency = events->frequency;
			is_used = true;
		}
	}
	if (!is_used)
		events->unused_flag = 'F';
}

int
request_finish(struct record_request *request)
{
	struct event_specs *events = &request->events;

	if ((request->keeps_old_log = request->log == NULL))
		request->log = DEFAULT_LOG;
	if (request->cache_size == 0)
		request->cache_size = CACHE_DEFAULT_LIMIT;
	if (request->allocations)
		return (settle_allocations(request));
	if (events->count == 0) {
		add_event(events, "cycles", false);
		events->all[0].is_default = true;
	}
	if (events->has_unused_frequency)
		apply_last_frequency(events);
	if (events->cpus.is_limited && !request_has(request, true))
		return (fail_usage(
		    "-c applies only to whole-system sampling; put -S after it"));
	if (request_has(request, false) &&
	    request->options.operands.count + request->targets.count == 0)
		return (fail_usage(
		    "name a command, or a process with -t; or sample "
		    "the whole system with -S alone"));
	if (!request_has(request, false) && request->targets.count > 0)
		return (fail_usage("-t needs a per-process event; add -P"));
	if (events->unused_flag != 0)
		warning(
		    "the last -%c has no effect: it applies only to the -P and "
		    "-S options after it",
		    events->unused_flag);
	return (EX_OK);
}

/* A log has one rate for a counter, so the rate cannot follow the load. */
int
spec_rate(const struct event_spec *spec, uint64_t usual, uint64_t frequency,
    uint64_t *rate)
{
	if (spec->frequency == 0) {
		*rate = spec->rate != 0 ? spec->rate : usual;
		return (EX_OK);
	}
	if (frequency == 0)
		return (fail_usage(
		    "-F works only for clocks and cycles; %s has no steady "
		    "frequency, so use -n",
		    spec->text));
	*rate = MAX(1, (frequency + spec->frequency / 2) / spec->frequency);
	return (EX_OK);
}

int
spec_check_cpus(const struct event_spec *spec, unsigned count)
{
	for (unsigned cpu = count;
	     spec->cpus.is_limited && cpu <= CPU_NUMBER_MAX; cpu++)
		if (cpu_is_chosen(&spec->cpus, cpu))
			return (
			    fail_usage("-c: there is no CPU %u; the last is %u",
				cpu, count - 1));
	return (EX_OK);
}
