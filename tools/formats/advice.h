/* The words for a survey that both forms of pmclog-info use. */
#ifndef FORMATS_ADVICE_H
#define FORMATS_ADVICE_H

#include "tools/profile/problems.h"

#include "escape.h"

/* A name for scripts. */
const char *problem_id(const struct problem *);

/* What is wrong, and what to do about it. Neither has a line end. */
void describe_problem(struct text *, enum dialect, const struct survey *,
    const struct problem *);
void describe_cure(struct text *, const struct survey *,
    const struct problem *);

const char *mode_name(enum pmclog_mode);

/* As in 2025-08-13T03:53:19Z. Returns false if the part has no such date. */
#define DATE_SIZE 32
bool format_start(char date[DATE_SIZE], const struct pmclog_part *);

#endif
