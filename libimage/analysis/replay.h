/* SPDX-License-Identifier: BSD-2-Clause */
/* A replay gives each sample of a log its stack. */
#pragma once

#include "libimage/profile/profile.h"

/* For one thread. All zero is an empty one. */
struct replay {
	const struct profile *profile;
	const struct numbering *stacks; /* own_stacks, or another replay's */
	struct numbering own_stacks;
	struct table cache; /* a chain -> 1 + the index of its stack */
	size_t cache_max;   /* in bytes */
	uint32_t *frames;
	struct link_cache *links; /* or NULL */
};

/*
 * `profile` must have kept its resolver. Returns false if out of memory.
 * Release `replay` either way. It must not move.
 */
bool replay_start(struct replay *replay, const struct profile *profile);

/* Sets `*stack`, to NULL if the profile has not counted `record`. */
struct pmclog_error replay_record(struct replay *replay,
    const struct pmclog_record *record, const struct stack **stack);

void replay_release(struct replay *replay);

/*
 * Reads the log again, and calls `visit` with each selected sample and its
 * stack, in file order and on one thread at a time. The sample has no chain.
 * `profile` must have kept its resolver. `visit` returns false if out of
 * memory.
 */
struct pmclog_error profile_replay(const struct profile *profile,
    bool (*visit)(void *context, const struct stack *stack,
	const struct pmclog_record *sample),
    void *context);
