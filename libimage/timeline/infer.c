/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tries each bias that a few of the return addresses allow, against the rest.
 */
#include "libimage/code/calls.h"
#include "libpmclog/support/array.h"

#include "infer.h"

/* How many return addresses of a cluster propose biases. One must be true. */
#define ANCHORS 4

/* 1 in this many clues may be wrong, as a signal handler's caller is. */
#define TOLERANCE 10

/* How likely it may be that addresses of some other code fit as well. */
#define CHANCE_MAX 0.001

struct inference {
	const struct call_sites *sites;
	uint64_t code_size;
	size_t clusters;
	uint64_t answer;
	bool has_several;
};

static uint64_t
key_of(uint64_t vaddr)
{
	return (vaddr << 52 | vaddr >> 12);
}

static int
by_key(const void *left, const void *right)
{
	return (COMPARE(key_of(*(const uint64_t *)left),
	    key_of(*(const uint64_t *)right)));
}

static bool
add_site(void *context, uint64_t vaddr)
{
	struct call_sites *sites = context;

	return (ARRAY_ADD(sites->all, sites->count, &vaddr));
}

bool
call_sites_read(struct call_sites *sites, struct pmcimage *image)
{
	sites->layout = &image->layout;
	if (!calls_list(image, add_site, sites))
		return (false);
	if (sites->count > 0)
		qsort(sites->all, sites->count, sizeof(uint64_t), by_key);
	return (true);
}

void
call_sites_release(struct call_sites *sites)
{
	free(sites->all);
	*sites = (struct call_sites){ 0 };
}

/* The first site that does not come before vaddr. */
static size_t
find_site(const struct call_sites *sites, uint64_t vaddr)
{
	size_t at;

	BISECT(at, 0, sites->count, key_of(sites->all[at]) < key_of(vaddr));
	return (at);
}

static bool
fits(const struct call_sites *sites, struct clue clue, uint64_t bias)
{
	uint64_t vaddr = clue.pc - bias;
	size_t at;

	if (clue.is_return) {
		at = find_site(sites, vaddr + 1);
		return (at < sites->count && sites->all[at] == vaddr + 1);
	}
	return (elf_layout_has_code(sites->layout, vaddr));
}

/*
 * The first return address finds this many sites by chance, and each other one
 * meets a site as often as the code has them. A miss can be any of the clues.
 */
static bool
is_beyond_chance(const struct inference *inference, size_t hits, size_t misses,
    size_t count)
{
	double sites = (double)inference->sites->count;
	double step = inference->sites->layout->machine == MACHINE_X86 ? 1 : 4;
	double density = sites * step / (double)inference->code_size;
	double chance = sites * step / SMALL_PAGE * (double)inference->clusters;

	for (size_t i = 1; i < hits; i++)
		chance *= i <= misses ? density * (double)count : density;
	return (hits >= 2 && chance < CHANCE_MAX);
}

static void
try_bias(struct inference *inference, const struct clue *clues, size_t count,
    uint64_t bias)
{
	size_t hits = 0, misses = 0;

	for (size_t i = 0; i < count; i++) {
		if (fits(inference->sites, clues[i], bias))
			hits += clues[i].is_return;
		else if (++misses > count / TOLERANCE)
			return;
	}
	if (misses > hits / TOLERANCE ||
	    !is_beyond_chance(inference, hits, misses, count))
		return;
	inference->has_several |= inference->answer != 0;
	inference->answer = bias;
}

static void
try_anchor(struct inference *inference, const struct clue *clues, size_t count,
    uint64_t pc)
{
	const struct call_sites *sites = inference->sites;

	for (size_t i = find_site(sites, pc % SMALL_PAGE); i < sites->count &&
	     (pc - sites->all[i]) % SMALL_PAGE == 0 && !inference->has_several;
	     i++)
		if (pc > sites->all[i] &&
		    pc - sites->all[i] != inference->answer)
			try_bias(inference, clues, count, pc - sites->all[i]);
}

static void
try_cluster(struct inference *inference, const struct clue *clues, size_t count)
{
	size_t returns = 0, seen = 0;

	for (size_t i = 0; i < count; i++)
		returns += clues[i].is_return;
	for (size_t i = 0; i < count && returns >= 2; i++)
		if (clues[i].is_return && seen++ % (returns / ANCHORS + 1) == 0)
			try_anchor(inference, clues, count, clues[i].pc + 1);
}

/*
 * Clues that are farther apart than the code is long are of different things.
 */
static size_t
cluster_size(const struct clue *clues, size_t count, uint64_t span)
{
	size_t size = 1;

	while (size < count && clues[size].pc - clues[size - 1].pc <= span)
		size++;
	return (size);
}

uint64_t
infer_bias(const struct call_sites *sites, const struct clue *clues,
    size_t count)
{
	const struct elf_layout *layout = sites->layout;
	struct inference inference = { .sites = sites };
	uint64_t low = UINT64_MAX, high = 0;
	size_t size;

	for (size_t i = 0; i < layout->code_count; i++) {
		const struct elf_segment *code = &layout->code[i];

		inference.code_size += code->end - code->start;
		low = MIN(code->start, low);
		high = MAX(code->end, high);
	}
	for (size_t at = 0; at < count; at += size) {
		size = cluster_size(clues + at, count - at, high - low);
		inference.clusters += size >= 2;
	}
	for (size_t at = 0; at < count; at += size) {
		size = cluster_size(clues + at, count - at, high - low);
		try_cluster(&inference, clues + at, size);
	}
	return (inference.has_several ? 0 : inference.answer);
}
