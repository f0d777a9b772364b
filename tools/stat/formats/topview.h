/* SPDX-License-Identifier: BSD-2-Clause */
/* What the two top views of pmcstat share. */
#pragma once

#include "libpmclog/support/array.h"
#include "tools/formats/shorten.h"

#include "statstyle.h"
#include "tree.h"

/* A name is shortened to this many columns. */
#define TOP_NAME_MAX 29

struct top_view {
	struct outbuf *out;
	const struct stat_style *stat;
	struct node *root; /* of the samples whose leaf has a file */
	struct short_names names;
	size_t columns;
	size_t rows; /* that are left under the heading */
};

/*
 * Writes the header, and builds the tree of the counters that are shown.
 * Returns false if there is nothing more to write.
 */
bool top_view_start(struct top_view *view, struct outbuf *out,
    const struct profile *profile, const struct stat_style *stat,
    struct tree_options task);

/* In percent of the root's samples. */
double top_view_share(const struct top_view *view, uint64_t count);

/* Writes `figure`, with more emphasis for a larger `share`. */
void top_view_put(const struct top_view *view, const char *figure,
    double share);

/* The first column of a row. */
void top_view_put_share(const struct top_view *view, uint64_t count);

void top_view_release(struct top_view *view);

/* Writes the name of `frame`, shortened to `columns`. Returns its width. */
size_t top_view_put_name(struct outbuf *out, const struct top_view *view,
    const struct frame *frame, size_t columns);

/* The width of the name of `frame`, shortened to TOP_NAME_MAX. */
size_t top_view_name_columns(const struct top_view *view,
    const struct frame *frame);

/* How wide a string is at most, if it is cut to this many columns. */
static inline size_t
top_columns(const char *string, size_t most)
{
	size_t columns = escaped_columns(string);

	return (MIN(columns, most));
}
