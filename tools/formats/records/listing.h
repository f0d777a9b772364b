/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes the records of an extract in a format. */
#pragma once

#include "libimage/select/extract.h"

#include "render.h"

struct listing {
	struct outbuf *out;
	render_function *render;
	struct record_style style; /* which has the log */
	const struct extract *extract;
};

/* Both return the log's error. If `out` has an error, that is the cause. */
struct pmclog_error listing_in_file_order(const struct listing *listing,
    unsigned jobs);
struct pmclog_error listing_in_time_order(const struct listing *listing);
