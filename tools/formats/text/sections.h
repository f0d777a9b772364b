/* SPDX-License-Identifier: BSD-2-Clause */
/* A view with a section for each function that matches a pattern. */
#pragma once

#include "tools/formats/columns.h"
#include "tools/report/scores.h"

/* Writes what follows the function's own row. */
typedef void section_function(const struct columns *, const struct report *,
    const struct match *, void *context);

void sections_put(struct outbuf *out, const struct report *report,
    const struct view *view, section_function *put, void *context);

/* Starts a row that has words in place of a function. */
void section_start_remark(const struct columns *columns);
