/* SPDX-License-Identifier: BSD-2-Clause */
/* The flags of a view: two bits, and a pointer to its log's conventions. */
#pragma once

#include <stdalign.h>

#include "libimage/elf/elflayout.h"
#include "libimage/image/space.h"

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
	struct pmcimage *sigtramp, *execve; /* for frames that are in no file */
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
