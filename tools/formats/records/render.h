/* SPDX-License-Identifier: BSD-2-Clause */
/* The formats that write a log one record at a time. */
#pragma once

#include "libimage/profile/naming.h"
#include "libimage/select/task_names.h"
#include "tools/formats/outbuf.h"

struct record_style {
	const struct pmclog_file *log;
	/* Locates addresses, so that they can be named. NULL leaves them. */
	const struct pmcimage_timeline *timeline;
	struct name_style names;
	struct name_cache *cache; /* one for each thread */
	/* If set, JSON samples get these names, and `seconds`. */
	const struct task_names *tasks;
	double seconds; /* of the sample at hand */
	bool numbers;	/* JSON numbers in place of strings */
	bool for_terminal;
};

/* Appends one record to `out`, which keeps any error. */
typedef void render_function(struct outbuf *out,
    const struct pmclog_record *record, const struct record_style *style);

render_function json_render, log_render, print_render;
