/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The flags of a view, which are two bits and a pointer to its log's
 * conventions; and a cache of views.
 */
#pragma once

#include <stdalign.h>

#include "libimage/elf/elflayout.h"
#include "libimage/image/space.h"
#include "libpmclog/support/table.h"

#include "interval.h"

#define VIEW_ARM64 0x1	   /* return addresses may be signed */
#define VIEW_IN_EXECVE 0x2 /* the user frame is the next program's entry */
#define VIEW_BITS 0x3

/*
 * On arm64 this bit chooses the half of memory, and these may hold a signature.
 */
#define ARM64_HALF ((uint64_t)1 << 55)
#define ARM64_TOP 0xffff000000000000

/* How the kernel that wrote a log fills a chain. */
struct chain_conventions {
	alignas(VIEW_BITS + 1) bool is_hwpmc;
	enum machine machine;
	unsigned word_size;
	/* A kernel's caller plus this is the return address. */
	unsigned caller_offset;
	/* For frames that are in no file. */
	struct pmcimage *sigtramp, *execve, *cut;
};

/* NULL for a view of no log. */
static inline const struct chain_conventions *
view_conventions(struct pmcimage_view view)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return ((const void *)(view.flags & ~(uintptr_t)VIEW_BITS));
}

static inline uint64_t
without_signature(struct pmcimage_view view, uint64_t pc)
{
	if ((view.flags & VIEW_ARM64) == 0)
		return (pc);
	return ((pc & ARM64_HALF) != 0 ? pc | ARM64_TOP : pc & ~ARM64_TOP);
}

static inline bool
is_high(uint64_t pc)
{
	return (pc >> 63 != 0);
}

static inline bool
is_in_kernel(struct pmcimage_view view, uint64_t pc)
{
	pc = without_signature(view, pc);
	return (view.kernel != NULL &&
	    (is_high(pc) || space_find(view.kernel, pc) != NULL));
}

/* As pmcimage_locate_chain(). If true, every place lies in a mapped image. */
bool view_locate_chain(struct pmcimage_view view, const pmclog_word *pcs,
    size_t depth, struct pmcimage_place *places);

/* What a process has mapped, in user mode or in the kernel, for some time. */
struct process_view {
	uint64_t key; /* from process_view_key() */
	struct interval interval;
	struct pmcimage_view view;
	const struct pmcimage_space *next_program; /* if an exec comes next */
	bool needs_chain; /* to tell whether the user's spaces count */
};

static inline uint64_t
process_view_key(const struct pmclog_record *sample)
{
	return ((uint64_t)sample->part << 33 |
	    (uint64_t)((sample->flags & PMCLOG_SAMPLE_USER) != 0) << 32 |
	    (uint32_t)sample->pid);
}

void process_view_find(struct process_view *process,
    const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample);

/* Takes from `process` the spaces that the chain of `sample` can lie in. */
struct pmcimage_view process_view_for(const struct process_view *process,
    const struct pmclog_record *sample);

#define VIEW_CACHE_BITS 9

/* For one thread. All zero is an empty one. */
struct view_cache {
	struct process_view all[1 << VIEW_CACHE_BITS];
};

/* Sets `*view` as pmcimage_view_of() would. */
static inline void
view_cache_find(struct view_cache *cache,
    const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample, struct pmcimage_view *view)
{
	uint64_t key = process_view_key(sample);
	struct process_view *known =
	    &cache->all[key * HASH_STEP >> (64 - VIEW_CACHE_BITS)];

	if (known->key != key || !interval_has(&known->interval, sample))
		process_view_find(known, timeline, sample);
	if (known->needs_chain)
		*view = process_view_for(known, sample);
	else
		*view = known->view;
}
