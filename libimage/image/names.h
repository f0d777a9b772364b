/* SPDX-License-Identifier: BSD-2-Clause */
/* The sources of an image's names. Each is read when it is first needed. */
#pragma once

#include "libimage/dwarf/debuginfo.h"
#include "libimage/elf/gotable.h"

#include "image.h"
#include "jitcode.h"

struct names {
	struct symbols symbols;
	struct spans functions; /* those that can be unwound */
	struct jit_code jit;
	struct go_table *go; /* or NULL */

	/* Set by names_read_dwarf(). */
	atomic_bool has_read_dwarf;
	struct debuginfo *dwarf;
	const char *dwarf_file;
};

/* The image must have been found. NULL means out of memory. */
struct names *names_of(struct pmcimage *image);

/* Sets names->dwarf if there is any. Fails if out of memory. */
bool names_read_dwarf(struct pmcimage *image, struct names *names);

/*
 * Finds every file that the DWARF of `image` refers to, for an archive. Fails
 * only if out of memory.
 */
bool names_find_linked_files(struct pmcimage *image);

/*
 * Whether a signal handler returns to `vaddr`. No call precedes such an
 * address, so it is looked up as it is.
 */
bool names_has_trampoline_at(const struct names *names, uint64_t vaddr);

void names_free(struct names *names);
