/*
 * Infers where a PIE lay from the addresses of its samples. Its bias is a
 * multiple of the page size, and puts each return address just after a call.
 * docs/addresses.md has the rule for when that leaves one answer.
 */
#ifndef LIBIMAGE_TIMELINE_INFER_H
#define LIBIMAGE_TIMELINE_INFER_H

#include "libimage/image/image.h"

/* An address that lay in no image. */
struct clue {
	uint64_t pc; /* less one, if it is a return address */
	bool is_return;
};

/* The vaddrs of an image that follow calls. All zero is empty. */
struct call_sites {
	uint64_t *all; /* by their places in a page, and then by vaddr */
	size_t count;
	const struct elf_layout *layout;
};

/* Fails only when memory runs out. Release them either way. */
bool call_sites_read(struct call_sites *sites, struct pmcimage *image);
void call_sites_release(struct call_sites *sites);

/* The clues are distinct and rising. Returns 0 unless one bias fits. */
uint64_t infer_bias(const struct call_sites *sites, const struct clue *clues,
    size_t count);

#endif
