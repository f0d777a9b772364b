/* The selection that a command line asks for. */
#ifndef CLI_SELECTORS_H
#define CLI_SELECTORS_H

#include "tools/profile/selection.h"

#include "input.h"

/*
 * Returns an exit status. Release the selection whatever it is; the options
 * must outlive it.
 */
int selectors_apply(struct selection *, const struct input *,
    const struct options *);

#endif
