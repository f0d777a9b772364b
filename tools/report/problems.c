/* SPDX-License-Identifier: BSD-2-Clause */
/* Draws conclusions from counts. pmclog-info(1) states the rules. */
#include "problems.h"

#define DEFAULT_DEPTH 128
#define DEPTH_MIN 8 /* that was ever the kernel's default */

/* A program starts its threads from fewer places than this. */
#define ROOTS_MANY 4

/* Every program starts in code that has no caller, so a few prove nothing. */
#define SAMPLES_MIN 20

/* Shares that make a problem, in percent. */
#define BROKEN_OF_USER 25
#define BROKEN_OF_BUSY 5
#define UNMAPPED_OF_BUSY 10
#define CUT_OF_BUSY 5

const enum problem_kind part_problem_kinds[] = { PROBLEM_DROPPED,
	PROBLEM_NOT_CLOSED, PROBLEM_WILD_STAMPS, PROBLEM_NO_CLOCK_RATE };

bool
part_has_problem(const struct pmclog_part *part, uint64_t wild,
    struct problem *problem)
{
	problem->count = problem->kind == PROBLEM_WILD_STAMPS ? wild : 0;
	switch (problem->kind) {
	case PROBLEM_DROPPED:
		return (part->dropped + part->uncounted_drops > 0);
	case PROBLEM_NOT_CLOSED:
		return (!part->is_closed);
	case PROBLEM_WILD_STAMPS:
		return (wild > 0);
	default:
		return (part->tsc_freq == 0);
	}
}

bool
problems_add_if(struct problems *problems, bool is_so, enum problem_kind kind,
    struct problem problem)
{
	problem.kind = kind;
	problem.logs = 1;
	return (!is_so || ARRAY_ADD(problems->all, problems->count, &problem));
}

/* As problems_add_if(), and frees problem.cpus unless it was added. */
static bool
add_with_cpus(struct problems *problems, bool is_so, struct problem problem)
{
	bool ok = problems_add_if(problems, is_so, problem.kind, problem);

	if (!ok || !is_so)
		free(problem.cpus);
	return (ok);
}

