/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Infers the bias of a PIE from the addresses of its samples. The bias is a
 * multiple of the page size, and puts each return address just after a call.
 * docs/addresses.md has the rule for when that leaves one answer.
 */
#pragma once

#include "libimage/image/image.h"

/* An address that was in no image. */
struct clue {
	uint64_t pc; /* minus one for a return address */
	bool is_return;
};

/* The vaddrs of an image that follow calls. All zero is empty. */
struct call_sites {
	uint64_t *all; /* by offset in a page, then by vaddr */
	size_t count;
	const struct elf_layout *layout;
};

/* Fails only if out of memory. Release them either way. */
bool call_sites_read(struct call_sites *sites, struct pmcimage *image);
void call_sites_release(struct call_sites *sites);

/*
 * `clues` are distinct and ascending. Returns 0 unless exactly one bias fits.
 */
uint64_t infer_bias(const struct call_sites *sites, const struct clue *clues,
    size_t count);
