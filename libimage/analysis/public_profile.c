/* SPDX-License-Identifier: BSD-2-Clause */
/* The profile of pmcimage.h: one event's stacks, ranked and accounted for. */
#include <math.h>
#include <stdio.h>

#include "libimage/select/ranking.h"
#include "libpmclog/support/bounds.h"

#include "public_stacks.h"
#include "query.h"
#include "unresolved.h"

struct ranked_frame {
	struct score score;
	uint32_t frame;
};

struct pmcimage_profile {
	struct profile counted; /* its stacks end up with their weights */
	struct table programs;	/* the paths in its labels */
	char event[EVENT_NAME_SIZE];
	struct pmcimage_totals totals;
	struct pmcimage_labels *labels;
	struct pmcimage_stack_frame *frames;
	struct public_stack *stacks;
	struct ranked_frame *ranking;
	size_t ranked;
	struct pmcimage_unnamed *unnamed;
	size_t unnamed_count;
};

static bool
make_labels(struct pmcimage_profile *profile, uint64_t step)
{
	const struct table *table = &profile->counted.labels;

	profile->labels = array_new(table->row_count, sizeof(*profile->labels));
	for (uint32_t i = 0; profile->labels != NULL && i < table->row_count;
	     i++) {
		const struct labels *labels = labels_at(table, i);

		profile->labels[i] = (struct pmcimage_labels){
			.rate = labels->rate,
			.pid = labels->pid,
			.tid = labels->tid,
			.cpu = labels->cpu,
			.is_user = labels->is_user != 0,
			.process = labels->process,
			.thread = labels->thread,
			.jail = labels->jail,
			.program = labels->program == NO_NAME ?
			    "" :
			    strtab_text(&profile->programs, labels->program),
			.seconds = (double)step * labels->slice / 1e9
		};
	}
	return (profile->labels != NULL);
}

static struct pmclog_error
make_stacks(struct pmcimage_profile *profile)
{
	struct stacks *stacks = &profile->counted.stacks;
	struct pmcimage_totals *totals = &profile->totals;

	if ((profile->stacks = array_new(stacks->count,
		 sizeof(*profile->stacks))) == NULL)
		return (memory_error());
	for (size_t i = 0; i < stacks->count; i++) {
		struct stack *stack = &stacks->all[i];
		const struct pmcimage_labels *labels =
		    &profile->labels[stack->group];

		profile->stacks[i] = public_stack_of(stack, profile->frames,
		    labels);
		if (__builtin_mul_overflow(stack->count,
			totals->is_weighted ? labels->rate : 1,
			&stack->count) ||
		    stack->count > INT64_MAX - totals->weight)
			return (too_many_events());
		profile->stacks[i].stack.weight = stack->count;
		totals->weight += stack->count;
	}
	totals->stacks = stacks->count;
	return (no_error());
}

static int
by_rank(const void *left, const void *right)
{
	const struct ranked_frame *a = left, *b = right;
	int order = compare_scores(a->score, b->score);

	return (order != 0 ? order : COMPARE(a->frame, b->frame));
}

static bool
rank_frames(struct pmcimage_profile *profile)
{
	const struct stacks *stacks = &profile->counted.stacks;
	size_t count = profile->counted.frames.count;
	struct score *scores =
	    scores_count((struct stack_range){ .all = stacks->all,
			     .count = stacks->count },
		NULL, count);

	if (scores != NULL &&
	    (profile->ranking = array_new(count, sizeof(*profile->ranking))) !=
		NULL) {
		for (uint32_t i = 0; i < count; i++)
			if (scores[i].total > 0)
				profile->ranking[profile->ranked++] =
				    (struct ranked_frame){ .score = scores[i],
					    .frame = i };
		qsort(profile->ranking, profile->ranked,
		    sizeof(*profile->ranking), by_rank);
	}
	free(scores);
	return (profile->ranking != NULL);
}

static bool
list_unnamed(struct pmcimage_profile *profile)
{
	struct unresolved unresolved;
	bool ok = unresolved_count(&unresolved, &profile->counted) &&
	    (profile->unnamed = array_new(unresolved.image_count + 1,
		 sizeof(*profile->unnamed))) != NULL;

	for (size_t i = 0; ok && i < unresolved.image_count; i++) {
		const struct unresolved_image *entry = &unresolved.images[i];

		profile->unnamed[profile->unnamed_count++] =
		    (struct pmcimage_unnamed){ .cause = cause_in(entry->image),
			    .image = entry->image,
			    .reason = entry->image == NULL ?
				"is in no mapped file" :
				status_verdict(entry->image->status),
			    .samples = entry->leaves,
			    .callers = entry->callers };
	}
	if (ok && unresolved.empty_chains > 0)
		profile->unnamed[profile->unnamed_count++] =
		    (struct pmcimage_unnamed){
			    .cause = PMCIMAGE_CAUSE_EMPTY_CHAIN,
			    .reason = "has no address",
			    .samples = unresolved.empty_chains
		    };
	profile->totals.named = unresolved.named;
	free(unresolved.images);
	return (ok);
}

