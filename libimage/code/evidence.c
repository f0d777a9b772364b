/*
 * Gives each sampled address of an image a score, as docs/addresses.md lists
 * them. An edit moves only the code after it, so a file is judged by the range
 * of addresses with the worst total, and not as a whole.
 */
#include "libpmclog/support/array.h"

#include "calls.h"
#include "evidence.h"
#include "libimage/image/debugalone.h"
#include "machinecode.h"

/* Above 0, a score speaks against the file. */
#define SCORE_WRONG_CALLEE 8
#define SCORE_FALSE_RETURN 6
#define SCORE_DOUBTFUL_RETURN 2 /* a broken stack ends in any word */
#define SCORE_WITHIN_INSTRUCTION 2
#define SCORE_AT_INSTRUCTION (-1)
#define SCORE_CALLED_LEAF (-2)
#define SCORE_TRUE_RETURN (-8)

/* The total that refuses a file falls as a range has more of its samples. */
static const struct {
	unsigned one_in; /* of the image's samples are bad, at least */
	long total;
} refusing[] = { { .one_in = 8, .total = 16 }, { .one_in = 16, .total = 24 } };

#define REFUSING_WITH_FEW 48

/* Rarer addresses may be wild. */
#define RARE_IS_ONE_IN 256
#define SAMPLES_TO_REPEAT 64

/* Of the rare leaves, about so many are decoded. */
#define RARE_LEAVES 512

/*
 * Real leaves repeat at least so often. A log that only lists addresses, to
 * have them named, need not keep to the starts of instructions.
 */
#define REPEATED_IS_ONE_IN 16

/* Functions can look alike, so leaves confirm a file only if so many all fit.
 */
#define CONFIRMING_LEAVES 32

/* The addresses since the running total last fell to 0. */
struct range {
	long total;
	size_t bad_samples;
};

struct address *
evidence_count(struct evidence *evidence, struct pmcimage_place place)
{
	struct address_key key = { .vaddr = place.vaddr,
		.is_return = place.is_return };
	struct address *address;

	/* NOLINTNEXTLINE(clang-analyzer-core.*): it cannot split a word */
	HASH_FIND(hh, evidence->addresses, &key, sizeof(key), address);
	if (address == NULL) {
		if ((address = calloc(1, sizeof(*address))) == NULL)
			return (NULL);
		address->key = key;
		HASH_ADD(hh, evidence->addresses, key, sizeof(key), address);
		if (!HASH_ADDED(address)) {
			free(address);
			return (NULL);
		}
		evidence->leaves += !place.is_return;
	}
	evidence->leaf_samples += !place.is_return;
	address->samples++;
	return (address);
}

/*
 * Not every address above the leaf follows a call. A context or a signal
 * handler returns to a function's start, and an interrupt to any instruction
 * of a function that the next call names.
 */
static int
score_return(struct pmcimage *image, const struct address *address,
    bool *no_memory)
{
	struct pmcimage_place callee = address->callee;
	uint64_t vaddr = address->key.vaddr + 1;
	struct function_bounds bounds;
	struct target target;

	switch (machine_code_call_before(image, vaddr, &target, no_memory)) {
	case CALL_PRESENT:
		return (SCORE_TRUE_RETURN);
	case CALL_UNKNOWN:
		return (0);
	default:
		break;
	}
	bounds = machine_code_bounds(image, vaddr, no_memory);
	if (bounds.start == vaddr && bounds.end > vaddr)
		return (0);
	if (address->is_called == 0 &&
	    (address->has_caller > 0 ||
		(callee.image != NULL &&
		    machine_code_has_frame(callee.image, callee.vaddr,
			no_memory))))
		return (SCORE_FALSE_RETURN);
	return (SCORE_DOUBTFUL_RETURN);
}

