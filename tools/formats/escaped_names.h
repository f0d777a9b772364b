/* SPDX-License-Identifier: BSD-2-Clause */
/* The names of frames, escaped once, for outputs that repeat them often. */
#pragma once

#include "libimage/profile/frames.h"

#include "escape.h"

struct escaped_names {
	struct outbuf text;
	size_t *starts; /* by frame, and then the end of the last */
};

/* Returns false if out of memory. Release `names` either way. */
static inline bool
escaped_names_build(struct escaped_names *names, const struct frames *frames,
    enum dialect dialect)
{
	*names = (struct escaped_names){ .text = { .fd = OUTBUF_IN_MEMORY },
		.starts = array_new(frames->count + 1, sizeof(size_t)) };
	for (size_t i = 0; names->starts != NULL && i < frames->count; i++) {
		outbuf_escape(&names->text, dialect, frames->all[i].name);
		names->starts[i + 1] = names->text.size;
	}
	return (names->starts != NULL && names->text.error == 0 &&
	    outbuf_reserve(&names->text, 1) != NULL);
}

static inline void
escaped_names_put(struct outbuf *out, const struct escaped_names *names,
    uint32_t frame)
{
	const size_t *start = &names->starts[frame];

	outbuf_put_inline(out, names->text.bytes + start[0],
	    start[1] - start[0]);
}

static inline void
escaped_names_release(struct escaped_names *names)
{
	free(names->text.bytes);
	free(names->starts);
}
