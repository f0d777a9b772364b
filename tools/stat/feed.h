/* Makes profiles of standard input while it arrives. Times are in seconds. */
#ifndef STAT_FEED_H
#define STAT_FEED_H

#include "tools/profile/backlog.h"

#include "analysis.h"

#define FEED_FLAWS_MAX 10

struct feed {
	struct analysis *analysis;
	uint64_t offset;
	bool is_dry; /* the input has ended; before that, another log may follow
			one */
	void *stream;
	struct backlog backlog;
	struct profile period; /* for the caller to take away */
	bool has_more;	       /* at hand, with no need to read */
	bool has_ended;
	struct pmclog_error error; /* which has ended it */

	struct pmclog_error flaws[FEED_FLAWS_MAX];
	size_t flaw_count, flaws_reported;
	uint64_t dropped, uncounted_drops;
	int status; /* that the flaws call for */
};

/* Returns an exit status. Only what has opened is to be closed. */
int feed_open(struct feed *, struct analysis *);

/* Ends the feed, if this is an error. */
void feed_fail(struct feed *, struct pmclog_error);

/* Takes some records. Call it if there is more, or input is ready. */
void feed_step(struct feed *, double now);

/* Adds the samples so far to the period, but for those that may yet get a name.
 */
void feed_settle(struct feed *, double now);

/* Says what has been found wrong since the last time. */
void feed_report(struct feed *);

/* Adds all samples that are left, and says what the log lacked. */
void feed_finish(struct feed *);

/* Reports its error, and returns an exit status. */
int feed_close(struct feed *);

#endif
