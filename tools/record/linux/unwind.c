/* SPDX-License-Identifier: BSD-2-Clause */
/* Walks a copied stack, and goes on along the kernel's chain past its end. */
#include "libpmclog/support/array.h"

#include "unwind.h"

#define WORD sizeof(uint64_t)

/* A stub and the head of its PLT push at most this many words, none of code. */
#define STUB_PUSHES_MAX 2

/* A frame pointer that is further above the stack pointer is taken for data. */
#define STACK_SIZE_USUAL ((uint64_t)8 << 20)

/* A caller by a frame pointer is true once tables have given so many more. */
#define CONFIRMING_STEPS 2

#define SYSCALL_SIZE 2

enum ending {
	ENDING_NONE,
	ENDING_FOUND, /* the root, or the last caller that can be found */
	ENDING_CUT,
	ENDING_GARBAGE /* a table leads out of the code */
};

struct walk {
	struct unwind_tables *tables;
	const struct sampled_thread *thread;
	const struct user_state *state;
	struct registers registers; /* of the last frame in pcs */
	struct region region;	    /* that holds it */
	bool is_interrupted;	    /* there, so its pc is no return address */
	uint64_t *pcs;
	size_t depth, depth_max;
	size_t before_guess; /* the depth at the last step by a frame pointer */
};

/* arm64 signs return addresses in their top bits. */
static bool
find_code(struct walk *walk, uint64_t pc)
{
	const struct region *region;

	if (pc >= walk->region.start && pc < walk->region.end &&
	    walk->region.binary != NULL)
		return (true);
	if (HOST_SIGNS_RETURNS)
		pc &= ((uint64_t)1 << 48) - 1;
	if ((region = sampled_region(walk->thread, pc)) != NULL)
		walk->region = *region;
	return (region != NULL);
}

/*
 * Adds a caller, unless it is not code. A reader looks one byte before each
 * caller, so one that was interrupted gains a byte.
 */
static bool
add_caller(struct walk *walk, uint64_t pc, bool is_interrupted)
{
	if (!find_code(walk, pc + is_interrupted - 1))
		return (false);
	walk->is_interrupted = is_interrupted;
	walk->pcs[walk->depth++] = pc + is_interrupted;
	return (true);
}

static const struct frame_rule *
rule_at(struct walk *walk, uint64_t pc)
{
	return (unwind_tables_find(walk->tables, walk->thread->task->pid,
	    &walk->region, pc));
}

/*
 * glibc's rules for clone(2) end before the system call, since they do not hold
 * for the child. They hold for the parent, to which the call does not give 0.
 */
static const struct frame_rule *
last_rule(struct walk *walk)
{
	const uint64_t *values = walk->registers.values;
	uint64_t pc = walk->pcs[walk->depth - 1];
	const struct frame_rule *rule = rule_at(walk, pc - (walk->depth > 1));

	if (rule->frame == NULL && walk->depth == 1 &&
	    values[REGISTER_CX] == pc && values[REGISTER_AX] != 0 &&
	    pc - walk->region.start > SYSCALL_SIZE)
		return (rule_at(walk, pc - SYSCALL_SIZE - 1));
	return (rule);
}

/*
 * The index of the caller that the kernel found through the frame pointer of
 * the last frame, or 0 if the kernel did not come that way.
 */
static size_t
index_in_kernel_chain(const struct walk *walk)
{
	const struct user_state *state = walk->state;
	uint64_t fp = state->registers.values[REGISTER_FP], pc;

	if ((walk->registers.known & REGISTER_BIT(REGISTER_FP)) == 0)
		return (0);
	for (size_t i = 1; i <= state->depth; i++) {
		if (fp == walk->registers.values[REGISTER_FP])
			return (i);
		if (i == state->depth ||
		    !stack_copy_read(&state->stack, fp + WORD, &pc) ||
		    pc != state->pcs[i] ||
		    !stack_copy_read(&state->stack, fp, &fp))
			break;
	}
	return (0);
}

/*
 * The kernel follows what it takes for frame pointers as far as they lead. With
 * `checks_rules`, its chain ends at a function that is known to have none.
 */
static enum ending
follow_kernel_chain(struct walk *walk, size_t index, bool checks_rules)
{
	const struct user_state *state = walk->state;

	for (; walk->depth < walk->depth_max; index++) {
		const struct frame_rule *rule = checks_rules ? last_rule(walk) :
							       NULL;
		bool has_rule = rule != NULL && rule->frame != NULL;

		if (has_rule && rule->is_root)
			return (ENDING_FOUND);
		if ((has_rule && !rule->has_frame_pointer) ||
		    (index == state->depth && state->is_at_limit))
			return (ENDING_CUT);
		if (index == state->depth ||
		    !add_caller(walk, state->pcs[index], false))
			return (has_rule ? ENDING_CUT : ENDING_FOUND);
	}
	return (ENDING_NONE);
}

