/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds valid return addresses: those that follow a call instruction. */
#pragma once

#include "libimage/image/image.h"

#include "instruction.h"

/* Enough bytes to recognize any call. */
#define CALL_SIZE_MAX 7

/* Whether the code of this architecture can be decoded. */
bool calls_are_known(const struct elf_layout *layout);

/*
 * Whether the `size` bytes before `end`, which is at `vaddr`, end in a call. If
 * so, sets `*call`.
 */
bool calls_decode_before(const struct elf_layout *layout, const uint8_t *end,
    size_t size, uint64_t vaddr, struct instruction *call);

/*
 * Calls `take` for each vaddr that follows a call, in ascending order. An image
 * that cannot be read has none. Fails if `take` does, or if out of memory.
 */
bool calls_list(struct pmcimage *image,
    bool (*take)(void *context, uint64_t vaddr), void *context);
