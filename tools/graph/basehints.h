/* Tells why some functions of a comparison were not compared, and what helps.
 */
#ifndef GRAPH_BASEHINTS_H
#define GRAPH_BASEHINTS_H

#include "load.h"

/* Writes a warning for each unmatched image, and unless quiet a hint. */
void warn_of_unmatched(const struct gathering *);

#endif
