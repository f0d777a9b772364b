/* SPDX-License-Identifier: BSD-2-Clause */
/* The selection that a command line asks for. */
#pragma once

#include "libimage/select/selection.h"

#include "input.h"

/*
 * Returns a sysexits(3) status. Release `selection` in any case; `options` must
 * outlive it.
 */
int selectors_apply(struct selection *selection, const struct input *input,
    const struct options *options);

/* One step of that: warns if threads are selected from a log that has none. */
void selectors_note_threads(const struct input *input,
    const struct options *options);
