/* The counting table, through growth and reuse. */
#include "libpmclog/support/table.h"

#include "unit.h"

#define KEYS 300000 /* enough for equal 32-bit hashes */

TEST(each_key_keeps_its_row_and_count)
{
	struct table table = { 0 };

	for (int round = 0; round < 2; round++) {
		for (uint32_t i = 0; i < KEYS; i++) {
			uint32_t key[7] = { i / 7 };

			assert_int_equal(table_add(&table, key,
					     (1 + i % 7) * sizeof(*key), i),
			    i);
		}
	}
	assert_int_equal(table.row_count, KEYS);
	for (uint32_t i = 0; i < KEYS; i++) {
		assert_int_equal(table.rows[i].count, 2 * i);
		assert_int_equal(*(const uint32_t *)table_key(&table, i),
		    i / 7);
	}
	table_release(&table);
}

TEST(a_cleared_table_starts_again)
{
	struct table table = { 0 };

	table_add(&table, "", 0, 1);
	assert_int_equal(table_add(&table, "abcd", 4, 5), 1);
	table_clear(&table);
	assert_int_equal(table_add(&table, "abcd", 4, 2), 0);
	assert_int_equal(table.rows[0].count, 2);
	table_release(&table);
}

TEST(a_batch_is_added_as_its_keys_are_one_by_one)
{
	struct table table = { 0 }, model = { 0 };
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		struct table_entry entries[3 * TABLE_BATCH];
		uint32_t keys[nitems(entries)][40] = { { 0 } };
		size_t count = random_below(&seed, nitems(entries));

		for (size_t i = 0; i < count; i++) {
			keys[i][0] = random_below(&seed, 1 + round);
			entries[i] = (struct table_entry){ keys[i],
				random_below(&seed, 40) * sizeof(**keys), i };
		}
		assert_true(table_add_all(&table, entries, count));
		for (size_t i = 0; i < count; i++)
			assert_int_equal(entries[i].row,
			    table_add(&model, keys[i], entries[i].size, i));
	}
	for (uint32_t i = 0; i < model.row_count; i++)
		assert_int_equal(table.rows[i].count, model.rows[i].count);
	table_release(&table);
	table_release(&model);
}

RUN_TESTS(cmocka_unit_test(a_batch_is_added_as_its_keys_are_one_by_one),
    cmocka_unit_test(each_key_keeps_its_row_and_count),
    cmocka_unit_test(a_cleared_table_starts_again))
