/* SPDX-License-Identifier: BSD-2-Clause */
/* Frames: the functions that places are in, with the names to show. */
#pragma once

#include "libpmclog/support/threads/meter.h"

#include "naming.h"
#include "places.h"
#include "stacks.h"

/* How a frame came into the stacks: one of these bits, or both. */
#define FRAME_LOGGED 0x1
#define FRAME_INFERRED 0x2

/* A function is one frame, inlined or not, unless lines are shown. */
struct frame {
	char *name; /* as shown, with any line; may hold any bytes */
	const struct pmcimage_info *image; /* NULL for [unknown] */
	struct pmcimage_frame function;
	/* Only by address or by symbol. By symbol, a caller's is its start. */
	struct pmcimage_place place;
	bool named;
	/* By address, 1 and 1 more for each inlining. By line, 1. */
	uint8_t level;
	uint8_t sources;
};

/* Sorted by name, so that indexes do not depend on the threads. */
struct frames {
	struct frame *all;
	size_t count;
};

/* Place -> frames. Most places share their list with others. */
struct place_frames {
	uint32_t *list_of; /* a place's row -> where its list starts */
	uint32_t *lists; /* each is a count, and that many indexes of frames */
};

/* Copies the frames of a list, outermost first. Returns the end of the copy. */
static inline uint32_t *
frame_list_copy(uint32_t *to, const uint32_t *list)
{
	for (uint32_t i = 1; i <= list[0]; i++)
		*to++ = list[i];
	return (to);
}

struct naming_task {
	const struct places *places;
	const uint32_t *order; /* from places_in_order() */
	const struct name_style *style;
	unsigned jobs;
	struct meter *meter; /* or NULL */
};

/*
 * Names each place. Returns false if out of memory. Release `frames` and
 * `result` either way.
 */
bool frames_name(struct frames *frames, struct place_frames *result,
    const struct naming_task *task);
void place_frames_release(struct place_frames *named);

/* A frame, and the row that it came from. */
struct frame_row {
	struct frame *frame;
	uint32_t row;
};

/*
 * Puts the distinct frames of `list` in `frames`, which has room for all, and
 * sets each row's frame in `frame_of_row`. It takes all their names away.
 */
void frames_number(struct frames *frames, struct frame_row *list, size_t count,
    uint32_t *frame_of_row);

/*
 * Copies `a` and `b` into the empty `frames`. `*numbers`, to free, gets the new
 * index of each frame of `a` and then of `b`. Fails if out of memory.
 */
bool frames_join(struct frames *frames, uint32_t **numbers,
    const struct frames *a, const struct frames *b);

/*
 * Copies `frames` into `copy` without their lines, so that frames_join() makes
 * them functions. Returns false if out of memory. Release `copy` either way.
 */
bool frames_without_lines(struct frames *copy, const struct frames *frames);

/* Frame -> the first that differs from it only in place. To free, or NULL. */
uint32_t *frames_functions(const struct frames *frames);

/* As frames_functions(), but inlined and compiled copies count as one. */
uint32_t *frames_sources(const struct frames *frames);

/* Makes room for `more` frames at the end. Returns false if out of memory. */
bool frames_make_room(struct frames *frames, size_t more);

void frames_release(struct frames *frames);

/* Whether `frame` stands for a process, a thread or a CPU. */
static inline bool
frame_is_label(const struct frame *frame)
{
	return (frame->named && frame->image == NULL);
}

/* By address: whether `frame`, next in a stack, is inlined into `outer`. */
static inline bool
frame_continues(const struct frame *outer, const struct frame *frame)
{
	return (frame->level > outer->level && frame->image == outer->image &&
	    frame->place.vaddr == outer->place.vaddr);
}

/* The file that declares the function, or else that of its line; or NULL. */
static inline const char *
frame_source_file(const struct frame *frame)
{
	const char *declared = frame->function.declaration.file;

	return (declared != NULL ? declared : frame->function.position.file);
}

/* Whether the file of the frame's image was found. */
static inline bool
frame_has_file(const struct frame *frame)
{
	return (frame->image != NULL && frame->image->status == PMCIMAGE_FOUND);
}

/* The index after the stack's innermost caller that is in no image, or 0. */
static inline uint32_t
stack_unbroken_from(const struct stack *stack, const struct frames *frames)
{
	uint32_t first = stack->depth - 1;

	while (first > 0 && frames->all[stack->frames[first - 1]].image != NULL)
		first--;
	return (first);
}

/* Parts of a log may each have an image of one file; these compare equal. */
int compare_images(const struct pmcimage_info *a,
    const struct pmcimage_info *b);

/* By file and line. An unknown position comes first. */
int compare_positions(struct pmcimage_position a, struct pmcimage_position b);
