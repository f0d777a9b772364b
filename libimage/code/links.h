/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A link is two neighbours in a chain: a return address, and the address below
 * it. The call before the return address says which function should hold that.
 */
#pragma once

#include "pmcimage.h"

enum link_kind {
	LINK_UNKNOWN, /* as behind an indirect call */
	LINK_DIRECT,  /* the call goes to the callee's function */
	LINK_SKIPPED, /* it goes to another, which can reach the callee */
	/* It goes to another, which cannot reach the callee. */
	LINK_UNLIKELY, /* The callee has no frame, so the chain may be wrong. */
	LINK_IMPOSSIBLE /* The callee has a frame, so a file is wrong. */
};

struct link {
	enum link_kind kind;
	/*
	 * A place in that other function. If exactly one of its calls or jumps
	 * leads to the callee, the place is in that instruction and is_return
	 * is set.
	 */
	struct pmcimage_place other;
};

/*
 * Caches recent links. It serves one thread, and must not outlive the timeline.
 */
struct link_cache;

/* Returns NULL if out of memory. */
struct link_cache *link_cache_new(void);
void link_cache_free(struct link_cache *cache);

/* Whether memory has run out, so that some answers were LINK_UNKNOWN. */
bool link_cache_failed(const struct link_cache *cache);

/* The space in which the calls of `caller` by name are looked up. */
const struct pmcimage_space *links_space_of(struct pmcimage_view view,
    const struct pmcimage *caller);

/* Classifies two neighbouring places of a chain that was located in `view`. */
struct link link_classify(struct link_cache *cache, struct pmcimage_view view,
    struct pmcimage_place caller, struct pmcimage_place callee);

/*
 * These insert the skipped functions into the `*depth` places of a chain, as
 * long as there is room, and update `*depth`. The first looks just above the
 * leaf. The second does the rest: it reads neither the leaf, nor more of `view`
 * than the images in its spaces. They return false if out of memory.
 */
bool links_restore_leaf(struct link_cache *cache, struct pmcimage_view view,
    struct pmcimage_place places[PMCLOG_DEPTH_MAX], size_t *depth);
bool links_restore_callers(struct link_cache *cache, struct pmcimage_view view,
    struct pmcimage_place places[PMCLOG_DEPTH_MAX], size_t *depth);
