/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The DWARF of one image, with no libdwarf types. Once it is open, threads may
 * share it. They wait for each other only within one unit.
 */
#pragma once

#include <pthread.h>

#include "libimage/elf/elffile.h"
#include "libimage/symtab/spans.h"
#include "pmcimage.h"

struct debuginfo;

/* A reference to another file with DWARF. */
struct dwarf_link {
	enum {
		DWARF_LINK_SHARED,  /* what dwz -m has moved out */
		DWARF_LINK_PACKAGE, /* the name is a suffix for the image's */
		DWARF_LINK_UNIT
	} kind;
	const char *name;
	const char *directory; /* the compiler's, or NULL */
	const char *build_id;  /* in hex; or empty */
};

/* Reads `file` and returns true, if it is the one that was referred to. */
typedef bool dwarf_accept_function(void *search, struct elf_file *file);

struct dwarf_finder {
	/*
	 * Passes `search` and each file that `link` could mean to `accept`,
	 * until that takes one. Fails only if out of memory.
	 */
	bool (*find)(void *context, const struct dwarf_link *link,
	    dwarf_accept_function *accept, void *search);
	void *context;
	/* Held around `find`. Only debuginfo_open()'s caller may hold it. */
	pthread_mutex_t *lock;
};

bool debuginfo_is_in(const struct elf_file *file);

/* If false, the DWARF of `file` refers to no other file. */
bool debuginfo_may_have_links(const struct elf_file *file);

/*
 * Lists the units, without reading them. `file` may
 * then be closed, but `functions`, the ranges from .eh_frame, must stay valid.
 * Returns NULL if out of memory.
 */
struct debuginfo *debuginfo_open(struct elf_file *file,
    const struct spans *functions, struct dwarf_finder finder);
void debuginfo_free(struct debuginfo *info);

/*
 * Searches for all split units, and not only for those that were hit. Fails
 * only if out of memory.
 */
bool debuginfo_follow_links(struct debuginfo *info);

/*
 * As pmcimage_frames_at(), except that the first frame may have only a
 * position.
 */
int debuginfo_frames(struct debuginfo *info, uint64_t vaddr, unsigned flags,
    struct pmcimage_frame *frames);

/* As pmcimage_symbol_at(), for the part of a function that holds `vaddr`. */
int debuginfo_symbol(struct debuginfo *info, uint64_t vaddr,
    struct pmcimage_symbol *symbol);

/* As pmcimage_source_at(), on a source that is all zero. Free its lines. */
int debuginfo_source(struct debuginfo *info, uint64_t vaddr, const char *file,
    struct pmcimage_source *source);

enum row_verdict {
	ROW_UNKNOWN, /* no line table has the byte before it */
	ROW_STARTS,
	ROW_CONTINUES
};

/* Whether a row of a line table starts at `vaddr`, or a sequence ends there. */
bool debuginfo_row_at(struct debuginfo *info, uint64_t vaddr,
    enum row_verdict *verdict);

/* Whether any damaged data has been skipped so far. */
bool debuginfo_is_damaged(const struct debuginfo *info);

/* Whether `vaddr` may lie in a unit of a version that libdwarf cannot read. */
bool debuginfo_may_be_too_new(const struct debuginfo *info, uint64_t vaddr);
