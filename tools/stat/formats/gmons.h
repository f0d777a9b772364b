/* SPDX-License-Identifier: BSD-2-Clause */
/* The gmon files of a profile: one for each event and sampled image. */
#pragma once

#include <limits.h>

#include "libimage/profile/profile.h"

#include "image_list.h"

/* The most bytes that a histogram may take. docs/limits.md states it. */
#define GMON_HISTOGRAM_MAX ((uint64_t)1 << 30)

enum mark_kind {
	MARK_COUNTER, /* from: a group */
	MARK_LEAF,    /* from: a vaddr */
	MARK_ARC,     /* from, to: the starts of a caller and its callee */
	MARK_KINDS
};

struct mark {
	uint32_t image, event; /* in the image list; the first group */
	uint64_t kind, from, to;
	uint64_t count;
};

/* In order of from. */
struct marks {
	const struct mark *all;
	size_t count;
};

struct gmon {
	size_t image;
	const char *event;
	struct pmcimage_code
	    code;	      /* widened to whole buckets, and all leaves */
	uint64_t bucket_size; /* in bytes of code */
	uint64_t origin;      /* the vaddr that gprof takes for 0 */
	unsigned counter_size;
	struct marks marks[MARK_KINDS];
};

typedef char file_name[NAME_MAX + 1];

struct gmons {
	const struct image_list *image_list;
	file_name *names; /* for each of its images */
	struct gmon *all; /* by image */
	size_t count;
	struct mark *marks;
	size_t mark_count;
};

/*
 * Arcs reach up to depth frames from a leaf. Returns false if out of memory.
 * Release the files either way.
 */
bool gmons_plan(struct gmons *gmons, const struct profile *profile,
    const struct image_list *image_list, uint32_t depth, bool wide);
void gmons_release(struct gmons *gmons);

/*
 * Writes `text` as a file name, with %NN for the bytes that cannot be in one.
 */
void gmon_spell(file_name name, const char *text);

/* Sets the code's span and the bucket size. It fails as above. */
bool gmon_lay_out(struct gmon *gmon, struct pmcimage *image);

static inline uint64_t
gmon_buckets(const struct gmon *gmon)
{
	return ((gmon->code.end - gmon->code.start) / gmon->bucket_size);
}

/* Whether the file would pass the limit, and cannot be written. */
static inline bool
gmon_is_too_large(const struct gmon *gmon)
{
	return (gmon->code.end <= gmon->code.start ||
	    gmon_buckets(gmon) > GMON_HISTOGRAM_MAX / gmon->counter_size);
}

/* gprof takes each section of a module to start at 0. */
static inline bool
gmon_confuses_gprof(const struct gmon *gmon)
{
	return (gmon->code.is_relocatable && gmon->code.sections > 1);
}

/* Whether a bucket has more samples than its counter can hold. */
bool gmon_overflows(const struct gmon *gmon);
