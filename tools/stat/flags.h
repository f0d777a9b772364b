/*
 * Values as pmcstat and pmc take them: of two uses of a flag, the last holds.
 */
#ifndef STAT_FLAGS_H
#define STAT_FLAGS_H

#include "tools/cli/values.h"

/* Each with the type of member that it fills. */
take_function take_last_text;  /* a string */
take_function take_last_words; /* struct words, from a list with commas */
take_function take_last_ids;   /* struct ranges; blanks part them too */

#endif
