/* A profile for pprof: samples, and where the rates are known, events too. */
#include <errno.h>
#include <stdlib.h>

#include "tools/report/scores.h"

#include "pprofdata.h"
#include "tools/formats/caption.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"

enum type_field {
	TYPE_NAME = 1,
	TYPE_UNIT
};

enum sample_field {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};

enum label_field {
	LABEL_KEY = 1,
	LABEL_STRING,
	LABEL_NUMBER,
	LABEL_UNIT
};

static void
put_type(struct pprof *pprof, unsigned field, uint32_t name, const char *unit)
{
	proto_number(&pprof->message, TYPE_NAME, name);
	proto_number(&pprof->message, TYPE_UNIT, pprof_string(pprof, unit));
	proto_nest(pprof->out, field, &pprof->message);
}

/* Of the text so far, which it empties. */
static uint32_t
string_of(struct pprof *pprof, struct outbuf *words)
{
	uint32_t string = pprof_string(pprof, outbuf_string(words));

	outbuf_fail(pprof->out, words->error);
	words->size = 0;
	return (string);
}

/* The greatest, as pprof has it when it merges. */
static uint64_t
period_of(const struct report *report)
{
	uint64_t period = 0;

	for (uint32_t i = 0; i < report->profile.labels.row_count; i++)
		if (report->profile.labels.rows[i].count > 0 &&
		    labels_at(&report->profile.labels, i)->rate > period)
			period = labels_at(&report->profile.labels, i)->rate;
	return (period);
}

static uint64_t
nanoseconds(double seconds)
{
	return (seconds < 9e9 ? (uint64_t)(seconds * 1e9 + 0.5) : 0);
}

static void
put_header(struct pprof *pprof, const struct report *report, bool has_events)
{
	uint32_t samples = pprof_string(pprof, "samples"), events;
	struct outbuf *out = pprof->out, *words = &pprof->part;
	const char *unit = report->series->is_of_bytes ? "bytes" : "count";

	describe_identifier(words, report->series->event);
	events = string_of(pprof, words);
	put_type(pprof, PROFILE_SAMPLE_TYPE, samples, "count");
	if (has_events)
		put_type(pprof, PROFILE_SAMPLE_TYPE, events, unit);
	proto_number(out, PROFILE_DEFAULT_TYPE,
	    report->series->is_weighted ? events : samples);
	put_type(pprof, PROFILE_PERIOD_TYPE, events, unit);
	proto_number(out, PROFILE_PERIOD, has_events ? period_of(report) : 0);
	proto_number(out, PROFILE_TIME,
	    nanoseconds(report->sides->extent.start));
	proto_number(out, PROFILE_DURATION,
	    nanoseconds(report->sides->extent.seconds));
	for (size_t i = 0; i < caption_lines(report); i++) {
		caption_put_line(words, DIALECT_RAW, report, i);
		proto_number(out, PROFILE_COMMENT, string_of(pprof, words));
	}
	for (size_t i = 0; i < caption_warnings(report); i++) {
		caption_put_warning(words, DIALECT_RAW, report, i);
		proto_number(out, PROFILE_COMMENT, string_of(pprof, words));
	}
}

/* A number of 0 is kept only if it has a unit. */
static void
put_label(struct pprof *pprof, const char *key, const char *string,
    int64_t number)
{
	if (string != NULL && string[0] == '\0')
		return;
	proto_number(&pprof->part, LABEL_KEY, pprof_string(pprof, key));
	if (string != NULL) {
		proto_number(&pprof->part, LABEL_STRING,
		    pprof_string(pprof, string));
	} else {
		proto_number(&pprof->part, LABEL_NUMBER, number);
		proto_number(&pprof->part, LABEL_UNIT,
		    pprof_string(pprof, key));
	}
	proto_nest(&pprof->message, SAMPLE_LABEL, &pprof->part);
}

static void
put_labels(struct pprof *pprof, const struct labels *labels,
    unsigned label_mask)
{
	put_label(pprof, "process", labels->process, 0);
	put_label(pprof, "thread", labels->thread, 0);
	put_label(pprof, "jail", labels->jail, 0);
	if (label_mask & BY_PID)
		put_label(pprof, "pid", NULL, labels->pid);
	if (labels->tid != 0)
		put_label(pprof, "tid", NULL, labels->tid);
	if (label_mask & BY_CPU)
		put_label(pprof, "cpu", NULL, labels->cpu);
}

static void
put_locations(struct pprof *pprof, const struct stack *stack)
{
	const struct frame *all = pprof->frames->all;

	for (uint32_t end = stack->depth, first; end > 0; end = first) {
		for (first = end - 1; first > 0 &&
		     frame_continues(&all[stack->frames[first - 1]],
			 &all[stack->frames[first]]);
		     first--)
			;
		proto_varint(&pprof->part,
		    pprof_location(pprof, stack->frames + first, end - first));
	}
	proto_nest(&pprof->message, SAMPLE_LOCATIONS, &pprof->part);
}

/* Whether every rate is known, and the events add up to what pprof can hold. */
static bool
can_count_events(const struct report *report)
{
	return (!report->series->lacks_rate &&
	    (report->series->is_weighted || report->series->samples == 0 ||
		period_of(report) <= INT64_MAX / report->series->samples));
}

/*
 * pprof takes the first mapping for the program, so it is the hottest leaf's.
 */
static void
map_first(struct pprof *pprof, const struct report *report)
{
	const struct stack *stacks = report->profile.stacks.all;
	struct score *scores =
	    scores_count((struct stack_range){ .all = stacks,
			     .count = report->profile.stacks.count },
		NULL, report->profile.frames.count);
	size_t best = stack_leaf(stacks);

	if (scores == NULL) {
		outbuf_fail(pprof->out, ENOMEM);
		return;
	}
	for (size_t i = 0; i < report->profile.frames.count; i++)
		if (report->profile.frames.all[i].image != NULL &&
		    scores[i].self > scores[best].self)
			best = i;
	pprof_mapping(pprof, &report->profile.frames.all[best]);
	free(scores);
}

void
pprof_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	bool has_events = can_count_events(report);
	struct pprof pprof;

	pprof_start(&pprof, out, &report->profile.frames);
	put_header(&pprof, report, has_events);
	if (report->profile.stacks.count > 0)
		map_first(&pprof, report);
	for (size_t i = 0; i < report->profile.stacks.count && out->error == 0;
	     i++) {
		const struct stack *stack = &report->profile.stacks.all[i];
		const struct labels *labels = labels_at(&report->profile.labels,
		    stack->group);

		put_locations(&pprof, stack);
		proto_varint(&pprof.part, stack->count);
		if (has_events)
			proto_varint(&pprof.part, stack->count * labels->rate);
		proto_nest(&pprof.message, SAMPLE_VALUES, &pprof.part);
		put_labels(&pprof, labels, view->label_mask);
		proto_nest(out, PROFILE_SAMPLE, &pprof.message);
	}
	pprof_finish(&pprof);
}
