/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives each record of one log the time by which a ring ages it. That is its
 * stamp, unless the stamp is wrong or the clock was set back. Only the records
 * after it can tell, so each waits here until enough of those have come.
 */
#pragma once

#include "libpmclog/support/queue.h"
#include "libpmclog/wire/parser.h"

/* This many records wait. Half as many wrong stamps in a row are recognized. */
#define STAMPS_WAITING 1024

/* A longer gap is more likely a wrong stamp than an idle machine. */
#define STAMPS_FAR_SECONDS 600

#define STAMPS_CPUS (UINT16_MAX + 1)

struct timed_record {
	struct pmclog_record record;
	uint64_t time;
	/* If not, other records do not confirm that `time` has come. */
	bool is_trusted;
	bool is_far_first; /* the first sample, before the start or far after */
	uint64_t shift;	   /* added to stamps since a jump back */
};

struct waiting {
	uint64_t stamp;
	struct pmclog_format format;
	bool is_sample;
	uint16_t cpu, length;
};

/* Start one with stamps_start(). */
struct stamp_queue {
	uint64_t second; /* in ticks */
	uint64_t start;
	uint64_t now;		   /* the latest time that is trusted */
	uint64_t step;		   /* between the last two trusted samples */
	uint64_t newest;	   /* the later of those */
	uint64_t shift, old_shift; /* since the last jump back, and before it */
	bool has_sample;
	uint64_t *cpu_times; /* CPU -> time of its latest trusted sample */

	struct waiting waiting[STAMPS_WAITING];
	size_t first, count;
	struct queue bytes; /* of the waiting records */
	struct parser parser;
};

/*
 * Starts on a log that has `tsc_freq`, or 0, and whose INITIALIZE has the stamp
 * `start`. `stamps` is all zero or has no records. False means out of memory.
 */
bool stamps_start(struct stamp_queue *stamps, uint64_t start,
    uint64_t tsc_freq);

/* Copies `record`; fewer than STAMPS_WAITING must wait. It fails as above. */
bool stamps_add(struct stamp_queue *stamps, const struct pmclog_record *record);

/* Takes the oldest record that waits. It lasts until the next call of any. */
void stamps_pop(struct stamp_queue *stamps, struct timed_record *timed);

void stamps_release(struct stamp_queue *stamps);
