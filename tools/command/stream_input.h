/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads records from standard input as they arrive, and collects its flaws. */
#pragma once

#include "libpmclog/stream/feed.h"

#include "input.h"

#define STREAM_FLAWS_MAX 10

struct stream_input {
	const struct input *input; /* for its name */
	void *stream;
	struct feed_source source;
	bool has_more; /* records are buffered, so no read is needed */
	bool has_ended;
	struct pmclog_error error; /* which has ended it */

	struct pmclog_error flaws[STREAM_FLAWS_MAX];
	size_t flaw_count, flaws_reported;
	bool has_damage; /* a flaw that is worse than a cut */
};

/* Reopens standard input on the input's file, with these `flags` of open(2). */
int stream_input_redirect(const struct input *input, int flags);

/* Returns a sysexits(3) status. Close the input only after a success. */
int stream_input_open(struct stream_input *incoming, const struct input *input);

/* Ends the input, unless `error` has no fault. */
void stream_input_fail(struct stream_input *incoming,
    struct pmclog_error error);

/*
 * Passes some records to `take`, which fails only if out of memory. Call it if
 * has_more is set, or standard input is readable.
 */
void stream_input_step(struct stream_input *incoming,
    bool (*take)(void *context, const struct pmclog_record *,
	const struct pmclog_part *),
    void *context);

/* Reports the flaws found since the last call. */
void stream_input_report(struct stream_input *incoming, bool is_last);

/* Reports its error, and returns a sysexits(3) status. */
int stream_input_close(struct stream_input *incoming);
