/* Draws conclusions from a survey's facts. pmclog-info(1) states the rules. */
#include "compat/array.h"

#include "problems.h"

#define DEFAULT_DEPTH 128
#define LEAST_DEPTH 8 /* that was ever the kernel's default */

/* A program starts its threads from fewer places than this. */
#define ROOTS_MANY 4

static void
add(struct problems *problems, struct problem problem)
{
	problems->failed |= !ARRAY_ADD(problems->all, problems->count,
	    &problem);
}

/* Adds the place where chains end to a set, or asks whether it is there. */
static uint32_t
row_of_ending(struct table *roots, const struct fact *ending, bool adds)
{
	uint64_t key[] = { ending->value, (uintptr_t)ending->image };

	return (adds ? table_add(roots, key, sizeof(key), 0) :
		       table_find(roots, key, sizeof(key)));
}

static bool
is_power_of_two(uint32_t number)
{
	return ((number & (number - 1)) == 0);
}

/* hwpmc gives a chain with user frames one address less than its limit. */
static uint32_t
limit_met_by(const struct fact *ending, uint32_t logged_limit)
{
	uint32_t depth = ending->number / 2;
	bool has_user_frames = ending->number % 2 != 0;

	return (depth +
	    (has_user_frames && logged_limit == 0 && !is_power_of_two(depth)));
}

/*
 * hwpmc's limit is not logged. If the deepest chains end where shorter ones do
 * too, that is a true root, and they are whole.
 */
static void
find_cut_chains(struct problems *problems, struct problem problem,
    struct facts endings, uint32_t logged_limit)
{
	const struct fact *deepest = &endings.all[endings.count - 1];
	uint32_t limit = limit_met_by(deepest, logged_limit);
	bool is_known_limit = limit == DEFAULT_DEPTH ||
	    limit == PMCLOG_DEPTH_MAX || logged_limit != 0;
	struct table roots = { 0 };
	size_t strays = 0;

	if (limit < logged_limit)
		return;
	for (size_t i = 0; i < endings.count; i++) {
		const struct fact *ending = &endings.all[i];

		if (limit_met_by(ending, logged_limit) < limit) {
			problems->failed |= row_of_ending(&roots, ending,
						true) == TABLE_NO_ROW;
		} else if (is_known_limit ||
		    row_of_ending(&roots, ending, false) == TABLE_NO_ROW) {
			problem.count += ending->samples;
			strays++;
		}
	}
	table_release(&roots);
	problem.kind = PROBLEM_CHAINS_CUT;
	problem.depth = deepest->number / 2;
	if (logged_limit > 1 ||
	    (problem.depth >= LEAST_DEPTH &&
		strays >= (is_power_of_two(limit) ? 1 : ROOTS_MANY)))
		add(problems, problem);
}

static void
add_if(struct problems *problems, bool is_so, enum problem_kind kind,
    struct problem problem)
{
	problem.kind = kind;
	if (is_so)
		add(problems, problem);
}

static void
find_in_samples(struct problems *problems, struct problem problem,
    const struct survey *survey)
{
	uint32_t part = problem.part, event = problem.event->index;
	struct facts cpus = survey_facts(survey, part, event, TOPIC_CPU);
	struct problem silent = { .part = part,
		.event = problem.event,
		.whole = cpus.count,
		.cpus = cpus };

	for (size_t i = 0; i < cpus.count; i++)
		silent.count += cpus.all[i].samples == 0;
	add_if(problems, silent.count > 0, PROBLEM_SILENT_CPUS, silent);
	problem.count = facts_samples(survey_facts(survey, part, event,
	    TOPIC_IDLE));
	add_if(problems, problem.count > problem.whole / 2, PROBLEM_MOSTLY_IDLE,
	    problem);
}

static void
find_in_event(struct problems *problems, const struct survey *survey,
    const struct fact *of_event, bool others_have_samples)
{
	struct problem problem = { .part = of_event->part,
		.event = pmclog_file_event(survey->log, of_event->number),
		.whole = of_event->samples };
	struct facts counters = survey_facts(survey, of_event->part,
	    of_event->number, TOPIC_COUNTER);
	bool samples = false, lacks_callers = false;

	for (size_t i = 0; i < counters.count; i++) {
		if (counters.all[i].number == PMCLOG_MODE_SYSTEM_SAMPLING ||
		    counters.all[i].number == PMCLOG_MODE_PROCESS_SAMPLING) {
			samples = true;
			lacks_callers |= counters.all[i].value == 0;
		}
	}
	if (problem.whole > 0)
		find_in_samples(problems, problem, survey);
	add_if(problems, samples && problem.whole == 0 && others_have_samples,
	    PROBLEM_SILENT_EVENT, problem);
	add_if(problems, lacks_callers && problem.whole > 0, PROBLEM_NO_CALLERS,
	    problem);
	add_if(problems, !problem.event->named, PROBLEM_UNNAMED_EVENT, problem);
}

struct problems
problems_find(const struct survey *survey, uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(survey->log, index);
	struct facts events = survey_facts(survey, index, ALL_EVENTS,
	    TOPIC_EVENT);
	struct problem problem = { .part = index,
		.whole = facts_samples(events) };
	struct problems problems = { NULL };

	add_if(&problems, problem.whole == 0, PROBLEM_NO_SAMPLES, problem);
	add_if(&problems, part->dropped + part->uncounted_drops > 0,
	    PROBLEM_DROPPED, problem);
	add_if(&problems, !part->is_closed, PROBLEM_NOT_CLOSED, problem);
	if (problem.whole > 0)
		find_cut_chains(&problems, problem,
		    survey_facts(survey, index, ALL_EVENTS, TOPIC_ENDING),
		    part->max_depth);
	for (size_t i = 0; i < events.count; i++)
		find_in_event(&problems, survey, &events.all[i],
		    problem.whole > 0);
	add_if(&problems, part->tsc_freq == 0, PROBLEM_NO_CLOCK_RATE, problem);
	return (problems);
}
