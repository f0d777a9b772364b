/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes what a ring holds as a log. Functions return sysexits(3) statuses. */
#pragma once

#include "tools/command/input.h"

#include "ring.h"

/* Fails now if the output could not be made later. */
int dump_check(const struct options *options, const struct input *input);

/*
 * This collects the ring's history for the last time, so add nothing
 * afterwards.
 */
int dump_write(struct ring *ring, const struct options *options,
    const struct input *input);
