/* Words and figures that several outputs share. */
#ifndef FORMATS_PHRASES_H
#define FORMATS_PHRASES_H

#include "tools/profile/profile.h"

#include "escape.h"

/* The ending of a noun for a count. */
static inline const char *
plural(uint64_t count)
{
	return (count == 1 ? "" : "s");
}

/* To be shown with two decimals, which then say 0 and 100 only if it is so. */
double percent(uint64_t part, uint64_t whole);

/* As in "cycles: 4000 samples over 2.50 s on 8 CPUs". */
void describe_profile(struct text *, enum dialect, const struct profile *);

#endif
