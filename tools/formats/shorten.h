/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Shortens long names from the inside. Each part of a name has a rank, and the
 * parts are left out in the order of their ranks until the name fits. ".."
 * stands for what is left out.
 */
#pragma once

#include "libimage/profile/frames.h"

#include "escape.h"

/* The names of all frames, sorted so that similar ones are neighbours. */
struct short_names {
	const struct frames *frames;
	struct sorted_name *sorted;
	uint32_t *index_of; /* a frame's index -> its index in `sorted` */
};

/*
 * With `are_symbols`, the frames' names are demangled first. Returns false if
 * out of memory. Release `names` either way.
 */
bool short_names_build(struct short_names *names, const struct frames *frames,
    bool are_symbols);
void short_names_release(struct short_names *names);

/* A width, in columns. */
struct name_room {
	/* To fit this, a name loses its arguments and qualifiers. */
	size_t wanted;
	/* To fit this, it loses any part. Zero is no limit. */
	size_t most;
};

/* Writes the name of `frame`. Returns the columns that it took. */
size_t short_names_put(struct outbuf *out, enum dialect dialect,
    const struct short_names *names, const struct frame *frame,
    struct name_room room);

/*
 * For a script that shortens the name itself: writes the columns and the rank
 * of each part, all separated by blanks. A name of one part gives nothing.
 */
void short_names_put_parts(struct outbuf *out, const struct short_names *names,
    const struct frame *frame);
