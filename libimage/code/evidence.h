/* What the sampled addresses of an image say for and against its file. */
#ifndef LIBIMAGE_CODE_EVIDENCE_H
#define LIBIMAGE_CODE_EVIDENCE_H

#include "libpmclog/support/hash.h"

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
	UT_hash_handle hh;
};

/* All zero is none. */
struct evidence {
	struct address *addresses;
	size_t samples; /* that have any of them; the caller counts these */
	size_t leaves, leaf_samples;
};

/* What the addresses do. */
struct weights {
	bool confirm;	  /* enough calls or leaves fit */
	bool object;	  /* some address does not fit */
	bool raise_doubt; /* enough do not to refuse a file that has changed */
	bool refute;	  /* enough do not to refuse any file */
};

/* Counts a sample of `place`. Returns its entry, or NULL for no memory. */
struct address *evidence_count(struct evidence *evidence,
    struct pmcimage_place place);

/*
 * Compares the addresses with the file of `image`, which `is_suspect` if it
 * changed after the log began. Sets `*no_memory` if that runs out.
 */
struct weights evidence_weigh(struct evidence *evidence, struct pmcimage *image,
    bool is_suspect, bool *no_memory);

/* It leaves no addresses. */
void evidence_release(struct evidence *evidence);

#endif
