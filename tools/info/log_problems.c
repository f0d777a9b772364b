/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the problems that only the statistics of a whole log show. */
#include <stdio.h>

#include "log_stats.h"

/* `problem` is of the event's part, with the part's samples as its whole. */
static bool
find_in_counters(struct problems *problems, struct problem problem,
    const struct log_stats *stats, const struct stat_row *of_event)
{
	const struct pmclog_event *event = pmclog_file_event(stats->log,
	    of_event->number);
	struct stat_rows counters = log_stats_find(stats, of_event->part,
	    of_event->number, TOPIC_COUNTER);
	bool ok = true, samples = false, lacks_callers = false;

	for (size_t i = 0; i < counters.count; i++) {
		if (counters.all[i].number == PMCLOG_MODE_SYSTEM_SAMPLING ||
		    counters.all[i].number == PMCLOG_MODE_PROCESS_SAMPLING) {
			samples = true;
			lacks_callers |= counters.all[i].value == 0;
		}
	}
	snprintf(problem.event, sizeof(problem.event), "%s", event->name);
	problem.event_index = of_event->number;
	ok &= problems_add_if(problems,
	    samples && of_event->samples == 0 && problem.whole > 0 &&
		!event_may_be_empty(event),
	    PROBLEM_SILENT_EVENT, problem);
	ok &= problems_add_if(problems, lacks_callers && of_event->samples > 0,
	    PROBLEM_NO_CALLERS, problem);
	ok &= problems_add_if(problems, !event->named, PROBLEM_UNNAMED_EVENT,
	    problem);
	return (ok);
}

static bool
find_in_part(struct problems *problems, const struct log_stats *stats,
    uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(stats->log, index);
	struct stat_rows events = log_stats_find(stats, index, ALL_EVENTS,
	    TOPIC_EVENT);
	struct problem problem = { .recorder = recorder_of(stats->log, part),
		.part = index,
		.whole = stat_rows_samples(events) };
	bool ok = true;

	ok &= problems_add_if(problems, problem.whole == 0, PROBLEM_NO_SAMPLES,
	    problem);
	for (size_t i = 0; i < events.count; i++)
		ok &= find_in_counters(problems, problem, stats,
		    &events.all[i]);
	for (size_t i = 0; i < PART_PROBLEM_KINDS; i++) {
		problem.kind = part_problem_kinds[i];
		if (part_has_problem(part, stats->ends[index].wild, &problem))
			ok &= problems_add_if(problems, true, problem.kind,
			    problem);
	}
	return (ok);
}

bool
log_stats_find_problems(struct log_stats *stats)
{
	bool ok = problems_find(&stats->problems, &stats->profile.capture);

	for (uint32_t i = 0; ok && i < pmclog_file_parts(stats->log); i++)
		ok = find_in_part(&stats->problems, stats, i);
	problems_sort(&stats->problems);
	return (ok);
}

struct problems
problems_in_part(const struct log_stats *stats, uint32_t part)
{
	const struct problems *problems = &stats->problems;
	size_t first, end;

	if (problems->count == 0)
		return (*problems);
	BISECT(first, 0, problems->count, problems->all[first].part < part);
	BISECT(end, first, problems->count, problems->all[end].part == part);
	return ((struct problems){ .all = problems->all + first,
	    .count = end - first });
}
