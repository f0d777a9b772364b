/* SPDX-License-Identifier: BSD-2-Clause */
/* The events that a command works on. Functions return sysexits(3) statuses. */
#pragma once

#include "libimage/profile/labels.h"
#include "libimage/select/ranking.h"

#include "input.h"

/*
 * Sets `*marked`, to free: an event's index -> whether `words` has its name or
 * number.
 */
int events_select(const struct input *input, const struct words *words,
    bool **marked);

/* Prints the events with their samples, as details of a note. */
void events_list(const struct input *input);

/* Says why a ranking is empty. */
int events_fail_for_none(const struct input *input,
    const struct selection *selection, const struct options *options);
