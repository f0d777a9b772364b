/* A user's regular expression, in POSIX's extended syntax. */
#ifndef REPORT_PATTERN_H
#define REPORT_PATTERN_H

#include <regex.h>

#include "libimage/profile/frames.h"

/* All zero is none, which matches nothing. */
struct pattern {
	const char *text; /* borrowed */
	regex_t regex;
};

/* Returns false, and says why in the buffer, if the text is no pattern. */
bool pattern_compile(struct pattern *, const char *text, char *why,
    size_t size);

/* Anywhere in the string. One that equals the pattern's text matches too. */
bool pattern_matches(const struct pattern *, const char *);

/* With or without the line that its name may end in. */
bool pattern_matches_name(const struct pattern *, const struct frame *);

void pattern_release(struct pattern *);

#endif
