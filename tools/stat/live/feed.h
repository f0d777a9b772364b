/* Makes profiles of standard input while it arrives. Times are in seconds. */
#ifndef STAT_LIVE_FEED_H
#define STAT_LIVE_FEED_H

#include "reorder_buffer.h"
#include "tools/command/stream_input.h"

#include "tools/stat/analysis.h"

struct feed {
	struct analysis *analysis;
	struct stream_input intake;
	struct reorder_buffer buffer;
	struct profile period; /* for the caller to take away */
	double now;	       /* of this step */
	uint64_t dropped, uncounted_drops;
};

/* Returns an exit status. Only what has opened is to be closed. */
int feed_open(struct feed *, struct analysis *);

/* Takes some records. Call it if there is more, or input is ready. */
void feed_step(struct feed *, double now);

/*
 * Adds the samples so far to the period, but for those that may yet get a name.
 */
void feed_settle(struct feed *, double now);

/* Says what has been found wrong since the last time. */
void feed_report(struct feed *);

/* Adds all samples that are left, and says what the log lacked. */
void feed_finish(struct feed *);

/* Reports its error, and returns an exit status. */
int feed_close(struct feed *);

#endif
