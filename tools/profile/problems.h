/* What a survey shows to be wrong with a capture. */
#ifndef PROFILE_PROBLEMS_H
#define PROFILE_PROBLEMS_H

#include "survey.h"

enum problem_kind {
	/* Of a part. */
	PROBLEM_DROPPED,
	PROBLEM_NOT_CLOSED,
	PROBLEM_CHAINS_CUT,
	PROBLEM_NO_CLOCK_RATE,
	PROBLEM_NO_SAMPLES,

	/* Of an event in a part. */
	PROBLEM_SILENT_EVENT,
	PROBLEM_SILENT_CPUS,
	PROBLEM_MOSTLY_IDLE,
	PROBLEM_NO_CALLERS,
	PROBLEM_UNNAMED_EVENT
};

struct problem {
	enum problem_kind kind;
	uint32_t part;
	const struct pmclog_event *event; /* or NULL */
	uint64_t count, whole;		  /* of samples, or of CPUs */
	struct facts cpus;		  /* of which some are silent */
	uint32_t depth;			  /* at which chains are cut */
};

struct problems {
	struct problem *all; /* to free */
	size_t count;
	bool failed; /* memory ran out */
};

struct problems problems_find(const struct survey *, uint32_t part);

#endif
