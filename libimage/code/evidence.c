/* SPDX-License-Identifier: BSD-2-Clause */
/* Scores addresses by the rules in docs/addresses.md. */
#include "libimage/image/debugfile.h"
#include "libpmclog/support/array.h"

#include "calls.h"
#include "evidence.h"
#include "machinecode.h"

/* Above 0, a score speaks against the file. */
#define SCORE_WRONG_CALLEE 8
#define SCORE_FALSE_RETURN 6
#define SCORE_DOUBTFUL_RETURN 2 /* a broken stack ends in any word */
#define SCORE_WITHIN_INSTRUCTION 2
#define SCORE_AT_INSTRUCTION (-1)
#define SCORE_CALLED_LEAF (-2)
#define SCORE_TRUE_RETURN (-8)

/* The more samples a range has, the lower the total that rejects a file. */
static const struct {
	unsigned one_in; /* of the image's samples are bad, at least */
	long total;
} refusing[] = { { .one_in = 8, .total = 16 }, { .one_in = 16, .total = 24 } };

#define REFUSING_WITH_FEW 48

/* Rarer addresses may be wild. */
#define RARE_IS_ONE_IN 256
#define SAMPLES_TO_REPEAT 64

/* About this many rare leaves are decoded. */
#define RARE_LEAVES 512

/*
 * Real leaves repeat at least this often. A log that only lists addresses, to
 * have them named, need not keep to the starts of instructions.
 */
#define REPEATED_IS_ONE_IN 16

/*
 * Functions can look alike, so leaves confirm a file only if this many all fit.
 */
#define CONFIRMING_LEAVES 32

/* The addresses since the running total last fell to 0. */
struct score_range {
	long total;
	size_t bad_samples;
};

struct address *
evidence_count(struct evidence *evidence, struct pmcimage_place place)
{
	struct address new = { .key = { .vaddr = place.vaddr,
				   .is_return = place.is_return } };
	uint32_t row = numbering_add(&evidence->keys,
	    (struct numbering_key){ .wide = place.vaddr,
		.narrow = place.is_return });

	if (row >= evidence->count) {
		if (row == TABLE_NO_ROW ||
		    !ARRAY_ADD(evidence->addresses, evidence->count, &new))
			return (NULL);
		evidence->leaves += !place.is_return;
	}
	evidence->leaf_samples += !place.is_return;
	evidence->addresses[row].samples++;
	return (&evidence->addresses[row]);
}

/*
 * Not every address above the leaf follows a call. A context or a signal
 * handler returns to a function's start, and an interrupt to any instruction
 * of a function that the next call names.
 */
static int
score_return(struct pmcimage *image, const struct address *address,
    bool *out_of_memory)
{
	struct pmcimage_place callee = address->callee;
	uint64_t vaddr = address->key.vaddr + 1;
	struct function_bounds bounds;
	struct target target;

	switch (machine_code_call_before(image, vaddr, &target,
	    out_of_memory)) {
	case CALL_PRESENT:
		return (SCORE_TRUE_RETURN);
	case CALL_UNKNOWN:
		return (0);
	default:
		break;
	}
	bounds = machine_code_bounds(image, vaddr, out_of_memory);
	if (bounds.start == vaddr && bounds.end > vaddr)
		return (0);
	if (address->is_called == 0 &&
	    (address->has_caller > 0 ||
		(callee.image != NULL &&
		    machine_code_has_frame(callee.image, callee.vaddr,
			out_of_memory))))
		return (SCORE_FALSE_RETURN);
	return (SCORE_DOUBTFUL_RETURN);
}

/* A leaf of a heap log is the last byte of its call to the allocator. */
static int
score_leaf(struct pmcimage *image, const struct address *address,
    bool *out_of_memory)
{
	uint64_t vaddr = address->key.vaddr;
	struct function_bounds bounds = machine_code_bounds(image, vaddr,
	    out_of_memory);
	const struct function *function = machine_code_function(image, bounds,
	    out_of_memory);
	struct target target;

	if (!function->is_decoded)
		return (0);
	if ((function->bytes[vaddr - bounds.start] & BYTE_STARTS_INSTRUCTION) ==
	    0)
		return (machine_code_call_before(image, vaddr + 1, &target,
			    out_of_memory) == CALL_PRESENT ?
			SCORE_AT_INSTRUCTION :
			SCORE_WITHIN_INSTRUCTION);
	if (address->is_called > 0)
		return (SCORE_CALLED_LEAF);
	return (image->layout.machine == MACHINE_X86 ? SCORE_AT_INSTRUCTION :
						       0);
}

static int
score_of(struct pmcimage *image, const struct address *address,
    bool *out_of_memory)
{
	if (address->is_refuted > address->samples / 2)
		return (SCORE_WRONG_CALLEE);
	return (address->key.is_return ?
		score_return(image, address, out_of_memory) :
		score_leaf(image, address, out_of_memory));
}

