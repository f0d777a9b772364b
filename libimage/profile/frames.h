/* Frames: the functions that places lie in, or what stands for one. */
#ifndef LIBIMAGE_PROFILE_FRAMES_H
#define LIBIMAGE_PROFILE_FRAMES_H

#include "libpmclog/support/meter.h"
#include "naming.h"
#include "stacks.h"

/* How a frame came into the stacks: one of these bits, or both. */
#define FRAME_LOGGED 0x1
#define FRAME_INFERRED 0x2

/* A function is one frame, inlined or not, unless lines are shown. */
struct frame {
	char *name; /* as it is shown, with any line; any bytes */
	const struct pmcimage_info *image; /* NULL for [unknown] */
	struct pmcimage_frame function;
	bool named;
	/* Only by address: 1 for a function, and 1 more for each inlining. */
	uint8_t level;
	/* By symbol, a caller's is its start. Otherwise, only by address. */
	struct pmcimage_place place;
	uint8_t sources;
};

/* In order of name, so that their numbers do not depend on the threads. */
struct frames {
	struct frame *all;
	size_t count;
};

/* What stands for a place in a stack: at most PMCIMAGE_FRAMES_MAX frames. */
struct frame_run {
	const uint32_t *frames;
	uint32_t count;
};

/* Returns the end of the copy. */
static inline uint32_t *
frame_run_put(uint32_t *at, struct frame_run run)
{
	for (uint32_t i = 0; i < run.count; i++)
		*at++ = run.frames[i];
	return (at);
}

/* The frames of a table of places. Most places share theirs with others. */
struct frames_of_places {
	uint32_t *run_of; /* each row */
	struct frame_run *runs;
	uint32_t *numbers; /* which the runs point into */
};

/*
 * Names each key of a table of struct place, in the order of the given rows.
 * Fails only when memory runs out. Release both results either way.
 */
bool frames_name(struct frames *, struct frames_of_places *,
    const struct table *places, const uint32_t *order,
    const struct name_style *, struct meter *);
void frames_of_places_release(struct frames_of_places *);

/*
 * Copies the frames of both into an empty set. *numbers, which is to be freed,
 * gets the new number of each of the first's and then of the second's.
 */
bool frames_join(struct frames *, uint32_t **numbers, const struct frames *,
    const struct frames *);

/* For each frame, the first that differs from it in place alone. To free. */
uint32_t *frames_functions(const struct frames *);

/* The same for the first of one function of the source, inlined or not. */
uint32_t *frames_sources(const struct frames *);

void frames_release(struct frames *);

/* Whether it stands for a process, a thread or a CPU. */
static inline bool
frame_is_label(const struct frame *frame)
{
	return (frame->named && frame->image == NULL);
}

/* By address: whether one that follows another in a stack is inlined there. */
static inline bool
frame_continues(const struct frame *outer, const struct frame *frame)
{
	return (frame->level > outer->level && frame->image == outer->image &&
	    frame->place.vaddr == outer->place.vaddr);
}

/* Where its function is declared, or else where its line is; or NULL. */
static inline const char *
frame_source_file(const struct frame *frame)
{
	const char *declared = frame->function.declaration.file;

	return (declared != NULL ? declared : frame->function.position.file);
}

/* Whether it lies in an image whose file is at hand. */
static inline bool
frame_has_file(const struct frame *frame)
{
	return (frame->image != NULL && frame->image->status == PMCIMAGE_FOUND);
}

/* The index that follows a stack's innermost caller in no image, or 0. */
static inline uint32_t
stack_unbroken_from(const struct stack *stack, const struct frames *frames)
{
	uint32_t first = stack->depth - 1;

	while (first > 0 && frames->all[stack->frames[first - 1]].image != NULL)
		first--;
	return (first);
}

/* Parts of a log may each have an image of one file; these compare equal. */
int compare_images(const struct pmcimage_info *, const struct pmcimage_info *);

/* By file and line. One that is not known comes first. */
int compare_positions(struct pmcimage_position, struct pmcimage_position);

#endif
