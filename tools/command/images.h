/* The set of images that -r, -k and the like ask for. */
#ifndef COMMAND_IMAGES_H
#define COMMAND_IMAGES_H

#include "input.h"
#include "pmcimage.h"

/* Returns an exit status. Free the set whatever it is. */
int images_open(struct pmcimage_set **set, const struct options *options);

/* The same, if other options than -r and -k have given those places. */
int images_open_as(struct pmcimage_set **set, const struct options *options,
    const char *root_option, const char *kernel_option);

/* The same with only the roots, for a command that names no addresses. */
int images_open_roots(struct pmcimage_set **set, const struct options *options);

/* Fails if an output would replace a root. That of -o is checked above. */
int images_spare_roots(const struct options *options, const char *output);

/* Whether any option about images or names was given, other than -r. */
bool images_are_asked_for(const struct options *options);

/* Opens both for work, and then reports the log's flaws. Returns a status. */
int images_and_input(const char *log, const struct options *options,
    int (*work)(const struct input *, struct pmcimage_set *,
	const struct options *));

#endif
