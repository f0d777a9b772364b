/*
 * The Firefox Profiler's "processed" format. Later viewers upgrade an older
 * version by themselves, so this one need not follow them.
 */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tools/report/tracks.h"

#include "firefoxdata.h"
#include "tools/formats/caption.h"
#include "tools/formats/digits.h"
#include "tools/formats/formats.h"

#define PROCESSED_VERSION 70
#define GECKO_VERSION 36

/* In seconds, where no thread has two samples. */
#define USUAL_INTERVAL 0.001

enum column {
	COLUMN_STACK,
	COLUMN_TIME,
	COLUMN_WEIGHT
};

static void
put_remarks(struct outbuf *out, const struct report *report)
{
	outbuf_puts(out, "[{\"label\":\"Samples\",\"entries\":[");
	for (size_t i = 0; i < caption_lines(report); i++) {
		outbuf_printf(out,
		    "%s{\"label\":\"%s\",\"format\":\"string\",\"value\":\"",
		    i == 0 ? "" : ",", i == 0 ? "Counted" : "Filters");
		caption_put_line(out, DIALECT_JSON, report, i);
		outbuf_puts(out, "\"}");
	}
	for (size_t i = 0; i < caption_warnings(report); i++) {
		outbuf_puts(out,
		    ",{\"label\":\"Capture\",\"format\":\"string\",\"value\":\"");
		caption_put_warning(out, DIALECT_JSON, report, i);
		outbuf_puts(out, "\"}");
	}
	if (report->sides->extent.ticks > 0)
		outbuf_puts(out,
		    ",{\"label\":\"Time\",\"format\":\"string\",\"value\":"
		    "\"with no clock rate, a tick is shown as a nanosecond\"}");
	outbuf_puts(out, "]}]");
}

/* The viewer counts from the start of a log, which the first sample follows. */
static void
put_meta(struct outbuf *out, const struct report *report,
    const struct tracks *tracks, const char *title)
{
	const struct pmclog_part *part =
	    pmclog_file_part(report->replayable->resolver.options.log, 0);
	double interval = tracks_interval(tracks);

	outbuf_printf(out,
	    "\"meta\":{\"preprocessedProfileVersion\":%d,\"version\":%d,"
	    "\"interval\":%.9g,\"startTime\":%.3f,\"processType\":0,\"stackwalk\":1,"
	    "\"symbolicated\":true,\"symbolicationNotSupported\":true,"
	    "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,"
	    "\"markerSchema\":[],\"importedFrom\":\"pmcgraph " PMCKIT_VERSION
	    "\",\"product\":",
	    PROCESSED_VERSION, GECKO_VERSION,
	    1000 * (interval > 0 ? interval : USUAL_INTERVAL),
	    report->sides->extent.start > 0 ?
		1000 * (double)part->sec + part->nsec / 1e6 :
		0);
	outbuf_quote(out, title);
	outbuf_puts(out, ",\"categories\":");
	firefox_put_categories(out);
	outbuf_puts(out, ",\"extra\":");
	put_remarks(out, report);
	outbuf_puts(out, "}");
}

/* To the nanosecond. */
static char *
put_milliseconds(char *at, double seconds)
{
	uint64_t nanoseconds = (uint64_t)(fmin(seconds, 1e9) * 1e9 + 0.5);
	char *point = put_unsigned(at, nanoseconds / 1000000);

	if (nanoseconds % 1000000 == 0)
		return (point);
	at = put_unsigned(point, 1000000 + nanoseconds % 1000000);
	*point = '.';
	return (at);
}

static void
put_column(struct outbuf *out, const struct track *track, enum column column)
{
	for (size_t i = 0; i < track->count; i++) {
		const struct tick *tick = &track->ticks[i];
		char *at = outbuf_reserve(out, 1 + 2 * DIGITS_MAX);

		if (at == NULL)
			return;
		*at++ = i == 0 ? '[' : ',';
		outbuf_extend(out,
		    column == COLUMN_TIME ?
			put_milliseconds(at, tick->seconds) :
			put_unsigned(at,
			    column == COLUMN_STACK ? tick->stack :
						     tick->weight));
	}
	outbuf_puts(out, "]");
}

