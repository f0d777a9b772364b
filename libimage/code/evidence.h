/* SPDX-License-Identifier: BSD-2-Clause */
/* The sampled addresses of one image, and what they show about its file. */
#pragma once

#include "libpmclog/support/numbering.h"
#include "pmcimage.h"

/* An address, and in how many samples each of these held for it. */
struct address {
	struct address_key {
		uint64_t vaddr, is_return;
	} key;
	uint32_t samples;
	uint32_t has_caller;   /* the next address lies in a file */
	uint32_t is_called;    /* by a direct call to its function */
	uint32_t is_confirmed; /* as either end of a call that fits */
	uint32_t is_refuted;   /* by the call of a link that it is part of */
	struct pmcimage_place callee; /* the latest below a return address */
};

/* All zero is none. */
struct evidence {
	struct numbering keys;
	struct address *addresses; /* by number, until they are sorted */
	size_t count;
	size_t samples; /* that have any of them; the caller counts these */
	size_t leaves, leaf_samples;
};

/* What the addresses show about the file. */
struct weights {
	bool confirm;	  /* enough calls or leaves fit */
	bool object;	  /* some address does not fit */
	bool raise_doubt; /* enough misfits to reject a changed file */
	bool refute;	  /* enough misfits to reject any file */
};

/* Counts a sample of `place`. Returns its entry, or NULL if out of memory. */
struct address *evidence_count(struct evidence *evidence,
    struct pmcimage_place place);

/*
 * Compares the addresses with the file of `image`, which `is_suspect` if it
 * changed after the log began. It sorts them, so none may be counted after it.
 */
struct weights evidence_weigh(struct evidence *evidence, struct pmcimage *image,
    bool is_suspect, bool *out_of_memory);

/* Leaves none. */
void evidence_release(struct evidence *evidence);
