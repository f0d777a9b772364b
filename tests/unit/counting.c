/* The steps from a chain to sorted stacks, each against a plain count. */
#include "libimage/profile/counting/chain_cache.h"
#include "libimage/profile/counting/raw_stacks.h"
#include "libimage/profile/places.h"

#include "unit.h"

/* Addresses that stand for images and spaces, and are never followed. */
static uint64_t things[3];

/* Distinct numbers give chains that differ, often in one member alone. */
static struct chain
chain_number(uint32_t number, uint64_t pcs[8])
{
	struct chain chain = { { (void *)&things[number % 2],
				   (void *)&things[number / 2 % 2],
				   (void *)&things[number / 4 % 2] },
		pcs, 1 + number / 8 % 8, number / 64 % 2 };

	memset(pcs, 0, 8 * sizeof(*pcs));
	pcs[number % chain.depth] = number / 128;
	return (chain);
}

static void
add_chain(struct table *table, const struct chain *chain, uint64_t count)
{
	uint64_t key[4 + 8] = { (uintptr_t)chain->view.kernel,
		(uintptr_t)chain->view.user, (uintptr_t)chain->view.jit,
		chain->group };

	memcpy(key + 4, chain->pcs, chain->depth * sizeof(*key));
	table_add(table, key, (4 + chain->depth) * sizeof(*key), count);
}

TEST(the_cache_gives_back_every_chain_with_its_count)
{
	struct chain_cache *cache = SOME(calloc(1, sizeof(*cache)));
	struct table balance = { 0 };
	uint64_t seed = 1, pcs[CHAIN_CACHE_BATCH][8];

	for (int round = 0; round < 5; round++) {
		const struct counted_chain *counted = NULL;
		size_t hits = 0;

		while (!chain_cache_is_full(cache)) {
			struct chain chain = chain_number(random_below(&seed,
							      50000),
			    pcs[cache->waiting]);

			*chain_cache_room(cache) = chain;
			chain_cache_count(cache);
			add_chain(&balance, &chain, 1);
		}
		chain_cache_flush(cache);
		while ((counted = chain_cache_next(cache, counted)) != NULL) {
			add_chain(&balance, &counted->chain, -counted->count);
			hits += counted->count - 1;
		}
		assert_true(hits > 1000);
		chain_cache_clear(cache);
	}
	for (uint32_t i = 0; i < balance.row_count; i++)
		assert_int_equal(balance.rows[i].count, 0);
	table_release(&balance);
	free(cache);
}

static struct pmcimage_place
some_place(uint64_t *seed, uint32_t vaddrs)
{
	uint64_t vaddr = random_below(seed, vaddrs);

	return ((struct pmcimage_place){ (void *)&things[random_below(seed, 3)],
	    vaddr << 8 * (vaddr % 8), random_below(seed, 2) });
}

TEST(raw_stacks_stacks_keep_their_places_and_counts)
{
	struct raw_stacks raw = { { 0 } };
	struct table balance = { 0 };
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];
	struct place key[PMCLOG_DEPTH_MAX];
	uint64_t seed = 1;

	for (int i = 1; i <= 20000; i++) {
		size_t depth = i % 100 < 4 ? PMCLOG_DEPTH_MAX : 1 + i % 5;

		for (size_t j = 0; j < depth; j++)
			key[j] = place_key(places[j] = some_place(&seed, 2));
		table_add(&balance, key, depth * sizeof(*key), i);
		assert_true(raw_stacks_add(&raw, &(struct chain){ 0 }, places,
		    depth, i));
	}
	assert_true(raw_stacks_flush(&raw) && raw_stacks_sum_latest(&raw));
	assert_int_equal(raw.stacks.row_count, balance.row_count);
	for (uint32_t i = 0; i < raw.stacks.row_count; i++) {
		const struct raw_stack *stack = table_key(&raw.stacks, i);
		const uint32_t *callers = table_key(&raw.callers,
		    stack->callers);
		size_t count = raw.callers.rows[stack->callers].size / 4;

		key[0] = raw.places.all[stack->leaf];
		for (size_t j = 0; j < count; j++)
			key[count - j] = raw.places.all[callers[j]];
		assert_int_equal(table_count(&balance, key,
				     (count + 1) * sizeof(*key)),
		    raw.stacks.rows[i].count);
	}
	raw_stacks_release(&raw);
	table_release(&balance);
}

TEST(places_are_ordered_within_each_image)
{
	struct places places = { 0 };
	uint64_t seed = 1, sum = 0;
	size_t images = 1;
	uint32_t *order;

	for (int i = 0; i < 50000; i++) {
		struct pmcimage_place some = some_place(&seed, 1 << 20);
		struct place place = place_key(some);
		uint32_t row, found;

		assert_true(places_add(&places, &place, 1, &row));
		assert_memory_equal(&places.all[row], &place, sizeof(place));
		assert_true(places_find_all(&places, &some, 1, &found));
		assert_int_equal(found, row);
	}
	order = SOME(places_in_order(&places));
	for (uint32_t i = 1; i < places.count; i++) {
		const struct place *a = &places.all[order[i - 1]];
		const struct place *b = &places.all[order[i]];

		sum += order[i];
		if (a->image != b->image)
			images++;
		else if (a->flags == b->flags)
			assert_true(a->vaddr < b->vaddr);
		else
			assert_true(a->flags < b->flags);
	}
	assert_int_equal(images, 3);
	assert_int_equal(2 * (sum + order[0]),
	    (uint64_t)places.count * (places.count - 1));
	free(order);
	places_release(&places);
}

TEST(sorted_stacks_are_each_found_by_bisection)
{
	struct stacks stacks = { { 0 } };
	uint64_t seed = 1;

	for (int i = 0; i < 50000; i++) {
		uint32_t key[12], size = 2 + random_below(&seed, 11);

		for (uint32_t j = 0; j < size; j++)
			key[j] = random_below(&seed, 3) - 1;
		table_add(&stacks.table, key, size * sizeof(*key), 1);
	}
	assert_true(stacks_sort(&stacks, 3));
	assert_int_equal(stacks.count, stacks.table.row_count);
	for (uint32_t i = 0; i < stacks.count; i++) {
		struct stack stack = stack_in(&stacks.table, i);

		assert_ptr_equal(SOME(stacks_find(&stacks, stack))->frames,
		    stack.frames);
	}
	stacks_release(&stacks);
}

RUN_TESTS(cmocka_unit_test(the_cache_gives_back_every_chain_with_its_count),
    cmocka_unit_test(raw_stacks_stacks_keep_their_places_and_counts),
    cmocka_unit_test(places_are_ordered_within_each_image),
    cmocka_unit_test(sorted_stacks_are_each_found_by_bisection))
