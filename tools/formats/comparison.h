/* SPDX-License-Identifier: BSD-2-Clause */
/* The lines of a caption that sum up a comparison with a base. */
#pragma once

#include "tools/report/report.h"

#include "escape.h"

/* 0 if the report has no base. */
size_t comparison_lines(const struct report *report);

/* With no line end. */
void comparison_put_line(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t line);

/* A value in the report's measure, unless that is the share. */
struct amount_text {
	char text[32];
};

struct amount_text amount_in_words(double value);

/* What follows such a value, as in "samples a run". */
void comparison_put_unit(struct outbuf *out, const struct report *report);
