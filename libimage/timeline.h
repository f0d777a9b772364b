/* The address spaces that each pid had, in order. */
#ifndef LIBIMAGE_TIMELINE_H
#define LIBIMAGE_TIMELINE_H

#include "compat/hash.h"

#include "placement.h"

/* A space, and the record from which it held. Neither number ever falls. */
struct version {
	struct pmclog_moment since;
	const struct pmcimage_space *space;
};

/* A pid of one part, through all its lives. The kernel is one too. */
struct process {
	int32_t pid;
	const struct pmcimage_space *first; /* held from the beginning */
	struct version *versions;
	size_t version_count;

	/* For building only. */
	const struct pmcimage_space *used; /* addresses with a past */
	bool replaced; /* it no longer is what was there when the log began */
	bool exited;
	UT_hash_handle hh;
};

struct timeline_part {
	struct placer placer;
	struct process kernel;
	struct process *processes;
};

struct pmcimage_timeline {
	struct timeline_part *parts;
	size_t part_count;
	struct arena arena;
};

/* Adds the process if it is new. Returns NULL when memory runs out. */
struct process *timeline_process(struct timeline_part *, int32_t pid);

/*
 * The two passes over the history. Each takes one record, and returns false
 * when memory runs out. The first uses scratch for what only it needs.
 */
bool backdate(struct pmcimage_timeline *, struct arena *scratch,
    const struct pmclog_record *);
bool replay(struct pmcimage_timeline *, const struct pmclog_record *);

#endif
