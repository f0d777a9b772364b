/* The selection that a command line asks for. */
#ifndef COMMAND_SELECTORS_H
#define COMMAND_SELECTORS_H

#include "libimage/select/selection.h"

#include "input.h"

/*
 * Returns an exit status. Release the selection whatever it is; the options
 * must outlive it.
 */
int selectors_apply(struct selection *selection, const struct input *input,
    const struct options *options);

/* The part of that which says if threads are asked of a log with none. */
void selectors_note_threads(const struct input *input,
    const struct options *options);

#endif
