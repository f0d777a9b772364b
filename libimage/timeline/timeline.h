/* SPDX-License-Identifier: BSD-2-Clause */
/* A timeline, and the steps that build it, which fail only if out of memory. */
#pragma once

#include "infer.h"
#include "placement.h"
#include "process.h"
#include "view.h"

/* One exec of a PIE whose address is not logged, with all that it forks. */
struct pie_run {
	uint64_t offset; /* of the record */
	struct pmcimage *image;
	uint8_t abi;
	uint64_t bias; /* if its samples show it */
	struct clue *clues;
	size_t clue_count, leaves;
	size_t samples, placed; /* at the address that it has with ASLR off */
};

struct timeline_part {
	struct bias_context context;
	struct chain_conventions conventions;
	struct process kernel;
	struct processes processes;
	struct processes jits; /* their spaces of JIT code */
};

struct pmcimage_timeline {
	const struct pmclog_file *log;
	unsigned jobs; /* for building it */
	struct timeline_part *parts;
	size_t part_count;
	struct arena arena;
	struct catalog catalog;
	struct pie_run *runs; /* in the order of the history */
	size_t run_count, runs_met;
	uintptr_t *inferred; /* the image of each such run, sorted */
	size_t inferred_count;
	bool has_moved_runs; /* some are not where they were first put */
	bool has_refused;    /* the last check has refused some file */
};

/*
 * As pmcimage_timeline_new(), on `jobs` threads, or one per CPU if that is 0.
 */
struct pmcimage_timeline *timeline_new(struct pmcimage_set *set,
    const struct pmclog_file *log, unsigned jobs);

/* Adds the process if it is new. Returns NULL if out of memory. */
struct process *timeline_process(struct timeline_part *part, int32_t pid);

/*
 * Applies one record of the history. It lists the runs, or uses their biases.
 */
bool replay(struct pmcimage_timeline *timeline,
    const struct pmclog_record *record);

/* The passes over the samples. The first infers the biases of the runs. */
bool place_runs(struct pmcimage_timeline *timeline,
    struct pmclog_reader *reader);
bool check_images(struct pmcimage_timeline *timeline);
bool add_jit_spaces(struct pmcimage_timeline *timeline,
    struct pmclog_reader *reader);

uint32_t run_of(const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample);
