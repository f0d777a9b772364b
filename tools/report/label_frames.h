/* Labels: frames that stand for the process, thread, CPU or jail of a stack. */
#ifndef REPORT_LABEL_FRAMES_H
#define REPORT_LABEL_FRAMES_H

#include "libimage/profile/frames.h"
#include "libimage/profile/labels.h"

enum label_kind {
	LABEL_COMMAND, /* all processes of one name */
	LABEL_PROCESS,
	LABEL_THREAD,
	LABEL_CPU,
	LABEL_JAIL,
	LABEL_KINDS
};

/* The label of a CPU is this and its number. */
#define CPU_LABEL "CPU "

/* What users call each, up to a NULL. */
extern const char *const label_words[];

/* What origins must have for a kind. Without ids, namesakes are one. */
unsigned label_kind_mask(enum label_kind, bool with_ids);

/*
 * Appends the frames for a table of origins that have those facets. Returns
 * the frame of each origin, to free; or NULL when memory runs out.
 */
uint32_t *label_frames_add(struct frames *, const struct table *origins,
    unsigned label_mask);

#endif
