/* SPDX-License-Identifier: BSD-2-Clause */
/* What the work on a whole log and the live view share. */
#pragma once

#include "tools/command/input.h"
#include "tools/stat/formats/statstyle.h"

#include "request.h"

struct analysis {
	const struct stat_request *request;
	struct input input;
	struct pmcimage_set *images;
	struct selection selection;
	struct stat_style stat;
	bool is_live;

	/* Of all that has been read so far. */
	struct conversion_stats conversion;
	struct image_list image_list;
	struct sampled_images sampled;
	struct capture capture;
	struct sampled_images reported; /* those already warned of */
};

/*
 * Returns a sysexits(3) status. `analysis` must not move; release it either
 * way.
 */
int analysis_start(struct analysis *analysis,
    const struct stat_request *request);

/*
 * Builds a profile of the input's log, and adds it to the conversion
 * statistics, with the execs from `offset` on. Release `profile` even after an
 * error.
 */
struct pmclog_error analysis_profile(struct analysis *analysis,
    struct profile *profile, uint64_t offset);

/* Says what the input's log lacks. */
void analysis_report_gaps(const struct analysis *analysis);

/* Warns of each file that is missing, once. */
void analysis_report_files(struct analysis *analysis);

/* The same, and of all that casts doubt on names or on the capture. */
void analysis_report(struct analysis *analysis);

void analysis_release(struct analysis *analysis);

/*
 * These do the work, and return a sysexits(3) status. The first takes an input
 * that is open, and closes it; the second reads standard input.
 */
int analyze_whole(struct analysis *analysis);
int analyze_live(struct analysis *analysis);