static bool
is_many(uint64_t count, uint64_t whole, unsigned percent)
{
	return (count >= SAMPLES_MIN && count * 100 >= whole * percent);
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

/*
 * Whether `end` is where FreeBSD starts a thread or enters the kernel; or -1.
 */
static int
is_in_start_function(const struct chain_end *end)
{
	static const char *const names[] = { "_start", "thread_start",
		"fork_trampoline", "fast_syscall_common", "Xfast_syscall" };
	struct pmcimage_symbol symbol;
	int found = end->image == NULL ?
	    0 :
	    pmcimage_symbol_at(end->image, end->vaddr, &symbol);

	for (size_t i = 0; found > 0 && i < nitems(names); i++)
		if (strcmp(symbol.name, names[i]) == 0)
			return (1);
	return (MIN(found, 0));
}

/*
 * hwpmc's limit is not logged. If the deepest chains end where shorter ones do
 * too, that is a true root, and they are whole.
 */
static bool
find_cut_chains(struct problems *problems, struct problem problem,
    const struct table *ends, uint32_t logged_limit)
{
	struct table roots = { 0 };
	uint32_t limit = 0;
	size_t strays = 0;
	bool is_known_limit, ok = true;

	for (uint32_t i = 0; i < ends->row_count; i++) {
		const struct chain_end *end = table_key(ends, i);

		limit = MAX(limit, limit_met_by(end, logged_limit));
		problem.depth = MAX(problem.depth, end->depth);
	}
	if (logged_limit != 0 ? limit < logged_limit || logged_limit == 1 :
				problem.depth < DEPTH_MIN)
		return (true);
	is_known_limit = limit == DEFAULT_DEPTH || limit == PMCLOG_DEPTH_MAX ||
	    logged_limit != 0;
	for (uint32_t i = 0; i < ends->row_count && !is_known_limit; i++)
		if (limit_met_by(table_key(ends, i), logged_limit) < limit)
			ok &= row_of_root(&roots, table_key(ends, i), true) !=
			    TABLE_NO_ROW;
	for (uint32_t i = 0; ok && i < ends->row_count; i++) {
		const struct chain_end *end = table_key(ends, i);
		int is_start;

		if (limit_met_by(end, logged_limit) != limit ||
		    row_of_root(&roots, end, false) != TABLE_NO_ROW)
			continue;
		ok = (is_start = is_in_start_function(end)) >= 0;
		problem.count += is_start ? 0 : ends->rows[i].count;
		strays += !is_start;
	}
	table_release(&roots);
	return (ok &&
	    problems_add_if(problems,
		strays >=
		    (is_known_limit || is_power_of_two(limit) ? 1 : ROOTS_MANY),
		PROBLEM_CHAINS_CUT, problem));
}

/* counts is the sum of the events of the part that key is of. */
static bool
find_in_chains(struct problems *problems, const struct event_key *key,
    const struct event_counts *counts)
{
	const struct sample_totals *totals = &counts->totals;
	struct problem problem = { .recorder = key->recorder,
		.part = key->part,
		.whole = totals->selected };
	bool ok = find_cut_chains(problems, problem, &counts->ends,
	    key->max_depth);

	problem.count = totals->unmapped;
	ok &= problems_add_if(problems,
	    is_many(totals->unmapped, totals->busy, UNMAPPED_OF_BUSY),
	    PROBLEM_UNMAPPED, problem);
	problem.count = totals->cut;
	ok &= problems_add_if(problems,
	    is_many(totals->cut, totals->busy, CUT_OF_BUSY), PROBLEM_STACKS_CUT,
	    problem);
	problem.count = totals->broken;
	problem.whole = totals->user_stacks;
	problem.path = most_broken_path(&counts->broken);
	return (ok &&
	    problems_add_if(problems, stacks_look_broken(totals),
		PROBLEM_BROKEN_STACKS, problem));
}

static int
by_number(const void *left, const void *right)
{
	return (COMPARE(*(const uint32_t *)left, *(const uint32_t *)right));
}

static bool
find_silent_cpus(struct problems *problems, struct problem problem,
    const struct table *cpus)
{
	problem.whole = cpus->row_count;
	if ((problem.cpus = array_new(cpus->row_count, sizeof(uint32_t))) ==
	    NULL)
		return (false);
	for (uint32_t i = 0; i < cpus->row_count; i++)
		if (cpus->rows[i].count == 0)
			problem.cpus[problem.count++] = *(const uint32_t *)
							    table_key(cpus, i);
	qsort(problem.cpus, problem.count, sizeof(uint32_t), by_number);
	problem.kind = PROBLEM_SILENT_CPUS;
	return (add_with_cpus(problems, problem.count > 0, problem));
}

static bool
find_in_event(struct problems *problems, const struct event_key *key,
    const struct event_counts *counts)
{
	struct problem problem = { .recorder = key->recorder,
		.part = key->part,
		.event_index = key->event };

	if (counts->totals.all == 0)
		return (true);
	memcpy(problem.event, key->name, sizeof(problem.event));
	if (!find_silent_cpus(problems, problem, &counts->cpus))
		return (false);
	problem.count = counts->totals.idle;
	problem.whole = counts->totals.all;
	return (problems_add_if(problems, problem.count > problem.whole / 2,
	    PROBLEM_MOSTLY_IDLE, problem));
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

bool
problems_find(struct problems *problems, const struct capture *capture)
{
	uint32_t count = capture->keys.row_count;
	struct event_row *rows = array_new(count, sizeof(*rows));
	bool ok = true;

	if (rows == NULL)
		return (false);
	for (uint32_t i = 0; i < count; i++)
		rows[i] = (struct event_row){ .key = capture_key(capture, i),
			.counts = &capture->events[i] };
	qsort(rows, count, sizeof(*rows), by_part);
	for (uint32_t at = 0; at < count; problems->logs++) {
		const struct event_key *first = rows[at].key;
		struct event_counts sum = { .totals = { 0 } };

		for (; at < count && rows[at].key->part == first->part; at++) {
			ok &= find_in_event(problems, rows[at].key,
			    rows[at].counts);
			ok &= event_counts_add(&sum, rows[at].counts);
		}
		ok &= find_in_chains(problems, first, &sum);
		event_counts_release(&sum);
	}
	free(rows);
	return (ok);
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

void
problems_sort(struct problems *problems)
{
	if (problems->count > 0)
		qsort(problems->all, problems->count, sizeof(*problems->all),
		    in_report_order);
}

static bool
is_worse(const struct problem *a, const struct problem *b)
{
	return ((double)a->count * (double)b->whole >
	    (double)b->count * (double)a->whole);
}

/* It takes over the problem's list of CPUs. */
static bool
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
		return (true);
	}
	return (add_with_cpus(problems, true, problem));
}

bool
problems_add_capture(struct problems *problems, const struct capture *capture)
{
	struct problems found = { .all = NULL };
	bool ok = problems_find(&found, capture);

	problems_sort(&found);
	for (size_t i = 0; i < found.count; i++)
		ok &= merge(problems, found.all[i]);
	problems->logs += found.logs;
	free(found.all);
	return (ok);
}

void
problems_release(struct problems *problems)
{
	for (size_t i = 0; i < problems->count; i++)
		free(problems->all[i].cpus);
	free(problems->all);
	*problems = (struct problems){ .all = NULL };
}
