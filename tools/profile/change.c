/* Compares shares, with the likelihood-ratio test of a two-by-two table. */
#include <math.h>

#include "compat/array.h"

#include "change.h"

/* Three standard deviations, squared, since a view makes many tests. */
#define NOISE_MOST 9

static double
term(double seen, double expected)
{
	return (seen > 0 ? seen * log(seen / expected) : 0);
}

/*
 * Each series has so many samples, with such a share of them in the frame.
 * Yates's half a sample keeps small counts from seeming to prove much.
 */
static bool
is_noise(const double samples[2], const double shares[2])
{
	double pooled = (shares[0] * samples[0] + shares[1] * samples[1]) /
	    (samples[0] + samples[1]);
	double excess = (shares[0] - pooled) * samples[0], statistic = 0;

	if (fabs(excess) <= 0.5)
		return (true);
	excess -= copysign(0.5, excess);
	for (int i = 0; i < 2; i++) {
		double expected = pooled * samples[i];
		double seen = expected + (i == 0 ? excess : -excess);

		statistic += 2 *
		    (term(seen, expected) +
			term(samples[i] - seen, samples[i] - expected));
	}
	return (statistic < NOISE_MOST);
}

struct change
change_of(const struct study *study, uint64_t first, uint64_t second)
{
	const struct series *series = study->series;
	const double samples[] = { series[0].evidence, series[1].evidence };
	const double shares[] = { (double)first / (double)series[0].total,
		(double)second / (double)series[1].total };

	return ((struct change){ 100 * (shares[0] - shares[1]),
	    is_noise(samples, shares) });
}

double
ratio_of(const struct study *study, uint64_t first, uint64_t second)
{
	const struct series *series = study->series;
	double ratio;

	if (second == 0)
		return (INFINITY);
	ratio = (double)first / (double)second;
	if (ratio_is_of_events(study))
		ratio *= (double)series[0].rate / (double)series[1].rate;
	return (ratio);
}

static int
by_size(struct change a, struct change b)
{
	if (a.is_noise != b.is_noise)
		return (COMPARE(a.is_noise, b.is_noise));
	return (COMPARE(fabs(b.points), fabs(a.points)));
}

int
changes_by_total(const void *left, const void *right)
{
	const struct changed_frame *a = left, *b = right;
	int order = by_size(a->total, b->total);

	return (order != 0 ? order : COMPARE(a->frame, b->frame));
}

int
changes_by_self(const void *left, const void *right)
{
	const struct changed_frame *a = left, *b = right;
	int order = by_size(a->self, b->self);

	return (order != 0 ? order : changes_by_total(a, b));
}

struct changes
changes_find(const struct study *study)
{
	size_t count = study->frames.count;
	struct score *first = scores_count(stacks_of_group(&study->stacks, 0),
	    NULL, count);
	struct score *second = scores_count(stacks_of_group(&study->stacks, 1),
	    NULL, count);
	struct changes changes = { NULL };

	if (first != NULL && second != NULL)
		changes.all = array_new(count, sizeof(*changes.all));
	for (size_t i = 0; changes.all != NULL && i < count; i++)
		if (first[i].total > 0 || second[i].total > 0)
			changes.all[changes.count++] = (struct changed_frame){
				&study->frames.all[i], { first[i], second[i] },
				change_of(study, first[i].self, second[i].self),
				change_of(study, first[i].total,
				    second[i].total)
			};
	if (changes.count > 0)
		qsort(changes.all, changes.count, sizeof(*changes.all),
		    changes_by_self);
	free(first);
	free(second);
	return (changes);
}
