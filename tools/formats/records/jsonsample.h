/* The keys of a sample in JSON that no template can give. */
#ifndef FORMATS_RECORDS_JSONSAMPLE_H
#define FORMATS_RECORDS_JSONSAMPLE_H

#include "render.h"

/* Adds to an object that is open, and has other keys. */
render_function json_put_sample;

#endif
