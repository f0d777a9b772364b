/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts the totals and the flaws of a recording into words. */
#include <inttypes.h>
#include <string.h>

#include "compat/clock.h"
#include "tools/cli/message.h"
#include "tools/formats/phrases.h"

#include "blocks.h"

const char *
heap_stats_failure(int error)
{
	switch (error) {
	case EBUSY:
		return ("another recorder is attached to it");
	case EPROTO:
		return ("its " PROBE_FILE " is from a different version");
	case EFBIG:
		return ("its file size limit is below 17 MB");
	case EAGAIN:
	case ETOOMANYREFS:
		return ("the recorder fell behind");
	default:
		return (strerror(error));
	}
}

static void
warn_of_losses(const struct heap_stats *stats)
{
	if (stats->dropped > 0)
		warning("the probe dropped %" PRIu64
			" sample%s; use a higher -n, or "
			"write the log to a faster disk or pipe",
		    stats->dropped, plural(stats->dropped));
	if (stats->unwatched > 0)
		warning(
		    "too many blocks were allocated at once, so live-bytes and "
		    "peak-bytes may be missing %" PRIu64
		    " sample%s; use a higher -n",
		    stats->unwatched, plural(stats->unwatched));
	if (stats->failed > 0)
		warning("at least %" PRIu64 " process%s not recorded; the last "
			"failure: %s",
		    stats->failed, stats->failed == 1 ? " was" : "es were",
		    heap_stats_failure(stats->failure));
	if (stats->corrupt > 0)
		warning("a program overwrote the probe's memory, so its later "
			"samples are lost");
}

static void
warn_of_reach(const struct heap_stats *stats, const char *command)
{
	if (stats->admitted + stats->failed == 0)
		warning(
		    "%s did not load the probe; a static or set-user-ID program cannot be recorded",
		    command);
	if (stats->flaws & PROBE_OWN_ALLOCATOR)
		warning(
		    "a program defines its own malloc, and only the calls from "
		    "its libraries were recorded; memory that the program "
		    "itself freed may show as live");
	if (stats->flaws & PROBE_UNPATCHED)
		warning(
		    "the probe could not redirect the calls of every library, so some allocations and "
		    "frees were not seen; see CAVEATS in pmclog-record(1)");
}

void
heap_stats_report(const struct heap_stats *stats,
    const struct recording *recording, uint32_t rate)
{
	uint64_t all = stats->samples[HEAP_ALLOCATED] +
	    stats->samples[HEAP_LIVE] + stats->samples[HEAP_PEAK];

	if (!recording->request->options.quiet)
		note("wrote %s: %" PRIu64
		     " sample%s in %.2f s, for about %s allocated, %s at the "
		     "%s and %s still live",
		    recording->writer.name, all, plural(all),
		    host_seconds() - (double)stats->start / 1e9,
		    size_in_words((double)stats->samples[HEAP_ALLOCATED] * rate)
			.text,
		    size_in_words((double)stats->highest_peak * rate).text,
		    stats->admitted > 1 ? "highest peak of a process" : "peak",
		    size_in_words((double)stats->samples[HEAP_LIVE] * rate)
			.text);
	warn_of_losses(stats);
	warn_of_reach(stats, recording->child.name);
}
