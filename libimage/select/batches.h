/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Batches: the pieces of one side of a comparison, whose variation is its
 * noise. They are its runs if it has several, or else slices of its one run.
 * A run is a log, whether it is a file or joined to others with cat.
 */
#pragma once

#include "selection.h"

/* More runs than this share batches. */
#define BATCHES_MAX 32

/* What is known of the runs of a side. All zero is a side with none. */
struct batches {
	size_t runs;
	bool has_partial; /* some log does not hold a command's whole run */
	bool are_slices;
	uint32_t count;
	struct batch_size {
		size_t runs;	/* 0 for a slice */
		double seconds; /* 0 if that is not known */
	} sizes[BATCHES_MAX];
};

/* How the samples of one file fall into batches. */
struct batch_rules {
	uint32_t *of_part; /* to free */
	uint32_t slices;   /* 0 if the file is not sliced */
	bool by_offset;	   /* as its stamps are whole seconds */
	uint64_t starts[BATCHES_MAX];
};

struct batch_options {
	const struct pmclog_file *log;
	const uint32_t *series; /* of each event, or NO_SERIES */
	const struct selection *selection;
	bool is_only_file; /* of its side */
	unsigned jobs;
};

/*
 * Adds the runs of a file to `batches`, and makes the `rules` for its samples.
 * Free rules->of_part even after an error.
 */
struct pmclog_error batches_add(struct batches *batches,
    struct batch_rules *rules, const struct batch_options *options);

uint32_t batch_of(const struct batch_rules *rules,
    const struct pmclog_record *sample);
