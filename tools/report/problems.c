/* Draws conclusions from counts. pmclog-info(1) states the rules. */
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "libimage/select/units.h"
#include "problems.h"
#include "tools/info/log_stats.h"

#define DEFAULT_DEPTH 128
#define LEAST_DEPTH 8 /* that was ever the kernel's default */

/* A program starts its threads from fewer places than this. */
#define ROOTS_MANY 4

/* Every program starts in code that has no caller, so a few prove nothing. */
#define SAMPLES_LEAST 20

/* Shares that make a problem, in percent. */
#define BROKEN_OF_USER 25
#define BROKEN_OF_BUSY 5
#define UNMAPPED_OF_BUSY 10

/* Returns whether the problem was added. */
static bool
add_if(struct problems *problems, bool is_so, enum problem_kind kind,
    struct problem problem)
{
	problem.kind = kind;
	problem.logs = 1;
	if (is_so && ARRAY_ADD(problems->all, problems->count, &problem))
		return (true);
	problems->failed |= is_so;
	return (false);
}

static bool
is_many(uint64_t count, uint64_t whole, unsigned percent)
{
	return (count >= SAMPLES_LEAST && count * 100 >= whole * percent);
}

static bool
stacks_look_broken(const struct sample_totals *totals)
{
	return (is_many(totals->broken, totals->user_stacks, BROKEN_OF_USER) &&
	    is_many(totals->broken, totals->busy, BROKEN_OF_BUSY));
}

/* A tie goes by path, since the rows' order depends on the threads. */
static const char *
most_broken_path(const struct table *images)
{
	const char *worst = NULL;
	uint64_t most = 0;

	for (uint32_t i = 0; i < images->row_count; i++) {
		struct pmcimage *const *image = table_key(images, i);
		const char *path = pmcimage_info_of(*image)->path;
		uint64_t count = images->rows[i].count;

		if (worst == NULL || count > most ||
		    (count == most && strcmp(path, worst) < 0)) {
			worst = path;
			most = count;
		}
	}
	return (worst);
}

static bool
is_power_of_two(uint32_t number)
{
	return ((number & (number - 1)) == 0);
}

/* hwpmc gives a chain with user frames one address less than its limit. */
static uint32_t
limit_met_by(const struct chain_end *end, uint32_t logged_limit)
{
	return (end->depth +
	    (end->has_user_frames && logged_limit == 0 &&
		!is_power_of_two(end->depth)));
}

/* Adds the place where chains end to a set, or asks whether it is there. */
static uint32_t
row_of_root(struct table *roots, const struct chain_end *end, bool adds)
{
	uint64_t key[] = { end->vaddr, (uintptr_t)end->image };

	return (adds ? table_add(roots, key, sizeof(key), 0) :
		       table_find(roots, key, sizeof(key)));
}

/* Where FreeBSD starts a program or a thread, or enters the kernel. */
static bool
is_in_start_function(const struct chain_end *end)
{
	static const char *const names[] = { "_start", "thread_start",
		"fork_trampoline", "fast_syscall_common", "Xfast_syscall" };
	struct pmcimage_symbol symbol;

	if (end->image == NULL ||
	    pmcimage_symbol_at(end->image, end->vaddr, &symbol) != 1)
		return (false);
	for (size_t i = 0; i < nitems(names); i++)
		if (strcmp(symbol.name, names[i]) == 0)
			return (true);
	return (false);
}

/*
 * hwpmc's limit is not logged. If the deepest chains end where shorter ones do
 * too, that is a true root, and they are whole.
 */
static void
find_cut_chains(struct problems *problems, struct problem problem,
    const struct table *ends, uint32_t logged_limit)
{
	struct table roots = { 0 };
	uint32_t limit = 0;
	size_t strays = 0;
	bool is_known_limit;

	for (uint32_t i = 0; i < ends->row_count; i++) {
		const struct chain_end *end = table_key(ends, i);

		limit = MAX(limit, limit_met_by(end, logged_limit));
		problem.depth = MAX(problem.depth, end->depth);
	}
	if (logged_limit != 0 ? limit < logged_limit || logged_limit == 1 :
				problem.depth < LEAST_DEPTH)
		return;
	is_known_limit = limit == DEFAULT_DEPTH || limit == PMCLOG_DEPTH_MAX ||
	    logged_limit != 0;
	for (uint32_t i = 0; i < ends->row_count && !is_known_limit; i++)
		if (limit_met_by(table_key(ends, i), logged_limit) < limit)
			problems->failed |= row_of_root(&roots,
						table_key(ends, i),
						true) == TABLE_NO_ROW;
	for (uint32_t i = 0; i < ends->row_count; i++) {
		const struct chain_end *end = table_key(ends, i);

		if (limit_met_by(end, logged_limit) == limit &&
		    row_of_root(&roots, end, false) == TABLE_NO_ROW &&
		    !is_in_start_function(end)) {
			problem.count += ends->rows[i].count;
			strays++;
		}
	}
	table_release(&roots);
	add_if(problems,
	    strays >=
		(is_known_limit || is_power_of_two(limit) ? 1 : ROOTS_MANY),
	    PROBLEM_CHAINS_CUT, problem);
}

