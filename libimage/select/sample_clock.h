/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tells the time of samples. The stamps of ABI 3 lack the top two bits of their
 * nanoseconds, which a clock restores by counting how often they go back.
 */
#pragma once

#include "pmclog.h"

struct unwrapped_stamp {
	uint64_t logged; /* the last stamp */
	uint64_t lost;	 /* the nanoseconds that it lacks */
};

/* All zero is a new clock. */
struct sample_clock {
	bool is_started;
	uint32_t part;
	uint64_t start;
	struct unwrapped_stamp stamp;
	struct pmclog_reader
	    *ahead; /* looks at the first second of each part */
	const struct pmclog_record *next; /* of that reader */
};

/* Whether a clock must see all samples of `log`, in order. */
bool sample_clock_needs_order(const struct pmclog_file *log);

/*
 * Sets `*seconds` for `sample` as pmclog_seconds() would for a whole stamp.
 * Returns false if out of memory.
 */
bool sample_clock_read(struct sample_clock *clock,
    const struct pmclog_file *log, const struct pmclog_record *sample,
    double *seconds);

/* Lets go of the log. The clock can go on in the next log of a stream. */
void sample_clock_release(struct sample_clock *clock);
