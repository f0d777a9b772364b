/* SPDX-License-Identifier: BSD-2-Clause */
/* Replays each log, and sorts the samples that pass the filters. */
#include "libimage/analysis/replay.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"

#include "tracks.h"

/* Enough intervals for a median. */
#define INTERVALS_MAX 1001

struct track_key {
	uint32_t run;
	int32_t pid, tid;
};

struct finder {
	struct tracks *tracks;
	const struct report *report;
	struct stack_maker maker;
	struct table keys; /* their rows number the tracks */
	const struct profile *profile;
	uint32_t *stacks; /* for each of the profile's, or NO_STACK */
};

static struct track *
track_of(struct finder *finder, struct track_key key)
{
	struct tracks *tracks = finder->tracks;
	uint32_t row = table_add(&finder->keys, &key, sizeof(key), 0);
	struct track *all;

	if (row < tracks->count)
		return (&tracks->all[row]);
	if (row == TABLE_NO_ROW ||
	    (all = array_room(tracks->all, tracks->count, sizeof(*all))) ==
		NULL)
		return (NULL);
	tracks->all = all;
	all[tracks->count] = (struct track){ .run = key.run };
	return (&all[tracks->count++]);
}

static bool
visit(void *context, const struct stack *stack,
    const struct pmclog_record *sample)
{
	struct finder *finder = context;
	const struct profile *profile = finder->profile;
	const struct labels *labels = labels_at(&profile->labels, stack->group);
	struct tracks *tracks = finder->tracks;
	struct tick tick = {
		.seconds =
		    seconds_into(pmclog_file_part(profile->resolver.options.log,
				     sample->part),
			sample->time),
		.weight = report_weight(finder->report, labels),
		.stack = finder->stacks[stack - profile->stacks.all]
	};
	struct track *track;

	/* There is room for all that were counted, so one more is a change. */
	if (tick.stack == NO_STACK ||
	    tracks->tick_count == finder->report->series->samples)
		return (true);
	if ((track = track_of(finder,
		 (struct track_key){ .run = tracks->runs + sample->part,
		     .pid = labels->pid,
		     .tid = labels->tid })) == NULL)
		return (false);
	/* A wild stamp would squeeze all other samples into a corner. */
	tick.seconds = MIN(tick.seconds, profile->extent.to);
	if (tick.seconds >= track->seconds) {
		track->seconds = tick.seconds;
		track->labels = labels;
	}
	tick.track = track - tracks->all;
	track->count++;
	tracks->ticks[tracks->tick_count++] = tick;
	return (true);
}

static struct pmclog_error
replay(struct finder *finder, const struct profile *profile)
{
	struct pmclog_error error;

	finder->profile = profile;
	finder->stacks = stacks_make(profile, &finder->report->options->filter,
	    finder->maker);
	error = finder->stacks != NULL ?
	    profile_replay(profile, visit, finder) :
	    memory_error();
	finder->tracks->runs +=
	    pmclog_file_parts(profile->resolver.options.log);
	free(finder->stacks);
	return (error);
}

static int
by_time(const void *left, const void *right)
{
	const struct tick *a = left, *b = right;

	if (a->track != b->track)
		return (COMPARE(a->track, b->track));
	if (a->seconds != b->seconds)
		return (COMPARE(a->seconds, b->seconds));
	return (a->stack != b->stack ? COMPARE(a->stack, b->stack) :
				       COMPARE(a->weight, b->weight));
}

static int
by_ids(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	if (a->run != b->run)
		return (COMPARE(a->run, b->run));
	if (a->labels->pid != b->labels->pid)
		return (COMPARE(a->labels->pid, b->labels->pid));
	return (COMPARE(a->labels->tid, b->labels->tid));
}

static void
sort(struct tracks *tracks)
{
	const struct tick *next = tracks->ticks;

	qsort(tracks->ticks, tracks->tick_count, sizeof(struct tick), by_time);
	for (size_t i = 0; i < tracks->count; next += tracks->all[i++].count)
		tracks->all[i].ticks = next;
	if (tracks->count > 0)
		qsort(tracks->all, tracks->count, sizeof(struct track), by_ids);
}

struct pmclog_error
tracks_find(struct tracks *tracks, const struct report *report,
    struct stack_maker maker, size_t *failed)
{
	struct finder finder = { .tracks = tracks,
		.report = report,
		.maker = maker };
	uint64_t samples = report->series->samples;
	struct pmclog_error error;

	*tracks = (struct tracks){ 0 };
	*failed = 0;
	if (samples > DISTINCT_MAX)
		return (too_many("samples to list one by one"));
	tracks->ticks = array_new(samples, sizeof(struct tick));
	error = memory_error_unless(tracks->ticks != NULL);
	for (size_t i = 0; !is_error(error) && i < report->replayable_count;
	     i++)
		error = replay(&finder, &report->replayable[ *failed = i]);
	table_release(&finder.keys);
	if (!is_error(error) && tracks->tick_count != samples)
		error.fault = PMCLOG_FAULT_CHANGED;
	if (!is_error(error))
		sort(tracks);
	return (error);
}

void
tracks_release(struct tracks *tracks)
{
	free(tracks->all);
	free(tracks->ticks);
}

static int
by_length(const void *left, const void *right)
{
	return (COMPARE(*(const double *)left, *(const double *)right));
}

double
tracks_interval(const struct tracks *tracks)
{
	size_t step = tracks->tick_count / INTERVALS_MAX + 1, count = 0;
	const struct tick *ticks = tracks->ticks;
	double lengths[INTERVALS_MAX];

	for (size_t i = 1; i < tracks->tick_count; i += step)
		if (ticks[i].track == ticks[i - 1].track &&
		    ticks[i].seconds > ticks[i - 1].seconds)
			lengths[count++] = ticks[i].seconds -
			    ticks[i - 1].seconds;
	qsort(lengths, count, sizeof(*lengths), by_length);
	return (count == 0 ? 0 : lengths[count / 2]);
}
