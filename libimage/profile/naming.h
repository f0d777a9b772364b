/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns a place into frames, for profiles and for listings of records. */
#pragma once

#include "pmcimage.h"

/* All zero is the default. */
struct name_style {
	bool no_inlines, lines, no_demangle;
	bool no_inferred; /* do not restore the callers that a chain skipped */
	/*
	 * As pmcstat does, and instead of the above: use only the symbol table.
	 * Each address that has no symbol is then its own frame, and with
	 * leaf_addresses so is each leaf's.
	 */
	bool by_symbol, leaf_addresses;
	/* Each address has its own frames, with lines that are not in names. */
	bool by_address;
	bool by_line;	   /* instead, each line has */
	bool declarations; /* read them even with no inlines and no lines */
};

/*
 * Fills `frames` for `place`, outermost first. Returns their number, which is
 * at least 1, or -1 if out of memory. A frame with no function starts at the
 * logged address.
 */
int frames_of_place(const struct name_style *style, struct pmcimage_place place,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX]);

/* The frame's name, or image+0xstart, or [unknown]: a copy, or NULL. */
char *frame_label(const struct pmcimage_info *image,
    const struct pmcimage_frame *frame);
