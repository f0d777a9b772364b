/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks a recording by the rules that its readers will apply. */
#include <inttypes.h>
#include <stdio.h>

#include "tools/cli/message.h"
#include "tools/command/summary.h"
#include "tools/formats/phrases.h"

#include "stats.h"

bool
stats_add_cpu(struct record_stats *stats, size_t event, uint32_t cpu)
{
	return (table_add(&stats->events[event].counts.cpus, &cpu, sizeof(cpu),
		    0) != TABLE_NO_ROW);
}

bool
stats_count_sample(struct record_stats *stats, size_t event, uint32_t cpu,
    uint32_t depth, bool is_idle)
{
	struct event_counts *counts = &stats->events[event].counts;
	struct chain_end end = { .depth = depth };

	stats->samples++;
	counts->totals.all++;
	counts->totals.selected++;
	counts->totals.idle += is_idle;
	counts->totals.busy += !is_idle;
	return ((counts->cpus.row_count == 0 ||
		    table_add(&counts->cpus, &cpu, sizeof(cpu), 1) !=
			TABLE_NO_ROW) &&
	    table_add(&counts->ends, &end, sizeof(end), 1) != TABLE_NO_ROW);
}

void
stats_count_user_stack(struct record_stats *stats, size_t event,
    struct binary *leaf, bool has_caller)
{
	struct sample_totals *totals = &stats->events[event].counts.totals;

	totals->user_stacks++;
	totals->broken += !has_caller;
	if (has_caller || leaf == NULL ||
	    ++leaf->broken_chains <= stats->worst_count)
		return;
	stats->worst_count = leaf->broken_chains;
	snprintf(stats->worst_path, sizeof(stats->worst_path), "%s",
	    leaf->path);
}

/* The counts as a reader of the log will find them. Row n is of event n. */
static bool
make_capture(struct capture *capture, const struct record_stats *stats,
    size_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		struct event_key key = { .event = i,
			.recorder = stats->recorder,
			.max_depth = stats->depth };

		memcpy(key.name, stats->events[i].name, sizeof(key.name));
		if (capture_row(capture, &key) == TABLE_NO_ROW ||
		    !event_counts_add(&capture->events[i],
			&stats->events[i].counts))
			return (false);
	}
	return (true);
}

static void
warn_of_capture(const struct record_stats *stats,
    const struct record_request *request)
{
	struct capture capture = { .events = NULL };
	struct problems problems = { .all = NULL };

	if (!make_capture(&capture, stats, request->events.count) ||
	    !problems_add_capture(&problems, &capture))
		warning(
		    "out of memory; run pmclog-info to check the recording");
	/* The recorder knows files by path, and has no images. */
	for (size_t i = 0; i < problems.count; i++)
		problems.all[i].path = stats->worst_path;
	summary_print_problems(&problems, "", request->options.quiet);
	problems_release(&problems);
	capture_release(&capture);
}

void
stats_report(const struct record_stats *stats,
    const struct recording *recording, double seconds, const char *remedy)
{
	if (!recording->request->options.quiet)
		note("wrote %s: %" PRIu64 " sample%s in %.2f s",
		    recording->writer.name, stats->samples,
		    plural(stats->samples), seconds);
	if (stats->lost > 0)
		warning("the kernel dropped %" PRIu64 " sample%s; %s",
		    stats->lost, plural(stats->lost), remedy);
	warn_of_capture(stats, recording->request);
}

void
stats_release(struct record_stats *stats)
{
	for (size_t i = 0; i < EVENTS_MAX; i++)
		event_counts_release(&stats->events[i].counts);
}

void
announce_event(const struct event_spec *spec, const char *name, uint64_t rate,
    uint64_t frequency, bool lacks_cycles)
{
	struct pmclog_event event = { .unit = "", .frequency = frequency };
	struct outbuf words = { .fd = OUTBUF_IN_MEMORY };

	describe_rate(&words, &event, rate);
	if (lacks_cycles)
		note(
		    "this machine has no cycle counter, so %s is sampled, at %s",
		    name, message_text(&words));
	else if (spec->is_default)
		note("%s are sampled, at %s", name, message_text(&words));
	free(words.bytes);
}
