/* SPDX-License-Identifier: BSD-2-Clause */
/* The engine's frames and stacks, in the forms that pmcimage.h declares. */
#pragma once

#include "libimage/profile/frames.h"

struct public_stack {
	struct pmcimage_stack stack;
	const uint32_t *indexes; /* of its frames, root first */
	const struct pmcimage_stack_frame *frames;
};

/* Returns an array to free, which points into `frames`; or NULL. */
struct pmcimage_stack_frame *public_frames_of(const struct frames *frames);

/* Its weight is its samples. It points into all three arguments. */
struct public_stack public_stack_of(const struct stack *stack,
    const struct pmcimage_stack_frame *frames,
    const struct pmcimage_labels *labels);

/* Why an address in `image`, which may be NULL, would have no name. */
enum pmcimage_cause cause_in(const struct pmcimage_info *image);
