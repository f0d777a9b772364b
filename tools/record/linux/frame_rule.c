/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libdw decodes a rule into DWARF expressions, and they are evaluated here. Its
 * own unwinder would decode the rule again for every frame of every sample.
 */
#include <dwarf.h>
#include <malloc.h>

#include "libpmclog/support/array.h"

#include "frame_rule.h"

/* rbx, rbp, rsp and r12 to r15 outlast a call. */
#define PRESERVED 0xf0c8

#define OPERANDS_MAX 16

/* libdw makes room for any register that a damaged table names. */
#define FRAME_BYTES_MAX 4096

/* With no operations, the register is unchanged or undefined. */
struct expression {
	Dwarf_Op *ops;
	size_t count;
	Dwarf_Op room[3];
};

static bool
expression_of(struct expression *expression, Dwarf_Frame *frame, int number)
{
	return (dwarf_frame_register(frame, number, expression->room,
		    &expression->ops, &expression->count) == 0);
}

static bool
is_saved_at(Dwarf_Frame *frame, int number, int64_t offset)
{
	struct expression saved;

	return (expression_of(&saved, frame, number) && saved.count == 2 &&
	    saved.ops[0].atom == DW_OP_call_frame_cfa &&
	    saved.ops[1].atom == DW_OP_plus_uconst &&
	    saved.ops[1].number == (uint64_t)offset);
}

/* One that aligns its stack copies its return address to such a frame. */
static bool
has_frame_pointer(Dwarf_Frame *frame)
{
	struct expression saved;
	Dwarf_Op *cfa;
	size_t count;

	if (dwarf_frame_cfa(frame, &cfa, &count) == 0 && count == 1 &&
	    cfa->atom == DW_OP_bregx && cfa->number == REGISTER_FP &&
	    cfa->number2 == 16)
		return (is_saved_at(frame, REGISTER_FP, -16) &&
		    is_saved_at(frame, REGISTER_PC, -8));
	return (expression_of(&saved, frame, REGISTER_FP) && saved.count == 2 &&
	    saved.ops[1].atom == DW_OP_breg0 + REGISTER_FP &&
	    saved.ops[1].number == 0);
}

struct frame_rule
frame_rule_find(Dwarf_CFI *table, uint64_t vaddr)
{
	struct frame_rule rule = { .frame = NULL };
	struct expression expression;

	if (table == NULL ||
	    dwarf_cfi_addrframe(table, vaddr, &rule.frame) != 0)
		return ((struct frame_rule){ .frame = NULL });
	if (dwarf_frame_info(rule.frame, NULL, NULL, &rule.is_signal) !=
		REGISTER_PC ||
	    malloc_usable_size(rule.frame) > FRAME_BYTES_MAX) {
		free(rule.frame);
		return ((struct frame_rule){ .frame = NULL });
	}
	for (int number = 0; number < REGISTER_COUNT; number++)
		if (!expression_of(&expression, rule.frame, number) ||
		    expression.count > 0)
			rule.changed |= REGISTER_BIT(number);
	rule.is_root = (rule.changed & REGISTER_BIT(REGISTER_PC)) == 0;
	rule.has_frame_pointer = has_frame_pointer(rule.frame);
	return (rule);
}

struct evaluation {
	const struct stack_copy *stack;
	const struct registers *registers;
	uint64_t cfa; /* the caller's stack pointer, as a rule */
	uint64_t operands[OPERANDS_MAX];
	size_t count;
};

static enum step
push(struct evaluation *e, uint64_t value)
{
	if (e->count == OPERANDS_MAX)
		return (STEP_FAILED);
	e->operands[e->count++] = value;
	return (STEP_TAKEN);
}

static enum step
push_register(struct evaluation *e, uint64_t number, uint64_t offset)
{
	if (number >= REGISTER_COUNT ||
	    (e->registers->known & REGISTER_BIT(number)) == 0)
		return (STEP_FAILED);
	return (push(e, e->registers->values[number] + offset));
}

/* These are the operators that compilers, linkers and OpenSSL use. */
static enum step
combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		break;
	case DW_OP_minus:
		*left -= right;
		break;
	case DW_OP_mul:
		*left *= right;
		break;
	case DW_OP_and:
		*left &= right;
		break;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		break;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		break;
	default:
		return (STEP_FAILED);
	}
	return (STEP_TAKEN);
}

