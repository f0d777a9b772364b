/* Which name an address gets among neighbours, aliases and nested symbols. */
#include "libimage/symbols.h"

#include "unit.h"

static const char *
name_at(const struct symbols *symbols, uint64_t vaddr)
{
	const struct pmcimage_symbol *symbol = symbols_find(symbols, vaddr);

	return (symbol == NULL ? "" : symbol->name);
}

TEST(a_gap_has_no_neighbours_name)
{
	struct symbols symbols = { 0 };

	symbols_add(&symbols, "second", 0x30, 0x10, SYMBOL_LOCAL);
	symbols_add(&symbols, "first", 0x10, 0x10, SYMBOL_GLOBAL);
	symbols_add(&symbols, "wraps", 0x50, UINT64_MAX, SYMBOL_GLOBAL);
	symbols_finish(&symbols);
	assert_string_equal(name_at(&symbols, 0x0f), "");
	assert_string_equal(name_at(&symbols, 0x10), "first");
	assert_string_equal(name_at(&symbols, 0x1f), "first");
	assert_string_equal(name_at(&symbols, 0x20), "");
	assert_string_equal(name_at(&symbols, 0x3f), "second");
	assert_string_equal(name_at(&symbols, 0x50), "");
	symbols_release(&symbols);
}

TEST(the_innermost_symbol_wins)
{
	struct symbols symbols = { 0 };

	symbols_add(&symbols, "outer", 0, 100, SYMBOL_GLOBAL);
	symbols_add(&symbols, "head", 0, 10, SYMBOL_LOCAL);
	symbols_add(&symbols, "inner", 20, 10, SYMBOL_LOCAL);
	symbols_finish(&symbols);
	assert_string_equal(name_at(&symbols, 9), "head");
	assert_string_equal(name_at(&symbols, 10), "outer");
	assert_string_equal(name_at(&symbols, 29), "inner");
	assert_string_equal(name_at(&symbols, 30), "outer");
	symbols_release(&symbols);
}

TEST(of_aliases_the_one_that_programs_call_is_shown)
{
	struct symbols symbols = { 0 };

	symbols_add(&symbols, "__sys_read", 0, 8, SYMBOL_GLOBAL);
	symbols_add(&symbols, "read", 0, 8, SYMBOL_WEAK);
	symbols_add(&symbols, "a_local", 0, 8, SYMBOL_LOCAL);
	symbols_add(&symbols, "index", 8, 8, SYMBOL_WEAK);
	symbols_add(&symbols, "strchr", 8, 8, SYMBOL_GLOBAL);
	symbols_finish(&symbols);
	assert_string_equal(name_at(&symbols, 0), "read");
	assert_string_equal(name_at(&symbols, 8), "strchr");
	symbols_release(&symbols);
}

RUN_TESTS(cmocka_unit_test(a_gap_has_no_neighbours_name),
    cmocka_unit_test(the_innermost_symbol_wins),
    cmocka_unit_test(of_aliases_the_one_that_programs_call_is_shown))
