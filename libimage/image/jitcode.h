/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The functions that a JIT compiler reports. It may reuse addresses, so each
 * function gets its own vaddrs, and a load says at which pcs it ran.
 */
#pragma once

#include "libimage/symtab/symbols.h"
#include "libpmclog/support/cursor.h"

#include "image.h"

struct jit_load {
	uint64_t start, size; /* pcs */
	uint64_t vaddr;
	uint64_t time;
};

/* All zero has no code. */
struct jit_code {
	struct jit_load *loads; /* in the order of the file */
	size_t count;
	uint64_t next_vaddr;
	enum {
		JIT_UNTIMED,
		JIT_NANOSECONDS,
		JIT_TICKS
	} clock;
	enum machine machine; /* MACHINE_OTHER if the file does not say */
};

/*
 * Reads the file of `image`, and records its flaws. The caller holds the
 * image's lock. Fails only if out of memory.
 */
bool jit_code_read(struct jit_code *code, struct pmcimage *image,
    struct symbols *symbols);

void jit_code_release(struct jit_code *code);

/* For the readers of the two formats. */

struct jit_reading {
	struct jit_code *code;
	struct pmcimage *image;
	struct symbols *symbols;
};

/* No function is larger, so all of them have vaddrs. */
#define JIT_SIZE_MAX ((uint64_t)1 << 30)
