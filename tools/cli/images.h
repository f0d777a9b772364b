/* The set of images that -r and -k ask for. */
#ifndef CLI_IMAGES_H
#define CLI_IMAGES_H

#include "options.h"
#include "pmcimage.h"

/* Returns an exit status. Free the set whatever it is. */
int images_open(struct pmcimage_set **, const struct options *);

#endif
