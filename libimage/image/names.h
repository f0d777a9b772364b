/* SPDX-License-Identifier: BSD-2-Clause */
/* The sources of an image's names. Each is read when it is first needed. */
#pragma once

#include "libimage/dwarf/debuginfo.h"

#include "image.h"
#include "jitcode.h"

struct names {
	struct symbols symbols;
	struct spans functions; /* those that can be unwound */
	struct jit_code jit;

	/* Under the image's lock. */
	bool has_read_dwarf;
	struct debuginfo *dwarf;
	const char *dwarf_file;
};

/* The image must have been found. NULL means out of memory. */
struct names *names_of(struct pmcimage *image);

/*
 * Sets names->dwarf if there is any. The caller holds the image's lock. Fails
 * if out of memory.
 */
bool names_read_dwarf(struct pmcimage *image, struct names *names);

void names_free(struct names *names);
