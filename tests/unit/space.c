/* Address spaces against a model that has a cell for every address. */
#include "libimage/image/space.h"
#include "libimage/image/image.h"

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

static size_t
mappings_in(const struct pmcimage_space *space)
{
	const struct mapping *mapping;
	size_t count = 0;

	for (uint64_t pc = 0;
	     (mapping = space_overlap(space, pc, ADDRESSES)) != NULL;
	     pc = mapping->end)
		count++;
	return (count);
}

static void
assert_agrees(const struct model *model)
{
	uint32_t ahead = 0;

	assert_int_equal(space_size(model->space), mappings_in(model->space));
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

static uint64_t
digest_of(struct pmcimage *first, struct pmcimage *second, uint64_t start)
{
	struct arena arena = { 0 };
	const struct pmcimage_space *space = space_map(&arena, NULL,
	    (struct mapping){ start, start + 1, 0, first });
	uint64_t digest = space_digest(space_map(&arena, space,
	    (struct mapping){ start + 1, start + 2, 0, second }));

	arena_release(&arena);
	return (digest);
}

TEST(a_digest_follows_the_images_and_not_their_places)
{
	static struct pmcimage a, b, c;

	assert_int_equal(digest_of(&a, &b, 10), digest_of(&b, &a, 500));
	assert_int_not_equal(digest_of(&a, &b, 10), digest_of(&a, &c, 10));
	assert_int_not_equal(digest_of(&a, &c, 10), digest_of(&b, &b, 10));
}

RUN_TESTS(cmocka_unit_test(a_digest_follows_the_images_and_not_their_places),
    cmocka_unit_test(every_version_stays_as_it_was),
    cmocka_unit_test(changes_in_place_give_the_same_space))
