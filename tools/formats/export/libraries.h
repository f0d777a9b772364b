/* SPDX-License-Identifier: BSD-2-Clause */
/* The images that frames lie in, numbered for the formats that list them. */
#pragma once

#include "libimage/profile/frames.h"

struct library {
	const struct pmcimage_info *info;
	struct pmcimage_code code; /* all zero if its file was not found */
};

/* Empty for a rejected file, whose build id is not the one that ran. */
static inline const char *
library_build_id(const struct library *library)
{
	return (library->info->status == PMCIMAGE_FOUND ?
		library->info->build_id :
		"");
}

/* All zero is an empty list. */
struct libraries {
	struct table images;
	struct library *all;
};

/*
 * Returns the number of the image of `frame`, which must have one and be by
 * address; or TABLE_NO_ROW if out of memory.
 */
uint32_t libraries_add(struct libraries *libraries, const struct frame *frame);
void libraries_release(struct libraries *libraries);
