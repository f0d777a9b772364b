/* SPDX-License-Identifier: BSD-2-Clause */
/* Chooses the file that names the JIT code of a process. */
#pragma once

#include "libimage/image/jitcode.h"
#include "libimage/image/set.h"

#include "jitlives.h"

struct bias_context;

/* A file that some life in one part of a log may have written. */
struct jit_file {
	struct pmcimage *image;
	const struct jit_code *code; /* never empty */
	bool is_timed; /* its loads have times on the log's clock */
	bool has_space;
	const struct pmcimage_space *space; /* its code, as first loaded */
	bool *reuses;	   /* if timed: the loads over earlier ones */
	uint64_t overlaps; /* untimed functions over another */
	size_t claimants, sure_claimants; /* lives, while they are settled */
	UT_hash_handle hh;
};

/* The choices for one part. Set the first two members, and zero the rest. */
struct jit_chooser {
	const struct pmclog_file *log;
	const struct bias_context *context;
	struct jit_pid *pids;
	struct jit_file *files; /* by image */
};
