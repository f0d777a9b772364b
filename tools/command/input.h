/* SPDX-License-Identifier: BSD-2-Clause */
/* The log that a command reads. Functions return sysexits(3) statuses. */
#pragma once

#include <sys/stat.h>

#include "pmcimage.h"
#include "tools/cli/options.h"

struct input {
	const char *name;  /* for messages */
	const char *title; /* for outputs; in an archive, the log's own name */
	struct stat status;
	struct pmclog_file *log;
	/* The recording machine's files, or NULL. */
	struct pmcimage_set *images;
	bool is_excerpt; /* of a stream, so it has no closing record */
};

/*
 * Opens `path`, or standard input for "-", and applies the event names and the
 * clock rate in `options`. Close `input` only after a success.
 */
int input_open(struct input *input, const char *path,
    const struct options *options);

/* The first and the last step of input_open(), for a stream. */
int input_name(struct input *input, const char *path,
    const struct options *options);
int input_supply(const struct input *input, const struct options *options,
    bool quiet);

/* Sets input->images, from which the log's events may get names. */
int input_use_images(struct input *input, struct pmcimage_set *images);

/* Reports `error`, unless it has no fault. */
int input_fail(const struct input *input, const struct pmclog_error *error);

/* Reports what is wrong with the log; EX_DATAERR if records were lost. */
int input_report_flaws(const struct input *input);

/* Reports dropped samples and, unless quiet, a lost end and missing names. */
void input_report_gaps(const struct input *input, bool quiet);
void input_report_lost_end(const struct input *input);
void input_report_drops(const struct input *input, uint64_t dropped,
    uint64_t uncounted);

void input_close(struct input *input);
