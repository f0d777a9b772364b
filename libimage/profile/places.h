/* The order in which places are quickest to name. */
#ifndef LIBIMAGE_PROFILE_PLACES_H
#define LIBIMAGE_PROFILE_PLACES_H

#include "libpmclog/support/table.h"

/*
 * The rows of a table of struct place, to free; or NULL when memory runs out.
 * Those of an image stand together, by their flags and then by vaddr.
 */
uint32_t *places_in_order(const struct table *places);

#endif