static void
put_samples(struct outbuf *out, const struct track *track,
    const struct series *series)
{
	outbuf_printf(out,
	    "\"samples\":{\"length\":%zu,\"weightType\":\"%s\",\"weight\":",
	    track->count, series_counts_bytes(series) ? "bytes" : "samples");
	if (series->is_weighted)
		put_column(out, track, COLUMN_WEIGHT);
	else
		outbuf_puts(out, "null");
	outbuf_puts(out, ",\"stack\":");
	put_column(out, track, COLUMN_STACK);
	outbuf_puts(out, ",\"time\":");
	put_column(out, track, COLUMN_TIME);
	outbuf_puts(out, "}");
}

/* Both must be unique in the profile, so a repeat gets a suffix. */
static void
put_ids(struct outbuf *out, const struct track *track, struct table *tids)
{
	const struct labels *labels = track->labels;
	int32_t tid = labels->tid != 0 ? labels->tid : labels->pid;
	uint32_t row = table_add(tids, &tid, sizeof(tid), 1);

	outbuf_printf(out, "\"pid\":\"%" PRId32, labels->pid);
	if (track->run > 0)
		outbuf_printf(out, ".%" PRIu32, track->run);
	if (row == TABLE_NO_ROW)
		outbuf_fail(out, ENOMEM);
	else if (tids->rows[row].count == 1)
		outbuf_printf(out, "\",\"tid\":%" PRId32, tid);
	else
		outbuf_printf(out, "\",\"tid\":\"%" PRId32 ".%" PRIu64 "\"",
		    tid, tids->rows[row].count - 1);
}

/* The thread with the lowest id stands for its process. */
static void
put_thread(struct outbuf *out, const struct tracks *tracks,
    const struct track *track)
{
	const struct labels *labels = track->labels;
	const char *process = labels->process[0] != '\0' ? labels->process :
							   "[unnamed]";
	bool is_first = track == tracks->all || track[-1].run != track->run ||
	    track[-1].labels->pid != labels->pid;

	outbuf_puts(out, "\"name\":");
	outbuf_quote(out, labels->thread[0] != '\0' ? labels->thread : process);
	outbuf_puts(out, ",\"processName\":");
	outbuf_quote(out, process);
	outbuf_printf(out,
	    ",\"isMainThread\":%s,\"processType\":\"default\",\"processStartupTime\":0,"
	    "\"processShutdownTime\":null,\"registerTime\":0,\"unregisterTime\":null,"
	    "\"pausedRanges\":[],\"markers\":{\"length\":0,\"data\":[],\"name\":[],"
	    "\"startTime\":[],\"endTime\":[],\"phase\":[],\"category\":[]},",
	    is_first ? "true" : "false");
}

static void
put_threads(struct outbuf *out, const struct tracks *tracks,
    const struct series *series)
{
	struct table tids = { 0 };

	outbuf_puts(out, "\"threads\":[");
	for (size_t i = 0; i < tracks->count; i++) {
		outbuf_puts(out, i == 0 ? "{" : ",\n{");
		put_thread(out, tracks, &tracks->all[i]);
		put_ids(out, &tracks->all[i], &tids);
		outbuf_puts(out, ",");
		put_samples(out, &tracks->all[i], series);
		outbuf_puts(out, "}");
	}
	outbuf_puts(out, "]");
	table_release(&tids);
}

void
firefox_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct format_failure *failure = view->failure;
	struct firefox_data data = { 0 };
	struct tracks tracks;

	failure->error = tracks_find(&tracks, report,
	    (struct stack_maker){ .extend = firefox_extend_stack,
		.context = &data },
	    &failure->log);
	if (failure->error.fault == PMCLOG_FAULT_NONE) {
		outbuf_puts(out, "{");
		put_meta(out, report, &tracks, view->title);
		outbuf_puts(out, ",\n");
		firefox_put_data(out, &data);
		outbuf_puts(out, ",\n");
		put_threads(out, &tracks, report->series);
		outbuf_puts(out, "}\n");
	} else {
		failure->kind = FAILURE_LOG;
	}
	tracks_release(&tracks);
	firefox_data_release(&data);
}