static enum step
operate(struct evaluation *e, const Dwarf_Op *op)
{
	uint64_t *top;

	if (op->atom == DW_OP_call_frame_cfa)
		return (push(e, e->cfa));
	if (op->atom == DW_OP_bregx)
		return (push_register(e, op->number, op->number2));
	if (op->atom == DW_OP_regx)
		return (push_register(e, op->number, 0));
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return (push_register(e, op->atom - DW_OP_breg0, op->number));
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return (push(e, op->atom - DW_OP_lit0));
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return (push(e, op->number));
	if (e->count == 0)
		return (STEP_FAILED);
	top = &e->operands[e->count - 1];
	switch (op->atom) {
	case DW_OP_plus_uconst:
		*top += op->number;
		return (STEP_TAKEN);
	case DW_OP_deref:
		return (stack_copy_read(e->stack, *top, top) ? STEP_TAKEN :
							       STEP_CUT);
	case DW_OP_drop:
		e->count--;
		return (STEP_TAKEN);
	case DW_OP_stack_value:
		return (STEP_TAKEN);
	default:
		return (e->count-- < 2 ? STEP_FAILED :
					 combine(op->atom, top - 1, *top));
	}
}

static enum step
evaluate(struct evaluation *e, const Dwarf_Op *ops, size_t count,
    uint64_t *result)
{
	enum step step = STEP_TAKEN;

	e->count = 0;
	for (size_t i = 0; step == STEP_TAKEN && i < count; i++)
		step = operate(e, &ops[i]);
	if (step != STEP_TAKEN || e->count == 0)
		return (step == STEP_CUT ? STEP_CUT : STEP_FAILED);
	*result = e->operands[e->count - 1];
	return (STEP_TAKEN);
}

/*
 * Compilers leave the rule of a register as it is when an epilogue pops it. So
 * one that was saved below the stack pointer has its caller's value again.
 */
static enum step
restore(struct evaluation *e, Dwarf_Frame *frame, int number, uint64_t *value)
{
	struct expression saved;
	enum step step;
	uint8_t last;

	if (!expression_of(&saved, frame, number))
		return (STEP_FAILED);
	if ((step = evaluate(e, saved.ops, saved.count, value)) != STEP_TAKEN)
		return (step);
	last = saved.ops[saved.count - 1].atom;
	if (last == DW_OP_stack_value || last == DW_OP_regx)
		return (STEP_TAKEN);
	if (number != REGISTER_PC &&
	    *value < e->registers->values[REGISTER_SP]) {
		*value = e->registers->values[number];
		return ((e->registers->known & REGISTER_BIT(number)) != 0 ?
			STEP_TAKEN :
			STEP_FAILED);
	}
	return (stack_copy_read(e->stack, *value, value) ? STEP_TAKEN :
							   STEP_CUT);
}

enum step
frame_rule_apply(const struct frame_rule *rule, const struct stack_copy *stack,
    struct registers *registers)
{
	const uint32_t needed = REGISTER_BIT(REGISTER_SP) |
	    REGISTER_BIT(REGISTER_PC);
	struct evaluation e = { .stack = stack, .registers = registers };
	struct registers caller = *registers;
	enum step step = STEP_FAILED;
	Dwarf_Op *cfa;
	size_t count;

	if (dwarf_frame_cfa(rule->frame, &cfa, &count) != 0 ||
	    (step = evaluate(&e, cfa, count, &e.cfa)) != STEP_TAKEN)
		return (step);
	caller.values[REGISTER_SP] = e.cfa;
	caller.known &= PRESERVED;
	for (uint32_t left = rule->changed; left != 0; left &= left - 1) {
		int number = __builtin_ctz(left);

		step = restore(&e, rule->frame, number, &caller.values[number]);
		if (step == STEP_TAKEN)
			caller.known |= REGISTER_BIT(number);
		else if ((REGISTER_BIT(number) & needed) != 0)
			return (step);
		else
			caller.known &= ~REGISTER_BIT(number);
	}
	*registers = caller;
	return (STEP_TAKEN);
}