static enum ending
step_by_rule(struct walk *walk, const struct frame_rule *rule)
{
	const uint64_t *values = walk->registers.values;
	uint64_t sp = values[REGISTER_SP];
	size_t index;

	if (rule->is_root)
		return (ENDING_FOUND);
	switch (frame_rule_apply(rule, &walk->state->stack, &walk->registers)) {
	case STEP_CUT:
		index = index_in_kernel_chain(walk);
		return (index == 0 ? ENDING_CUT :
				     follow_kernel_chain(walk, index, true));
	case STEP_FAILED:
		return (ENDING_CUT);
	default:
		break;
	}
	/* A signal's handler may have a stack of its own. */
	if (!rule->is_signal &&
	    values[REGISTER_SP] < sp + !walk->is_interrupted)
		return (ENDING_GARBAGE);
	return (add_caller(walk, values[REGISTER_PC], rule->is_signal) ?
		ENDING_NONE :
		ENDING_GARBAGE);
}

static enum ending
step_out_of_stub(struct walk *walk)
{
	uint64_t *values = walk->registers.values;

	for (int pushes = 0; pushes <= STUB_PUSHES_MAX; pushes++) {
		if (!stack_copy_read(&walk->state->stack, values[REGISTER_SP],
			&values[REGISTER_PC]))
			return (ENDING_CUT);
		values[REGISTER_SP] += WORD;
		if (add_caller(walk, values[REGISTER_PC], false))
			return (ENDING_NONE);
	}
	return (ENDING_FOUND);
}

/* A runtime such as Go's has frame pointers from one stack to another. */
static enum ending
step_by_frame_pointer(struct walk *walk)
{
	const struct stack_copy *stack = &walk->state->stack;
	uint64_t *values = walk->registers.values;
	uint64_t fp = values[REGISTER_FP], sp = values[REGISTER_SP];
	size_t index;

	if ((walk->registers.known & REGISTER_BIT(REGISTER_FP)) == 0)
		return (ENDING_CUT);
	if (fp == 0 || fp % WORD != 0)
		return (ENDING_FOUND);
	if (fp >= sp &&
	    stack_copy_read(stack, fp + WORD, &values[REGISTER_PC]) &&
	    stack_copy_read(stack, fp, &values[REGISTER_FP])) {
		values[REGISTER_SP] = fp + 2 * WORD;
		walk->registers.known = REGISTER_BIT(REGISTER_FP) |
		    REGISTER_BIT(REGISTER_SP) | REGISTER_BIT(REGISTER_PC);
		walk->before_guess = walk->depth;
		return (add_caller(walk, values[REGISTER_PC], false) ?
			ENDING_NONE :
			ENDING_FOUND);
	}
	if ((index = index_in_kernel_chain(walk)) != 0)
		return (follow_kernel_chain(walk, index, true));
	return (fp - sp < STACK_SIZE_USUAL ? ENDING_CUT : ENDING_FOUND);
}

static enum ending
walk_copy(struct walk *walk)
{
	enum ending ending = ENDING_NONE;

	while (ending == ENDING_NONE && walk->depth < walk->depth_max) {
		const struct frame_rule *rule = last_rule(walk);

		if (rule->frame != NULL)
			ending = step_by_rule(walk, rule);
		else if (rule->is_stub && walk->is_interrupted)
			ending = step_out_of_stub(walk);
		else
			ending = step_by_frame_pointer(walk);
	}
	return (ending);
}

/*
 * Code with no table may use its frame pointer for data. If the tables lead
 * nowhere from the caller that it gave, that caller was false. Otherwise they
 * lead nowhere at a true root that they do not mark, as of a coroutine.
 */
size_t
unwind(struct unwind_tables *tables, const struct sampled_thread *thread,
    const struct user_state *state, uint64_t *pcs, size_t depth_max)
{
	struct walk walk = { .tables = tables,
		.thread = thread,
		.state = state,
		.registers = state->registers,
		.is_interrupted = true,
		.pcs = pcs,
		.depth = 1,
		.depth_max = depth_max };
	enum ending ending;

	pcs[0] = state->pcs[0];
	if (!find_code(&walk, pcs[0]))
		return (1);
	ending = state->registers.known == 0 ?
	    follow_kernel_chain(&walk, 1, false) :
	    walk_copy(&walk);
	if (ending == ENDING_GARBAGE && walk.before_guess != 0 &&
	    walk.depth - walk.before_guess <= CONFIRMING_STEPS) {
		walk.depth = walk.before_guess;
		ending = ENDING_CUT;
	}
	if (ending == ENDING_CUT)
		pcs[walk.depth++] = PMCLOG_PC_CUT;
	return (walk.depth);
}
