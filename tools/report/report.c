/*
 * Sums profiles. Only sums of like size are added, so that many logs do not
 * each have the whole sorted anew.
 */
#include "libpmclog/support/array.h"

#include "libpmclog/support/bounds.h"
#include "report.h"

unsigned
report_label_mask(const struct report_options *shape, enum pairing pairing)
{
	unsigned label_mask = shape->filter.drops_idle ? BY_IDLE : 0;

	if (pairing == PAIRING_BASE)
		label_mask |= BY_BATCH;
	for (size_t i = 0; i < shape->label_count; i++)
		label_mask |= label_kind_mask(shape->labels[i],
		    pairing != PAIRING_BASE);
	return (label_mask);
}

static struct pmclog_error
settle(struct report_input *side, bool wholly)
{
	struct pmclog_error error = { .fault = PMCLOG_FAULT_NONE };

	while (side->height > 1 && error.fault == PMCLOG_FAULT_NONE) {
		struct profile *top = &side->pile[side->height - 1];

		if (!wholly && top[-1].stacks.count > 2 * top->stacks.count)
			break;
		error = profile_add(top - 1, top);
		profile_release(top);
		side->height--;
	}
	return (error);
}

/* A trail leads to its own profile's stacks, so a copy joins the sum. */
static struct pmclog_error
keep_for_replay(struct report *report, struct profile *profile,
    struct profile *copy)
{
	if (ARRAY_ADD(report->replayable, report->replayable_count, profile))
		return (profile_add(copy, profile));
	profile_release(profile);
	return (memory_error_unless(false));
}

struct pmclog_error
report_add(struct report *report, struct profile *profile, size_t logs,
    bool is_base)
{
	struct report_input *side = &report->sides[is_base];
	struct profile *top = &side->pile[side->height++];
	struct pmclog_error error = { .fault = PMCLOG_FAULT_NONE };
	bool ok = sampled_images_add(&side->sampled, &profile->sampled) &&
	    problems_add_capture(&side->problems, &profile->capture) &&
	    capture_list_cpus(&side->cpus, &profile->capture);

	side->logs += logs;
	extent_add(&side->extent, profile->extent);
	if (profile->resolver.log != NULL)
		error = keep_for_replay(report, profile, top);
	else
		*top = *profile;
	if (error.fault == PMCLOG_FAULT_NONE)
		error = ok ? settle(side, false) : memory_error_unless(false);
	return (error);
}

static struct pmclog_error
sum_up(struct report_input *side)
{
	struct pmclog_error error = settle(side, true);

	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	return (memory_error_unless(unresolved_count(&side->unresolved,
	    side->pile)));
}

static void
take_sum(struct report *report, struct profile *sum)
{
	for (size_t i = 0; i < report->series_count; i++)
		memcpy(report->series[i].removed, sum->unselected.samples[i],
		    sizeof(report->series[i].removed));
	report->frames = sum->frames;
	report->stacks = sum->stacks;
	report->origins = sum->groups;
	sum->frames = (struct frames){ 0 };
	sum->stacks = (struct stacks){ 0 };
	sum->groups = (struct table){ 0 };
}

struct pmclog_error
report_finish(struct report *report, const struct report_options *shape)
{
	struct report_input *sides = report->sides;
	struct pmclog_error error = sum_up(&sides[0]);

	report->shape = shape;
	if (error.fault == PMCLOG_FAULT_NONE && sides[1].logs > 0 &&
	    (error = sum_up(&sides[1])).fault == PMCLOG_FAULT_NONE)
		error = profile_add(sides[0].pile, sides[1].pile);
	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	profile_release(sides[1].pile);
	take_sum(report, sides[0].pile);
	return (report_arrange(report));
}

void
report_release(struct report *report)
{
	for (size_t i = 0; i < nitems(report->sides); i++) {
		struct report_input *side = &report->sides[i];

		while (side->height > 0)
			profile_release(&side->pile[--side->height]);
		problems_release(&side->problems);
		table_release(&side->cpus);
		free(side->sampled.all);
		free(side->unresolved.losses);
	}
	for (size_t i = 0; i < report->replayable_count; i++)
		profile_release(&report->replayable[i]);
	free(report->replayable);
	frames_release(&report->frames);
	stacks_release(&report->stacks);
	table_release(&report->origins);
	comparison_release(&report->comparison);
}
