/* The keys of a sample in JSON that no template can give. */
#ifndef FORMATS_JSONSAMPLE_H
#define FORMATS_JSONSAMPLE_H

#include "formats.h"

/* Adds to an object that is open, and has other keys. */
render_function json_put_sample;

#endif
