/* Which parts a long name loses first. */
#include <stdlib.h>

#include "libpmclog/support/array.h"
#include "tools/formats/shorten.h"

#include "unit.h"

#define NAMES(...) ((const char *[]){ __VA_ARGS__, NULL })

/* Shortens the first of `texts`, among the others. */
static void
assert_fits(const char *const *texts, struct name_room room,
    const char *expected)
{
	static const struct pmcimage_info image;
	struct outbuf out = { .fd = OUTBUF_IN_MEMORY };
	struct frame all[8];
	struct frames frames = { .all = all };
	struct short_names names;

	for (; texts[frames.count] != NULL; frames.count++)
		all[frames.count] = (struct frame){
			.name = (char *)texts[frames.count],
			.image = &image,
			.named = true
		};
	assert_true(short_names_build(&names, &frames, false));
	short_names_put(&out, DIALECT_TERMINAL, &names, all, room);
	assert_string_equal(outbuf_string(&out), expected);
	short_names_release(&names);
	free(out.bytes);
}

static void
assert_short(const char *text, size_t columns, const char *expected)
{
	assert_fits(NAMES(text),
	    (struct name_room){ .wanted = columns, .most = columns }, expected);
}

TEST(arguments_go_first_from_the_deepest_and_then_qualifiers)
{
	const char *name = "company::store::Index<std::vector<double>>::insert";

	assert_short(name, 50, name);
	assert_short(name, 49,
	    "company::store::Index<std::vector<..>>::insert");
	assert_short(name, 45, "company::store::Index<..>::insert");
	assert_short(name, 32, "..store::Index<..>::insert");
	assert_short(name, 25, "..Index<..>::insert");
	assert_short(name, 18, "..insert");
	assert_short(name, 6, "insert");
	assert_short(name, 5, "ins..");
}

TEST(a_word_loses_its_middle)
{
	assert_short("sched_ule_load_balance_group", 16, "sched_u..e_group");
	assert_short("\xe4\xb8\x80\xe4\xba\x8c\xe4\xb8\x89", 5,
	    "\xe4\xb8\x80..");
	assert_short("a\1bcdefghijklmn\2", 12, "a\\x01..n\\x02");
}

TEST(operators_lambdas_and_other_languages_keep_their_own_names)
{
	assert_short("store::emplace_unique<int>(long) const", 14,
	    "emplace_unique");
	assert_short("geometry::Point::operator<<", 14, "..operator<<");
	assert_short("network::drain::'lambda'(Packet&)::operator()", 34,
	    "..drain::'lambda'(..)::operator()");
	assert_short("<alloc::vec::Vec<Token> as core::ops::Drop>::drop", 32,
	    "<..Vec<..> as ..ops::Drop>::drop");
	assert_short("demo::lexer::scan::{closure#0}", 20,
	    "..scan::{closure#0}");
	assert_short("github.com/acme/store.(*Index).Put.func1", 20,
	    "..(*Index).Put.func1");
	assert_short("company::parse (parser.cc:12)", 22,
	    "..parse (parser.cc:12)");
}

TEST(functions_of_one_own_name_keep_what_differs)
{
	struct name_room room = { .wanted = 20, .most = 20 };

	assert_fits(NAMES("std::vector<std::pair<int, Apple>>::push",
			"std::vector<std::pair<int, Pear>>::push",
			"std::vector<std::pair<int, Plum>>::pop"),
	    room, "..Apple..push");
	assert_fits(NAMES("company::disk::engine::Table::get",
			"company::memory::engine::Table::get"),
	    room, "..disk..Table::get");
}

TEST(a_table_never_cuts_the_own_name)
{
	assert_fits(NAMES("company::a_function_with_a_long_name"),
	    (struct name_room){ .wanted = 10 },
	    "..a_function_with_a_long_name");
}

RUN_TESTS(
    cmocka_unit_test(arguments_go_first_from_the_deepest_and_then_qualifiers),
    cmocka_unit_test(a_word_loses_its_middle),
    cmocka_unit_test(
	operators_lambdas_and_other_languages_keep_their_own_names),
    cmocka_unit_test(functions_of_one_own_name_keep_what_differs),
    cmocka_unit_test(a_table_never_cuts_the_own_name))