/* counts is the sum of the events of the part that key is of. */
static void
find_in_chains(struct problems *problems, const struct event_key *key,
    const struct event_counts *counts)
{
	const struct sample_totals *totals = &counts->totals;
	struct problem problem = { .recorder = key->recorder,
		.part = key->part,
		.whole = totals->selected };

	find_cut_chains(problems, problem, &counts->ends, key->max_depth);
	problem.count = totals->unmapped;
	add_if(problems,
	    is_many(totals->unmapped, totals->busy, UNMAPPED_OF_BUSY),
	    PROBLEM_UNMAPPED, problem);
	problem.count = totals->broken;
	problem.whole = totals->user_stacks;
	problem.path = most_broken_path(&counts->broken);
	add_if(problems, stacks_look_broken(totals), PROBLEM_BROKEN_STACKS,
	    problem);
}

static int
by_number(const void *left, const void *right)
{
	return (COMPARE(*(const uint32_t *)left, *(const uint32_t *)right));
}

static void
find_silent_cpus(struct problems *problems, struct problem problem,
    const struct table *cpus)
{
	problem.whole = cpus->row_count;
	if ((problem.cpus = array_new(cpus->row_count, sizeof(uint32_t))) ==
	    NULL) {
		problems->failed = true;
		return;
	}
	for (uint32_t i = 0; i < cpus->row_count; i++)
		if (cpus->rows[i].count == 0)
			problem.cpus[problem.count++] = *(const uint32_t *)
							    table_key(cpus, i);
	qsort(problem.cpus, problem.count, sizeof(uint32_t), by_number);
	if (!add_if(problems, problem.count > 0, PROBLEM_SILENT_CPUS, problem))
		free(problem.cpus);
}

static void
find_in_event(struct problems *problems, const struct event_key *key,
    const struct event_counts *counts)
{
	struct problem problem = { .recorder = key->recorder,
		.part = key->part,
		.event_index = key->event };

	if (counts->totals.all == 0)
		return;
	memcpy(problem.event, key->name, sizeof(problem.event));
	find_silent_cpus(problems, problem, &counts->cpus);
	problem.count = counts->totals.idle;
	problem.whole = counts->totals.all;
	add_if(problems, problem.count > problem.whole / 2, PROBLEM_MOSTLY_IDLE,
	    problem);
}

struct event_row {
	const struct event_key *key;
	const struct event_counts *counts;
};

static int
by_part(const void *left, const void *right)
{
	const struct event_key *a = ((const struct event_row *)left)->key;
	const struct event_key *b = ((const struct event_row *)right)->key;

	return (a->part != b->part ? COMPARE(a->part, b->part) :
				     memcmp(a, b, sizeof(*a)));
}

static void
find_in_capture(struct problems *problems, const struct capture *capture)
{
	uint32_t count = capture->keys.row_count;
	struct event_row *rows = array_new(count, sizeof(*rows));

	if (rows == NULL) {
		problems->failed = true;
		return;
	}
	for (uint32_t i = 0; i < count; i++)
		rows[i] = (struct event_row){ .key = capture_key(capture, i),
			.counts = &capture->events[i] };
	qsort(rows, count, sizeof(*rows), by_part);
	for (uint32_t at = 0; at < count; problems->logs++) {
		const struct event_key *first = rows[at].key;
		struct event_counts sum = { .totals = { 0 } };

		for (; at < count && rows[at].key->part == first->part; at++) {
			find_in_event(problems, rows[at].key, rows[at].counts);
			problems->failed |= !event_counts_add(&sum,
			    rows[at].counts);
		}
		find_in_chains(problems, first, &sum);
		event_counts_release(&sum);
	}
	free(rows);
}

/* Those of a part come before those of its events, but for the clock's. */
static uint64_t
section_of(const struct problem *problem)
{
	if (problem->kind == PROBLEM_NO_CLOCK_RATE)
		return (UINT64_MAX);
	return (problem->event[0] == '\0' ? 0 :
					    1 + (uint64_t)problem->event_index);
}

static int
in_report_order(const void *left, const void *right)
{
	const struct problem *a = left, *b = right;

	if (a->part != b->part)
		return (COMPARE(a->part, b->part));
	if (section_of(a) != section_of(b))
		return (COMPARE(section_of(a), section_of(b)));
	if (a->kind != b->kind)
		return (COMPARE(a->kind, b->kind));
	return (strcmp(a->event, b->event));
}

