/* Which name an address gets among neighbours, aliases and nested symbols. */
#include "libimage/symtab/symbols.h"

#include "unit.h"

static const struct spans no_functions;

static void
add(struct symbols *symbols, const char *name, uint64_t start, uint64_t size,
    enum visibility visibility)
{
	assert_true(symbols_add(symbols,
	    (struct symbol){ name, start, size, visibility }));
}

static const char *
name_at(const struct symbols *symbols, uint64_t vaddr)
{
	const struct symbol *symbol = symbols_find(symbols, vaddr);

	if (symbol == NULL)
		return ("");
	return (symbol->hot_part != NULL ? symbol->hot_part->name :
					   symbol->name);
}

TEST(a_gap_has_no_neighbours_name)
{
	struct symbols symbols = { 0 };

	add(&symbols, "second", 0x30, 0x10, SYMBOL_LOCAL);
	add(&symbols, "first", 0x10, 0x10, SYMBOL_GLOBAL);
	add(&symbols, "wraps", 0x50, UINT64_MAX, SYMBOL_GLOBAL);
	symbols_finish(&symbols, &no_functions);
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

	add(&symbols, "outer", 0, 100, SYMBOL_GLOBAL);
	add(&symbols, "head", 0, 10, SYMBOL_LOCAL);
	add(&symbols, "inner", 20, 10, SYMBOL_LOCAL);
	symbols_finish(&symbols, &no_functions);
	assert_string_equal(name_at(&symbols, 9), "head");
	assert_string_equal(name_at(&symbols, 10), "outer");
	assert_string_equal(name_at(&symbols, 29), "inner");
	assert_string_equal(name_at(&symbols, 30), "outer");
	symbols_release(&symbols);
}

TEST(of_aliases_the_one_that_programs_call_is_shown)
{
	struct symbols symbols = { 0 };

	add(&symbols, "__sys_read", 0, 8, SYMBOL_GLOBAL);
	add(&symbols, "read", 0, 8, SYMBOL_WEAK);
	add(&symbols, "a_local", 0, 8, SYMBOL_LOCAL);
	add(&symbols, "index", 8, 8, SYMBOL_WEAK);
	add(&symbols, "strchr", 8, 8, SYMBOL_GLOBAL);
	symbols_finish(&symbols, &no_functions);
	assert_string_equal(name_at(&symbols, 0), "read");
	assert_string_equal(name_at(&symbols, 8), "strchr");
	symbols_release(&symbols);
}

TEST(a_cold_part_joins_the_function_of_its_own_file)
{
	static const struct symbol all[] = {
		{ "f", 0x10, 8, SYMBOL_LOCAL, .source = 1 },
		{ "f", 0x20, 8, SYMBOL_LOCAL, .source = 2 },
		{ "hidden", 0x30, 8, SYMBOL_LOCAL, .source = 9 },
		{ "f.cold", 0x40, 8, SYMBOL_LOCAL, .source = 2 },
		{ "f.cold.1", 0x50, 8, SYMBOL_LOCAL, .source = 1 },
		{ "f.cold", 0x60, 8, SYMBOL_LOCAL, .source = 3 },
		{ "hidden.cold", 0x70, 8, SYMBOL_LOCAL, .source = 3 },
		{ "f.colder", 0x80, 8, SYMBOL_LOCAL, .source = 1 },
	};
	struct symbols symbols = { 0 };

	for (size_t i = 0; i < nitems(all); i++)
		assert_true(symbols_add(&symbols, all[i]));
	symbols_finish(&symbols, &no_functions);
	assert_int_equal(symbols_find(&symbols, 0x40)->hot_part->start, 0x20);
	assert_int_equal(symbols_find(&symbols, 0x50)->hot_part->start, 0x10);
	assert_string_equal(name_at(&symbols, 0x60), "f.cold");
	assert_string_equal(name_at(&symbols, 0x70), "hidden");
	assert_string_equal(name_at(&symbols, 0x80), "f.colder");
	symbols_release(&symbols);
}

RUN_TESTS(cmocka_unit_test(a_cold_part_joins_the_function_of_its_own_file),
    cmocka_unit_test(a_gap_has_no_neighbours_name),
    cmocka_unit_test(the_innermost_symbol_wins),
    cmocka_unit_test(of_aliases_the_one_that_programs_call_is_shown))
