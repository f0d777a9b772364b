/* Tells the user what was recorded, and what was wrong with it. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/cli/message.h"
#include "tools/formats/advice.h"
#include "tools/formats/phrases.h"

#include "sampler.h"

static void
warn_of_chains(const struct yield *yield)
{
	struct sample_totals totals = { .busy = yield->samples - yield->idle,
		.user_stacks = yield->user_chains,
		.broken = yield->broken_chains };
	struct problem problem = { .kind = PROBLEM_BROKEN_STACKS,
		.count = totals.broken,
		.whole = totals.user_stacks,
		.path = yield->worst_path };
	struct text words = { .fd = TEXT_IN_MEMORY };

	if (!stacks_look_broken(&totals))
		return;
	describe_problem(&words, DIALECT_RAW, NULL, &problem);
	warning("%s, so build with -fno-omit-frame-pointer",
	    text_string(&words));
	free(words.bytes);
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
	warn_of_chains(yield);
	if (sampler->has_read_kallsyms && sampler->kallsyms.count == 0)
		warning(
		    "kernel frames have no names, since /proc/kallsyms hides their "
		    "addresses; run 'sudo sysctl kernel.kptr_restrict=0'");
}
