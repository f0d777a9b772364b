/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The samples of a report in cells: counted by slice of time, task, CPU and
 * stack, so that a page can select among them as the options do.
 */
#pragma once

#include "tools/report/report.h"

/* The structures that are keys have no padding. */

/* What samples have in common but for their time, their CPU and their stack. */
struct cell_task {
	uint64_t rate;
	int32_t pid, tid;
	uint32_t series;
	uint16_t is_user, is_idle;
	char process[NAME_LENGTH_MAX + 1], thread[NAME_LENGTH_MAX + 1];
};

/* A source file, as one image was built from it. */
struct cell_file {
	const struct pmcimage_info *image;
	uintptr_t path; /* a row of `paths` */
};

/* A line of a function. */
struct cell_site {
	uint32_t function;
	uint32_t file; /* 1 + its row, or 0 */
	uint32_t line;
};

/* A stack, as one more frame on a shorter one. */
struct cell_node {
	uint32_t parent; /* 1 + its row, or 0 */
	uint32_t site;
};

struct cell_key {
	uint32_t slice, task, cpu;
	uint32_t node; /* 1 + its row */
};

struct cell {
	struct cell_key key;
	uint64_t samples;
};

struct cells {
	struct frames functions;
	struct table paths, files, sites, nodes, tasks;
	struct pmcimage_place *places; /* for each file, code that is from it */

	uint64_t step;	      /* the length of a slice, in nanoseconds */
	uint32_t first, last; /* the slices that the logs span */
	struct cell *all;     /* sorted by key */
	size_t count;
};

/*
 * Replays the report's profiles, which must have lines. After an error,
 * `*failed` is the index of the profile. Release `cells` either way.
 */
struct pmclog_error cells_count(struct cells *cells,
    const struct report *report, size_t *failed);
void cells_release(struct cells *cells);