/* A leaf of a heap log is the last byte of its call to the allocator. */
static int
score_leaf(struct pmcimage *image, const struct address *address,
    bool *no_memory)
{
	uint64_t vaddr = address->key.vaddr;
	struct function_bounds bounds = machine_code_bounds(image, vaddr,
	    no_memory);
	const struct function *function = machine_code_function(image, bounds,
	    no_memory);
	struct target target;

	if (!function->is_decoded)
		return (0);
	if ((function->bytes[vaddr - bounds.start] & BYTE_STARTS_INSTRUCTION) ==
	    0)
		return (machine_code_call_before(image, vaddr + 1, &target,
			    no_memory) == CALL_PRESENT ?
			SCORE_AT_INSTRUCTION :
			SCORE_WITHIN_INSTRUCTION);
	if (address->is_called > 0)
		return (SCORE_CALLED_LEAF);
	return (image->layout.machine == MACHINE_X86 ? SCORE_AT_INSTRUCTION :
						       0);
}

static int
score_of(struct pmcimage *image, const struct address *address, bool *no_memory)
{
	if (address->is_refuted > address->samples / 2)
		return (SCORE_WRONG_CALLEE);
	return (address->key.is_return ?
		score_return(image, address, no_memory) :
		score_leaf(image, address, no_memory));
}

static bool
is_rare(const struct evidence *evidence, const struct address *address)
{
	return (address->samples < evidence->samples / RARE_IS_ONE_IN ||
	    (address->samples == 1 && evidence->samples >= SAMPLES_TO_REPEAT));
}

static int
by_vaddr(const struct address *a, const struct address *b)
{
	int order = COMPARE(a->key.vaddr, b->key.vaddr);

	return (order != 0 ? order :
			     COMPARE(a->key.is_return, b->key.is_return));
}

/* A debug file alone has only its line tables to show. */
static bool
rows_refute(const struct evidence *evidence, struct pmcimage *image,
    bool *no_memory)
{
	struct row_check rows = { .count = HASH_COUNT(evidence->addresses) };

	for (const struct address *address = evidence->addresses;
	     address != NULL && !rows.refutes; address = address->hh.next)
		if (address->key.is_return && address->has_caller > 0 &&
		    address->samples >= evidence->samples / RARE_IS_ONE_IN)
			*no_memory |= !row_check_add(&rows, image,
			    address->key.vaddr + 1);
	return (rows.refutes);
}

static void
extend(struct range *range, int score, size_t samples)
{
	range->total += score;
	range->bad_samples += score > 0 ? samples : 0;
	if (range->total <= 0)
		*range = (struct range){ 0 };
}

/* With few bad samples, a range must reach `limit`. */
static void
weigh_range(struct weights *weights, struct range range, size_t samples,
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
    bool checks_leaves, bool *no_memory)
{
	size_t stride = evidence->leaves / RARE_LEAVES + 1, rare_leaves = 0;
	struct range frequent = { 0 }, all = { 0 };
	struct weights weights = { 0 };
	long sum = 0;
	size_t true_returns = 0, fitting_leaves = 0, misfitting_leaves = 0;

	for (const struct address *address = evidence->addresses;
	     address != NULL && !weights.refute; address = address->hh.next) {
		bool rare = is_rare(evidence, address);
		bool is_rare_leaf = rare && !address->key.is_return;
		size_t samples = address->samples * (is_rare_leaf ? stride : 1);
		int score, sure;

		weights.confirm |= address->is_confirmed > 0;
		if (is_rare_leaf && rare_leaves++ % stride != 0)
			continue;
		score = score_of(image, address, no_memory);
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
    bool is_suspect, bool *no_memory)
{
	size_t repeats = evidence->leaf_samples - evidence->leaves;

	if (evidence->addresses == NULL || !calls_are_known(&image->layout))
		return ((struct weights){ 0 });
	HASH_SORT(evidence->addresses, by_vaddr);
	if (!machine_code_exists(image, no_memory))
		return ((struct weights){
		    .refute = rows_refute(evidence, image, no_memory) });
	return (weigh_code(evidence, image,
	    is_suspect ||
		repeats * REPEATED_IS_ONE_IN >= evidence->leaf_samples,
	    no_memory));
}

void
evidence_release(struct evidence *evidence)
{
	HASH_RELEASE(evidence->addresses, free);
}