static bool
is_rare(const struct evidence *evidence, const struct address *address)
{
	return (address->samples < evidence->samples / RARE_IS_ONE_IN ||
	    (address->samples == 1 && evidence->samples >= SAMPLES_TO_REPEAT));
}

static int
by_vaddr(const void *left, const void *right)
{
	const struct address *a = left, *b = right;
	int order = COMPARE(a->key.vaddr, b->key.vaddr);

	return (order != 0 ? order :
			     COMPARE(a->key.is_return, b->key.is_return));
}

/* A debug file alone has only its line tables to show. */
static bool
rows_refute(const struct evidence *evidence, struct pmcimage *image,
    bool *out_of_memory)
{
	struct row_check rows = { .count = evidence->count };

	for (const struct address *address = evidence->addresses;
	     address < evidence->addresses + evidence->count && !rows.refutes;
	     address++)
		if (address->key.is_return && address->has_caller > 0 &&
		    address->samples >= evidence->samples / RARE_IS_ONE_IN)
			*out_of_memory |= !row_check_add(&rows, image,
			    address->key.vaddr + 1);
	return (rows.refutes);
}

static void
extend(struct score_range *range, int score, size_t samples)
{
	range->total += score;
	range->bad_samples += score > 0 ? samples : 0;
	if (range->total <= 0)
		*range = (struct score_range){ 0 };
}

/* With few bad samples, a range must reach `limit`. */
static void
weigh_range(struct weights *weights, struct score_range range, size_t samples,
    long limit)
{
	for (size_t i = nitems(refusing); i-- > 0;)
		if (range.bad_samples * refusing[i].one_in >= samples)
			limit = refusing[i].total;
	weights->refute |= range.total >= limit;
	weights->raise_doubt |= range.total >= limit / 2;
}

/*
 * There are two ranges. Rare addresses do not count against the file in the
 * first. Rare leaves do in the second, which needs many bad samples.
 */
static struct weights
weigh_code(const struct evidence *evidence, struct pmcimage *image,
    bool checks_leaves, bool *out_of_memory)
{
	size_t stride = evidence->leaves / RARE_LEAVES + 1, rare_leaves = 0;
	struct score_range frequent = { 0 }, all = { 0 };
	struct weights weights = { 0 };
	long sum = 0;
	size_t true_returns = 0, fitting_leaves = 0, misfitting_leaves = 0;

	for (const struct address *address = evidence->addresses;
	     address < evidence->addresses + evidence->count && !weights.refute;
	     address++) {
		bool rare = is_rare(evidence, address);
		bool is_rare_leaf = rare && !address->key.is_return;
		size_t samples = address->samples * (is_rare_leaf ? stride : 1);
		int score, sure;

		weights.confirm |= address->is_confirmed > 0;
		if (is_rare_leaf && rare_leaves++ % stride != 0)
			continue;
		score = score_of(image, address, out_of_memory);
		if (score == SCORE_WITHIN_INSTRUCTION &&
		    !address->key.is_return && !checks_leaves)
			continue;
		true_returns += score == SCORE_TRUE_RETURN;
		fitting_leaves += !address->key.is_return && score < 0;
		misfitting_leaves += !address->key.is_return && score > 0;
		sure = rare ? MIN(score, 0) : score;
		sum += sure;
		weights.object |= sure > 0;
		extend(&frequent, sure, samples);
		extend(&all, is_rare_leaf ? score : sure, samples);
		weigh_range(&weights, frequent, evidence->samples,
		    REFUSING_WITH_FEW);
		weigh_range(&weights, all, evidence->samples, LONG_MAX);
	}
	weights.raise_doubt |= sum >= SCORE_FALSE_RETURN;
	weights.confirm |= true_returns >= 2 ||
	    (fitting_leaves >= CONFIRMING_LEAVES && misfitting_leaves == 0);
	return (weights);
}

struct weights
evidence_weigh(struct evidence *evidence, struct pmcimage *image,
    bool is_suspect, bool *out_of_memory)
{
	size_t repeats = evidence->leaf_samples - evidence->leaves;

	if (evidence->count == 0 || !calls_are_known(&image->layout))
		return ((struct weights){ 0 });
	qsort(evidence->addresses, evidence->count, sizeof(struct address),
	    by_vaddr);
	if (!machine_code_exists(image, out_of_memory))
		return ((struct weights){
		    .refute = rows_refute(evidence, image, out_of_memory) });
	return (weigh_code(evidence, image,
	    is_suspect ||
		repeats * REPEATED_IS_ONE_IN >= evidence->leaf_samples,
	    out_of_memory));
}

void
evidence_release(struct evidence *evidence)
{
	numbering_release(&evidence->keys);
	free(evidence->addresses);
	*evidence = (struct evidence){ .addresses = NULL };
}
