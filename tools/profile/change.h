/* How a count in the first series of a pair stands to one in the second. */
#ifndef PROFILE_CHANGE_H
#define PROFILE_CHANGE_H

#include "scores.h"
#include "study.h"

struct change {
	double points; /* the first share less the second, in percent */
	bool is_noise; /* chance alone could well have made them differ so */
};

struct change change_of(const struct study *, uint64_t first, uint64_t second);

/*
 * Of events, if both rates are known; or else of samples. It may be infinite.
 */
double ratio_of(const struct study *, uint64_t first, uint64_t second);

static inline bool
ratio_is_of_events(const struct study *study)
{
	return (study->series[0].rate != 0 && study->series[1].rate != 0);
}

/* A frame that is in either series. */
struct changed_frame {
	const struct frame *frame;
	struct score scores[2];
	struct change self, total;
};

struct changes {
	struct changed_frame *all; /* to free; NULL if memory ran out */
	size_t count;
};

/* Those beyond noise first, and then by the size of the change in self. */
struct changes changes_find(const struct study *);

/* For qsort: the same order, and that by total. */
int changes_by_self(const void *, const void *);
int changes_by_total(const void *, const void *);

#endif
