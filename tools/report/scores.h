/*
 * The self and total counts of frames, and of whatever they can be grouped by.
 */
#ifndef REPORT_SCORES_H
#define REPORT_SCORES_H

#include "libimage/profile/stacks.h"

/* A stack counts once in a total, however often it has the frame. */
struct score {
	uint64_t self, total;
};

#define NOT_SCORED UINT32_MAX

/*
 * Returns so many scores, to free; or NULL when memory runs out. Frame n counts
 * in score numbers[n], unless that is NOT_SCORED. With no numbers, in score n.
 */
struct score *scores_count(struct stack_run, const uint32_t *numbers,
    size_t count);

#endif
