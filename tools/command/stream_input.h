/* Takes the records of standard input while it arrives, and keeps its flaws. */
#ifndef COMMAND_STREAM_INPUT_H
#define COMMAND_STREAM_INPUT_H

#include "input.h"

#define STREAM_FLAWS_MAX 10

struct stream_input {
	const struct input *input; /* for its name */
	void *stream;
	uint64_t offset;
	bool is_dry;   /* the input has ended, and not just one log in it */
	bool has_more; /* at hand, with no need to read */
	bool has_ended;
	struct pmclog_error error; /* which has ended it */

	struct pmclog_error flaws[STREAM_FLAWS_MAX];
	size_t flaw_count, flaws_reported;
	bool has_damage; /* a flaw that is worse than a cut */
};

/* Makes a named file standard input, with these flags of open(2). */
int stream_input_redirect(const struct input *input, int flags);

/* This and that return exit statuses. Only what has opened is to be closed. */
int stream_input_open(struct stream_input *intake, const struct input *input);

/* Ends the intake, if this is an error. */
void stream_input_fail(struct stream_input *intake, struct pmclog_error error);

/*
 * Gives some records to take, which fails only for want of memory. Call it if
 * there is more, or input is ready.
 */
void stream_input_step(struct stream_input *intake,
    bool (*take)(void *context, const struct pmclog_record *,
	const struct pmclog_part *),
    void *context);

/* Says what has been found wrong since the last time. */
void stream_input_report(struct stream_input *intake, bool is_last);

/* Reports its error, and returns an exit status. */
int stream_input_close(struct stream_input *intake);

#endif
