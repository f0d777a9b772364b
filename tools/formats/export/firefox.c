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
put_remarks(struct text *out, const struct study *study)
{
	text_puts(out, "[{\"label\":\"Samples\",\"entries\":[");
	for (size_t i = 0; i < caption_lines(study); i++) {
		text_printf(out,
		    "%s{\"label\":\"%s\",\"format\":\"string\",\"value\":\"",
		    i == 0 ? "" : ",", i == 0 ? "Counted" : "Filters");
		caption_put_line(out, DIALECT_JSON, study, i);
		text_puts(out, "\"}");
	}
	for (size_t i = 0; i < caption_warnings(study); i++) {
		text_puts(out,
		    ",{\"label\":\"Capture\",\"format\":\"string\",\"value\":\"");
		caption_put_warning(out, DIALECT_JSON, study, i);
		text_puts(out, "\"}");
	}
	if (study->sides->extent.ticks > 0)
		text_puts(out,
		    ",{\"label\":\"Time\",\"format\":\"string\",\"value\":"
		    "\"with no clock rate, a tick is shown as a nanosecond\"}");
	text_puts(out, "]}]");
}

/* The viewer counts from the start of a log, which the first sample follows. */
static void
put_meta(struct text *out, const struct study *study,
    const struct tracks *tracks, const char *title)
{
	const struct pmclog_part *part =
	    pmclog_file_part(study->trails->trail.log, 0);
	double interval = tracks_interval(tracks);

	text_printf(out,
	    "\"meta\":{\"preprocessedProfileVersion\":%d,\"version\":%d,"
	    "\"interval\":%.9g,\"startTime\":%.3f,\"processType\":0,\"stackwalk\":1,"
	    "\"symbolicated\":true,\"symbolicationNotSupported\":true,"
	    "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,"
	    "\"markerSchema\":[],\"importedFrom\":\"pmcgraph " PMCKIT_VERSION
	    "\",\"product\":",
	    PROCESSED_VERSION, GECKO_VERSION,
	    1000 * (interval > 0 ? interval : USUAL_INTERVAL),
	    study->sides->extent.start > 0 ?
		1000 * (double)part->sec + part->nsec / 1e6 :
		0);
	text_quote(out, title);
	text_puts(out, ",\"categories\":");
	firefox_put_categories(out);
	text_puts(out, ",\"extra\":");
	put_remarks(out, study);
	text_puts(out, "}");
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
put_column(struct text *out, const struct track *track, enum column column)
{
	for (size_t i = 0; i < track->count; i++) {
		const struct tick *tick = &track->ticks[i];
		char *at = text_reserve(out, 1 + 2 * DIGITS_MAX);

		if (at == NULL)
			return;
		*at++ = i == 0 ? '[' : ',';
		text_extend(out,
		    column == COLUMN_TIME ?
			put_milliseconds(at, tick->seconds) :
			put_unsigned(at,
			    column == COLUMN_STACK ? tick->stack :
						     tick->weight));
	}
	text_puts(out, "]");
}

static void
put_samples(struct text *out, const struct track *track,
    const struct series *series)
{
	text_printf(out,
	    "\"samples\":{\"length\":%zu,\"weightType\":\"%s\",\"weight\":",
	    track->count, series_counts_bytes(series) ? "bytes" : "samples");
	if (series->is_weighted)
		put_column(out, track, COLUMN_WEIGHT);
	else
		text_puts(out, "null");
	text_puts(out, ",\"stack\":");
	put_column(out, track, COLUMN_STACK);
	text_puts(out, ",\"time\":");
	put_column(out, track, COLUMN_TIME);
	text_puts(out, "}");
}

/* Both must be unique in the profile, so a repeat gets a suffix. */
static void
put_ids(struct text *out, const struct track *track, struct table *tids)
{
	const struct origin *origin = track->origin;
	int32_t tid = origin->tid != 0 ? origin->tid : origin->pid;
	uint32_t row = table_add(tids, &tid, sizeof(tid), 1);

	text_printf(out, "\"pid\":\"%" PRId32, origin->pid);
	if (track->run > 0)
		text_printf(out, ".%" PRIu32, track->run);
	if (row == TABLE_NO_ROW)
		text_fail(out, ENOMEM);
	else if (tids->rows[row].count == 1)
		text_printf(out, "\",\"tid\":%" PRId32, tid);
	else
		text_printf(out, "\",\"tid\":\"%" PRId32 ".%" PRIu64 "\"", tid,
		    tids->rows[row].count - 1);
}

/* The thread with the lowest id stands for its process. */
static void
put_thread(struct text *out, const struct tracks *tracks,
    const struct track *track)
{
	const struct origin *origin = track->origin;
	const char *process = origin->process[0] != '\0' ? origin->process :
							   "[unnamed]";
	bool is_first = track == tracks->all || track[-1].run != track->run ||
	    track[-1].origin->pid != origin->pid;

	text_puts(out, "\"name\":");
	text_quote(out, origin->thread[0] != '\0' ? origin->thread : process);
	text_puts(out, ",\"processName\":");
	text_quote(out, process);
	text_printf(out,
	    ",\"isMainThread\":%s,\"processType\":\"default\",\"processStartupTime\":0,"
	    "\"processShutdownTime\":null,\"registerTime\":0,\"unregisterTime\":null,"
	    "\"pausedRanges\":[],\"markers\":{\"length\":0,\"data\":[],\"name\":[],"
	    "\"startTime\":[],\"endTime\":[],\"phase\":[],\"category\":[]},",
	    is_first ? "true" : "false");
}

static void
put_threads(struct text *out, const struct tracks *tracks,
    const struct series *series)
{
	struct table tids = { 0 };

	text_puts(out, "\"threads\":[");
	for (size_t i = 0; i < tracks->count; i++) {
		text_puts(out, i == 0 ? "{" : ",\n{");
		put_thread(out, tracks, &tracks->all[i]);
		put_ids(out, &tracks->all[i], &tids);
		text_puts(out, ",");
		put_samples(out, &tracks->all[i], series);
		text_puts(out, "}");
	}
	text_puts(out, "]");
	table_release(&tids);
}

void
firefox_show(struct text *out, const struct study *study,
    const struct view *view)
{
	struct trouble *trouble = view->trouble;
	struct firefox_data data = { 0 };
	struct tracks tracks;

	trouble->error = tracks_find(&tracks, study,
	    (struct stack_maker){ .extend = firefox_extend_stack,
		.context = &data },
	    &trouble->log);
	if (trouble->error.fault == PMCLOG_FAULT_NONE) {
		text_puts(out, "{");
		put_meta(out, study, &tracks, view->title);
		text_puts(out, ",\n");
		firefox_put_data(out, &data);
		text_puts(out, ",\n");
		put_threads(out, &tracks, study->series);
		text_puts(out, "}\n");
	} else {
		trouble->kind = TROUBLE_LOG;
	}
	tracks_release(&tracks);
	firefox_data_release(&data);
}
