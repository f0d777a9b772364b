/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The rule of .eh_frame for one address of x86-64 code: how to get from that
 * function's registers to its caller's.
 */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* DWARF's numbers. */
enum {
	REGISTER_AX = 0,
	REGISTER_CX = 2,
	REGISTER_FP = 6,
	REGISTER_SP = 7,
	REGISTER_PC = 16,
	REGISTER_COUNT
};

#define REGISTER_BIT(number) ((uint32_t)1 << (number))
#define ALL_REGISTERS (REGISTER_BIT(REGISTER_COUNT) - 1)

struct registers {
	uint64_t values[REGISTER_COUNT];
	uint32_t known; /* a bit for each */
};

/* The innermost bytes of a thread's stack. */
struct stack_copy {
	uint64_t start;
	const uint8_t *bytes;
	size_t size;
};

/* Returns false if the word at `address` was not copied. */
static inline bool
stack_copy_read(const struct stack_copy *stack, uint64_t address,
    uint64_t *word)
{
	if (stack->size < sizeof(*word) ||
	    address - stack->start > stack->size - sizeof(*word))
		return (false);
	memcpy(word, stack->bytes + (address - stack->start), sizeof(*word));
	return (true);
}

struct frame_rule {
	Dwarf_Frame *frame; /* to free; NULL if no table has the address */
	bool is_stub;	    /* it has none, but lies in a PLT */
	bool is_root;	    /* where a thread starts, with no caller */
	bool is_signal;	    /* its caller was interrupted, and made no call */
	bool has_frame_pointer; /* that points to its caller's */
	uint32_t changed;	/* the registers that it has a rule for */
};

enum step {
	STEP_TAKEN,
	STEP_CUT, /* it needs bytes that were not copied */
	STEP_FAILED
};

/* The rule for `vaddr`. `table` may be NULL. */
struct frame_rule frame_rule_find(Dwarf_CFI *table, uint64_t vaddr);

/* Replaces `registers` with the caller's, if the step is taken. */
enum step frame_rule_apply(const struct frame_rule *rule,
    const struct stack_copy *stack, struct registers *registers);
