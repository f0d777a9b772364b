/* Tells the user what was recorded, and what was wrong with it. */
#include <inttypes.h>
#include <stdio.h>

#include "tools/cli/message.h"
#include "tools/cli/summary.h"
#include "tools/formats/phrases.h"

#include "sampler.h"

static bool
add_cpu(struct event_counts *counts, const struct events *events,
    const struct tap *tap, uint64_t samples)
{
	uint32_t cpu = tap->cpu;

	return (!events->all[tap->event].wish.is_system ||
	    table_add(&counts->cpus, &cpu, sizeof(cpu), samples) !=
		TABLE_NO_ROW);
}

bool
yield_count(struct sampler *sampler, const struct tap *tap, uint32_t depth,
    bool is_idle)
{
	struct event_counts *counts = &sampler->yield.events[tap->event];
	struct chain_end end = { .depth = depth };

	sampler->yield.samples++;
	counts->totals.all++;
	counts->totals.selected++;
	counts->totals.idle += is_idle;
	counts->totals.busy += !is_idle;
	return (add_cpu(counts, &sampler->events, tap, 1) &&
	    table_add(&counts->ends, &end, sizeof(end), 1) != TABLE_NO_ROW);
}

/* The counts as a reader of the log will find them. Row n is of event n. */
static bool
make_capture(struct capture *capture, const struct sampler *sampler)
{
	const struct events *events = &sampler->events;
	const struct taps *taps = &sampler->taps;

	for (uint32_t i = 0; i < events->count; i++) {
		struct event_key key = { .event = i,
			.recorder = RECORDER_PERF,
			.max_depth = events->depth };

		snprintf(key.name, sizeof(key.name), "%s", events->all[i].name);
		if (capture_row(capture, &key) == TABLE_NO_ROW ||
		    !event_counts_add(&capture->events[i],
			&sampler->yield.events[i]))
			return (false);
	}
	for (uint32_t i = 0; i < taps->ids.row_count; i++)
		if (taps->all[i].event != TAP_NEWS &&
		    !add_cpu(&capture->events[taps->all[i].event], events,
			&taps->all[i], 0))
			return (false);
	return (true);
}

static void
warn_of_capture(const struct sampler *sampler)
{
	struct capture capture = { .events = NULL };
	struct problems problems = { .all = NULL };

	problems.failed = !make_capture(&capture, sampler);
	problems_add_capture(&problems, &capture);
	/* The recorder knows files by path, and has no images. */
	for (size_t i = 0; i < problems.count; i++)
		problems.all[i].path = sampler->yield.worst_path;
	summary_print_problems(&problems, "",
	    sampler->recording->request->options.quiet);
	problems_release(&problems);
	capture_release(&capture);
}

static void
warn_of_losses(const struct yield *yield)
{
	if (yield->lost > 0)
		warning("the kernel dropped %" PRIu64
			" sample%s; give a higher -n, or "
			"write the log where it is taken more quickly",
		    yield->lost, plural(yield->lost));
	if (yield->throttlings > 0)
		warning("the kernel paused the sampling %" PRIu64
			" time%s; give a higher "
			"-n, or raise kernel.perf_event_max_sample_rate",
		    yield->throttlings, plural(yield->throttlings));
	if (yield->gaps > 0)
		warning(
		    "the recorder fell behind the changes of processes %" PRIu64
		    " time%s; samples from then until it caught up have no names",
		    yield->gaps, plural(yield->gaps));
}

void
yield_report(const struct sampler *sampler, double seconds)
{
	const struct yield *yield = &sampler->yield;

	if (!sampler->recording->request->options.quiet)
		note("wrote %s: %" PRIu64 " sample%s in %.2f s",
		    sampler->scribe->name, yield->samples,
		    plural(yield->samples), seconds);
	warn_of_losses(yield);
	warn_of_capture(sampler);
	if (sampler->has_read_kallsyms && sampler->kallsyms.count == 0)
		warning(
		    "kernel frames have no names, since /proc/kallsyms hides their "
		    "addresses; run 'sudo sysctl kernel.kptr_restrict=0'");
}

void
yield_release(struct yield *yield)
{
	for (size_t i = 0; i < WISHES_MAX; i++)
		event_counts_release(&yield->events[i]);
}
