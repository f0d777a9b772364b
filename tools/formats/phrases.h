/* SPDX-License-Identifier: BSD-2-Clause */
/* Words and figures that several outputs share. */
#pragma once

#include "libimage/profile/profile.h"

#include "escape.h"

/* What is said of a log whose part is not closed. */
#define NOT_CLOSED \
	"has no closing record, so its end may be lost, with any number of samples"

/* The ending of a noun for a count. */
static inline const char *
plural(uint64_t count)
{
	return (count == 1 ? "" : "s");
}

/* For two decimals, which then show 0 and 100 only if that is exact. */
double percent(uint64_t part, uint64_t whole);

/* As in "1.5 MiB". */
struct size_words {
	char text[24];
};

struct size_words size_in_words(double bytes);

/* As in "2.50 s", or in ticks if the part has no clock rate. */
void describe_ticks(struct outbuf *out, const struct pmclog_part *part,
    uint64_t ticks);

/* As in "not found at /a or /b": why an image has given no name. */
void describe_absence(struct outbuf *out, enum dialect dialect,
    const struct pmcimage_info *image);

/* An image's path, with its directory if it is a bare name; or `if_none`. */
void describe_path(struct outbuf *out, const struct pmcimage_info *image,
    const char *if_none);

/* A symbol demangled, with its parameters. */
void describe_symbol(struct outbuf *out, const char *symbol);

/* As in "the kernel dropped 12 samples". There must have been some. */
void describe_drops(struct outbuf *out, const struct pmclog_file *log,
    uint64_t dropped, uint64_t uncounted);

/* As in "2.50 s". */
void describe_extent(struct outbuf *out, const struct extent *extent);

/* As " (a.c:12)": what tells `frame` from any namesakes in its image. */
void describe_namesake(struct outbuf *out, enum dialect dialect,
    const struct frames *frames, const struct frame *frame);

/*
 * "inferred" for a frame that no logged chain has, "partly inferred" for one
 * that was put back into some stacks, and otherwise NULL.
 */
const char *inference_of(const struct frame *frame);

/* A name with _ for all but letters, digits and dots, as other tools need. */
void describe_identifier(struct outbuf *out, const char *name);

/* As "1 kHz" if `event` is a clock, or else as "one sample in 65536 events". */
void describe_rate(struct outbuf *out, const struct pmclog_event *event,
    uint64_t rate);
