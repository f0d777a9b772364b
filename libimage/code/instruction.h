/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes one instruction of x86 or arm64, as far as it matters to a stack. */
#pragma once

#include "libimage/elf/elflayout.h"

enum instruction_kind {
	INSTRUCTION_OTHER,
	INSTRUCTION_PADDING,
	INSTRUCTION_CALL,
	INSTRUCTION_JUMP,
	INSTRUCTION_BRANCH, /* a jump that may not be taken */
	INSTRUCTION_STOP,   /* a return or a trap */
	INSTRUCTION_SAVE_FP,
	INSTRUCTION_SET_FP,
	INSTRUCTION_RESTORE_FP,
	INSTRUCTION_PUSH /* any other growth of the stack, on x86 */
};

struct instruction {
	enum instruction_kind kind;
	unsigned size;
	/* Of a call, a jump or a branch. */
	bool is_indirect;
	uint64_t target; /* a vaddr, unless it is indirect */
};

/*
 * Decodes the instruction at `vaddr`, which starts the `size` bytes given.
 * Returns false if there is no valid one. calls_are_known(layout) must hold.
 */
bool instruction_decode(const struct elf_layout *layout, const uint8_t *bytes,
    size_t size, uint64_t vaddr, struct instruction *instruction);