static void
sort(struct problems *problems)
{
	if (problems->count > 0)
		qsort(problems->all, problems->count, sizeof(*problems->all),
		    in_report_order);
}

/* problem is of the event's part, and has the part's samples as its whole. */
static void
find_in_counters(struct problems *problems, struct problem problem,
    const struct log_stats *stats, const struct stat_row *of_event)
{
	const struct pmclog_event *event = pmclog_file_event(stats->log,
	    of_event->number);
	struct stat_rows counters = log_stats_find(stats, of_event->part,
	    of_event->number, TOPIC_COUNTER);
	bool samples = false, lacks_callers = false;

	for (size_t i = 0; i < counters.count; i++) {
		if (counters.all[i].number == PMCLOG_MODE_SYSTEM_SAMPLING ||
		    counters.all[i].number == PMCLOG_MODE_PROCESS_SAMPLING) {
			samples = true;
			lacks_callers |= counters.all[i].value == 0;
		}
	}
	snprintf(problem.event, sizeof(problem.event), "%s", event->name);
	problem.event_index = of_event->number;
	add_if(problems,
	    samples && of_event->samples == 0 && problem.whole > 0 &&
		!event_may_be_empty(event),
	    PROBLEM_SILENT_EVENT, problem);
	add_if(problems, lacks_callers && of_event->samples > 0,
	    PROBLEM_NO_CALLERS, problem);
	add_if(problems, !event->named, PROBLEM_UNNAMED_EVENT, problem);
}

static void
find_in_part(struct problems *problems, const struct log_stats *stats,
    uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(stats->log, index);
	struct stat_rows events = log_stats_find(stats, index, ALL_EVENTS,
	    TOPIC_EVENT);
	struct problem problem = { .recorder = recorder_of(stats->log, part),
		.part = index,
		.whole = stat_rows_samples(events) };

	add_if(problems, problem.whole == 0, PROBLEM_NO_SAMPLES, problem);
	add_if(problems, part->dropped + part->uncounted_drops > 0,
	    PROBLEM_DROPPED, problem);
	add_if(problems, !part->is_closed, PROBLEM_NOT_CLOSED, problem);
	add_if(problems, part->tsc_freq == 0, PROBLEM_NO_CLOCK_RATE, problem);
	for (size_t i = 0; i < events.count; i++)
		find_in_counters(problems, problem, stats, &events.all[i]);
	problem.count = stats->ends[index].wild;
	add_if(problems, problem.count > 0, PROBLEM_WILD_STAMPS, problem);
}

struct problems
problems_of_log(const struct log_stats *stats)
{
	struct problems problems = { .all = NULL };

	find_in_capture(&problems, &stats->capture);
	for (uint32_t i = 0; i < pmclog_file_parts(stats->log); i++)
		find_in_part(&problems, stats, i);
	sort(&problems);
	return (problems);
}

struct problems
problems_in_part(const struct problems *problems, uint32_t part)
{
	size_t first, end;

	if (problems->count == 0)
		return (*problems);
	BISECT(first, 0, problems->count, problems->all[first].part < part);
	BISECT(end, first, problems->count, problems->all[end].part == part);
	return ((struct problems){ .all = problems->all + first,
	    .count = end - first });
}

static bool
is_worse(const struct problem *a, const struct problem *b)
{
	return ((double)a->count * (double)b->whole >
	    (double)b->count * (double)a->whole);
}

/* It takes over the problem's list of CPUs. */
static void
merge(struct problems *problems, struct problem problem)
{
	for (size_t i = 0; i < problems->count; i++) {
		struct problem *known = &problems->all[i];

		if (known->kind != problem.kind ||
		    strcmp(known->event, problem.event) != 0)
			continue;
		problem.logs = ++known->logs;
		if (is_worse(&problem, known)) {
			free(known->cpus);
			*known = problem;
		} else {
			free(problem.cpus);
		}
		return;
	}
	if (!add_if(problems, true, problem.kind, problem))
		free(problem.cpus);
}

bool
problems_add_capture(struct problems *problems, const struct capture *capture)
{
	struct problems found = { .all = NULL };

	find_in_capture(&found, capture);
	sort(&found);
	for (size_t i = 0; i < found.count; i++)
		merge(problems, found.all[i]);
	problems->logs += found.logs;
	problems->failed |= found.failed;
	free(found.all);
	return (!problems->failed);
}

void
problems_release(struct problems *problems)
{
	for (size_t i = 0; i < problems->count; i++)
		free(problems->all[i].cpus);
	free(problems->all);
	*problems = (struct problems){ .all = NULL };
}
