/* Decodes the stubs of a PLT, as lld and GNU ld write them. */
#ifndef LIBIMAGE_ELF_STUBS_H
#define LIBIMAGE_ELF_STUBS_H

#include "libpmclog/support/cursor.h"

/* Stubs start on multiples of this, and are no longer than that. */
#define STUB_ALIGNMENT 4
#define STUB_SIZE_MAX 32

struct stub_site {
	uint16_t machine; /* as in an ELF header */
	uint64_t vaddr;
	uint64_t got; /* which i386 keeps in a register */
};

/*
 * If a stub starts at the cursor, returns the address of the GOT slot that it
 * jumps through, and moves past what tells that. Otherwise it returns 0.
 */
uint64_t stub_slot(struct cursor *, struct stub_site);

#endif
