/* Tells the samples of the kernel's idle threads. */
#ifndef PROFILE_IDLE_H
#define PROFILE_IDLE_H

#include "pmcimage.h"

bool is_idle_process(const struct pmclog_record *sample, const char *name);
bool is_idle_function(const char *name); /* of the kernel itself */

/* What one thread has learnt of some places. All zero is an empty one. */
struct idle_memo {
	struct idle_place {
		const struct pmcimage *image;
		uint64_t vaddr;
		bool is_idle;
	} places[4096];
};

/*
 * By the process's name, or by the functions at the sample's places. Returns 1
 * or 0, or -1 when memory runs out.
 */
int sample_is_idle(struct idle_memo *, const struct pmclog_record *sample,
    const char *process, const struct pmcimage_place *places);

#endif
