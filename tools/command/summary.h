/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The closing summary: how many samples have a name, and why the rest have
 * none; and what is wrong with the capture.
 */
#pragma once

#include "libimage/analysis/unresolved.h"
#include "tools/report/problems.h"

/*
 * Warns of each problem, after `prefix`, and gives its remedy unless `quiet`.
 */
void summary_print_problems(const struct problems *problems, const char *prefix,
    bool quiet);

/* The first line starts with the prefix. */
void summary_print(const struct unresolved *unresolved, const char *prefix);

/* The same without the hints, for a caller that has better ones. */
void summary_print_counts(const struct unresolved *unresolved,
    const char *prefix);