static void
count_totals(struct pmcimage_profile *profile, const struct pmclog_file *log,
    const struct pmclog_event *event)
{
	const struct profile *counted = &profile->counted;
	struct pmcimage_totals *totals = &profile->totals;

	snprintf(profile->event, sizeof(profile->event), "%s", event->name);
	totals->samples = counted->samples;
	totals->unselected = event->samples - counted->samples;
	totals->other_events = samples_of_series(log, NULL) - event->samples;
	totals->is_weighted =
	    rates_need_weights(rates_of_series(&counted->labels, 0),
		event_is_of_bytes(event));
	totals->seconds = counted->extent.ticks > 0 ? NAN :
						      counted->extent.seconds;
	totals->frames = counted->frames.count;
}

static struct pmclog_error
count_event(struct pmcimage_profile *profile, const struct query *query,
    const struct pmclog_file *log, const struct selection *selection,
    const struct pmclog_event *event)
{
	struct profile *counted = &profile->counted;
	uint32_t *series;
	struct pmclog_error error = query_count(query, log, selection, event,
	    counted, &series);

	table_swap(&profile->programs, &counted->resolver.names.programs);
	resolver_release(&counted->resolver);
	free(series);
	if (is_error(error))
		return (error);
	count_totals(profile, log, event);
	if (!make_labels(profile, query->options.step) ||
	    !list_unnamed(profile) ||
	    (profile->frames = public_frames_of(&counted->frames)) == NULL)
		return (memory_error());
	if (is_error(error = make_stacks(profile)))
		return (error);
	return (memory_error_unless(rank_frames(profile)));
}

static struct pmclog_error
build(struct pmcimage_profile *profile, const struct query *query,
    struct pmclog_file *log)
{
	struct selection selection;
	struct ranking ranking = { .count = 0 };
	struct pmclog_error error = query_select(query, log, &selection);

	profile->totals = (struct pmcimage_totals){ .event = profile->event,
		.unselected = samples_of_series(log, NULL) };
	if (!is_error(error))
		error = events_rank(&ranking, log, &selection,
		    query->options.jobs);
	if (!is_error(error) && ranking.count > 0)
		error = count_event(profile, query, log, &selection,
		    ranking.first[0]);
	selection_release(&selection);
	return (error);
}

struct pmcimage_profile *
pmcimage_profile_new(struct pmcimage_set *set, struct pmclog_file *log,
    const struct pmcimage_options *options, struct pmclog_error *out)
{
	struct pmcimage_profile *profile = calloc(1, sizeof(*profile));
	struct query query;
	struct pmclog_error error = query_init(&query, set, options);

	if (!is_error(error))
		error = profile == NULL ? memory_error() :
					  build(profile, &query, log);
	query_release(&query);
	if (!is_error(error))
		return (result_or_error(profile, error, out));
	pmcimage_profile_free(profile);
	return (result_or_error(NULL, error, out));
}

void
pmcimage_profile_free(struct pmcimage_profile *profile)
{
	if (profile == NULL)
		return;
	profile_release(&profile->counted);
	table_release(&profile->programs);
	free(profile->labels);
	free(profile->frames);
	free(profile->stacks);
	free(profile->ranking);
	free(profile->unnamed);
	free(profile);
}

const struct pmcimage_totals *
pmcimage_profile_totals(const struct pmcimage_profile *profile)
{
	return (&profile->totals);
}

const struct pmcimage_stack *
pmcimage_profile_stack(const struct pmcimage_profile *profile, size_t index)
{
	return (index < profile->totals.stacks ? &profile->stacks[index].stack :
						 NULL);
}

const struct pmcimage_stack_frame *
pmcimage_profile_frame(const struct pmcimage_profile *profile, size_t index)
{
	return (index < profile->totals.frames ? &profile->frames[index] :
						 NULL);
}

const struct pmcimage_unnamed *
pmcimage_profile_unnamed(const struct pmcimage_profile *profile, size_t index)
{
	return (index < profile->unnamed_count ? &profile->unnamed[index] :
						 NULL);
}

const struct pmcimage_stack_frame *
pmcimage_profile_top(const struct pmcimage_profile *profile, size_t rank,
    uint64_t *self, uint64_t *total)
{
	if (rank >= profile->ranked)
		return (NULL);
	if (self != NULL)
		*self = profile->ranking[rank].score.self;
	if (total != NULL)
		*total = profile->ranking[rank].score.total;
	return (&profile->frames[profile->ranking[rank].frame]);
}
