/* Address spaces against a model that has a cell for every address. */
#include "libimage/space.h"

#include "unit.h"

#define ADDRESSES 300
#define VERSIONS 1500

struct model {
	const struct pmcimage_space *space;
	uint32_t biases[ADDRESSES]; /* 0 where nothing is mapped */
};

static void
change(struct arena *arena, struct model *model, uint64_t *seed, uint32_t bias)
{
	uint32_t start = random_below(seed, ADDRESSES);
	uint32_t size = 1 + random_below(seed, bias % 16 == 0 ? 200 : 12);
	uint32_t end = start + size < ADDRESSES ? start + size : ADDRESSES;

	if (random_below(seed, 4) == 0) {
		model->space = space_unmap(arena, model->space, start, end);
		bias = 0;
	} else {
		model->space = space_map(arena, model->space,
		    (struct mapping){ start, end, bias });
	}
	while (start < end)
		model->biases[start++] = bias;
}

static uint64_t
bias_of(const struct mapping *mapping)
{
	return (mapping == NULL ? 0 : mapping->bias);
}

static void
assert_agrees(const struct model *model)
{
	uint32_t ahead = 0;

	for (uint64_t pc = ADDRESSES; pc-- > 0;) {
		if (model->biases[pc] != 0)
			ahead = model->biases[pc];
		assert_int_equal(bias_of(space_find(model->space, pc)),
		    model->biases[pc]);
		assert_int_equal(bias_of(space_overlap(model->space, pc,
				     ADDRESSES)),
		    ahead);
	}
}

TEST(every_version_stays_as_it_was)
{
	static struct model models[VERSIONS];
	struct arena arena = { 0 };
	uint64_t seed = 1;

	for (uint32_t i = 1; i < VERSIONS; i++) {
		models[i] = models[i % 8 == 0 ? random_below(&seed, i) : i - 1];
		change(&arena, &models[i], &seed, i);
	}
	for (uint32_t i = 0; i < VERSIONS; i++)
		assert_agrees(&models[i]);
	arena_release(&arena);
}

TEST(changes_in_place_give_the_same_space)
{
	struct arena arena = { .in_place = true };
	struct model model = { 0 };
	uint64_t seed = 2;

	for (uint32_t i = 1; i < VERSIONS; i++) {
		change(&arena, &model, &seed, i);
		assert_agrees(&model);
	}
	arena_release(&arena);
}

RUN_TESTS(cmocka_unit_test(every_version_stays_as_it_was),
    cmocka_unit_test(changes_in_place_give_the_same_space))
