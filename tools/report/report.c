/*
 * Sums profiles. Only sums of like size are added, so that many logs do not
 * each have the whole sorted anew.
 */
#include "libpmclog/support/array.h"

#include "libpmclog/support/bounds.h"
#include "report.h"

unsigned
shape_facets(const struct shape *shape, enum pairing pairing)
{
	unsigned facets = shape->sieve.drops_idle ? FACET_IDLE : 0;

	if (pairing == PAIRING_BASE)
		facets |= FACET_BATCH;
	for (size_t i = 0; i < shape->label_count; i++)
		facets |= label_facets(shape->labels[i],
		    pairing != PAIRING_BASE);
	return (facets);
}

static struct pmclog_error
settle(struct side *side, bool wholly)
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
keep_trail(struct study *study, struct profile *profile, struct profile *copy)
{
	if (ARRAY_ADD(study->trails, study->trail_count, profile))
		return (profile_add(copy, profile));
	profile_release(profile);
	return (memory_error_unless(false));
}

struct pmclog_error
study_add(struct study *study, struct profile *profile, size_t logs,
    bool is_base)
{
	struct side *side = &study->sides[is_base];
	struct profile *top = &side->pile[side->height++];
	struct pmclog_error error = { .fault = PMCLOG_FAULT_NONE };
	bool ok = review_add(&side->review, &profile->review) &&
	    problems_add_capture(&side->problems, &profile->capture) &&
	    capture_list_cpus(&side->cpus, &profile->capture);

	side->logs += logs;
	extent_add(&side->extent, profile->extent);
	if (profile->trail.log != NULL)
		error = keep_trail(study, profile, top);
	else
		*top = *profile;
	if (error.fault == PMCLOG_FAULT_NONE)
		error = ok ? settle(side, false) : memory_error_unless(false);
	return (error);
}

static struct pmclog_error
sum_up(struct side *side)
{
	struct pmclog_error error = settle(side, true);

	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	return (memory_error_unless(account_for(&side->account, side->pile)));
}

static void
take_sum(struct study *study, struct profile *sum)
{
	for (size_t i = 0; i < study->series_count; i++)
		memcpy(study->series[i].removed, sum->unselected.samples[i],
		    sizeof(study->series[i].removed));
	study->frames = sum->frames;
	study->stacks = sum->stacks;
	study->origins = sum->groups;
	sum->frames = (struct frames){ 0 };
	sum->stacks = (struct stacks){ 0 };
	sum->groups = (struct table){ 0 };
}

struct pmclog_error
study_finish(struct study *study, const struct shape *shape)
{
	struct side *sides = study->sides;
	struct pmclog_error error = sum_up(&sides[0]);

	study->shape = shape;
	if (error.fault == PMCLOG_FAULT_NONE && sides[1].logs > 0 &&
	    (error = sum_up(&sides[1])).fault == PMCLOG_FAULT_NONE)
		error = profile_add(sides[0].pile, sides[1].pile);
	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	profile_release(sides[1].pile);
	take_sum(study, sides[0].pile);
	return (study_arrange(study));
}

void
study_release(struct study *study)
{
	for (size_t i = 0; i < COUNT_OF(study->sides); i++) {
		struct side *side = &study->sides[i];

		while (side->height > 0)
			profile_release(&side->pile[--side->height]);
		problems_release(&side->problems);
		table_release(&side->cpus);
		free(side->review.all);
		free(side->account.losses);
	}
	for (size_t i = 0; i < study->trail_count; i++)
		profile_release(&study->trails[i]);
	free(study->trails);
	frames_release(&study->frames);
	stacks_release(&study->stacks);
	table_release(&study->origins);
	comparison_release(&study->comparison);
}
