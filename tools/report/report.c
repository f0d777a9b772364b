/* SPDX-License-Identifier: BSD-2-Clause */
/* Sums the profiles of a report's logs. */
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"

#include "report.h"

unsigned
report_label_mask(const struct report_options *options)
{
	bool has_base = options->pairing == PAIRING_BASE;
	unsigned mask = (options->filter.drops_idle ? BY_IDLE : 0) |
	    (has_base ? BY_BATCH : 0);

	/* Ids mean nothing across two runs. */
	for (size_t i = 0; i < options->label_count; i++)
		mask |= label_kind_mask(options->labels[i], !has_base);
	return (mask);
}

/* Unless `is_last`, only sums of like size are added, to save sorting. */
static struct pmclog_error
merge_sums(struct report_input *side, bool is_last)
{
	struct pmclog_error error = no_error();

	while (side->sum_count > 1 && !is_error(error)) {
		struct profile *top = &side->sums[side->sum_count - 1];

		if (!is_last && top[-1].stacks.count > 2 * top->stacks.count)
			break;
		error = profile_add(top - 1, top);
		profile_release(top);
		side->sum_count--;
	}
	if (is_error(error) || !is_last)
		return (error);
	return (memory_error_unless(unresolved_count(&side->unresolved,
	    side->sums)));
}

/* A resolver leads to its own profile's stacks, so a copy joins the sum. */
static struct pmclog_error
keep_for_replay(struct report *report, struct profile *profile,
    struct profile *copy)
{
	struct profile plain = *profile;
	struct pmclog_error error;

	if (!ARRAY_ADD(report->replayable, report->replayable_count, profile)) {
		profile_release(profile);
		return (memory_error());
	}
	if (!report->options->drops_lines)
		return (profile_add(copy, profile));
	error = frames_without_lines(&plain.frames, &profile->frames) ?
	    profile_add(copy, &plain) :
	    memory_error();
	frames_release(&plain.frames);
	return (error);
}

struct pmclog_error
report_add(struct report *report, struct profile *profile, size_t logs,
    bool is_base)
{
	struct report_input *side = &report->sides[is_base];
	struct profile *top = &side->sums[side->sum_count++];
	struct pmclog_error error = no_error();
	bool ok = sampled_images_add(&side->sampled, &profile->sampled) &&
	    problems_add_capture(&side->problems, &profile->capture) &&
	    capture_list_cpus(&side->cpus, &profile->capture);

	side->logs += logs;
	extent_add(&side->extent, profile->extent);
	if (profile->resolver.timeline != NULL)
		error = keep_for_replay(report, profile, top);
	else
		*top = *profile;
	if (!is_error(error))
		error = ok ? merge_sums(side, false) : memory_error();
	return (error);
}

struct pmclog_error
report_finish(struct report *report)
{
	struct profile *sum = report->sides[0].sums,
		       *base = report->sides[1].sums;
	struct pmclog_error error = merge_sums(&report->sides[0], true);

	if (!is_error(error) && report->sides[1].logs > 0 &&
	    (error = merge_sums(&report->sides[1], true)).fault ==
		PMCLOG_FAULT_NONE)
		error = profile_add(sum, base);
	if (is_error(error))
		return (error);
	profile_release(base);
	for (size_t i = 0; i < report->series_count; i++)
		memcpy(report->series[i].removed, sum->unselected.samples[i],
		    sizeof(report->series[i].removed));
	report->profile = *sum;
	*sum = (struct profile){ 0 };
	return (report_arrange(report));
}

void
report_release(struct report *report)
{
	for (size_t i = 0; i < nitems(report->sides); i++) {
		struct report_input *side = &report->sides[i];

		while (side->sum_count > 0)
			profile_release(&side->sums[--side->sum_count]);
		problems_release(&side->problems);
		table_release(&side->cpus);
		free(side->sampled.all);
		free(side->unresolved.images);
	}
	for (size_t i = 0; i < report->replayable_count; i++)
		profile_release(&report->replayable[i]);
	free(report->replayable);
	profile_release(&report->profile);
	comparison_release(&report->comparison);
	table_release(&report->tuples.keys);
}
