/* Demangling and its bounds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libimage/symtab/demangle.h"
#include "libpmclog/support/array.h"

#include "pmcimage.h"
#include "unit.h"

static void
assert_demangles(const char *symbol, bool with_parameters, const char *expected)
{
	char *name = pmcimage_demangle(symbol, with_parameters);

	assert_string_equal(name, expected);
	free(name);
}

TEST(parameters_clones_and_hashes_are_left_out)
{
	assert_demangles("_ZNK1a1bEi", false, "a::b");
	assert_demangles("_ZNK1a1bEi", true, "a::b(int) const");
	assert_demangles("_Z3maxIiET_S0_S0_", false, "max<int>");
	assert_demangles("_Z1fi.isra.0", false, "f");
	assert_demangles("_ZN1a1bEv@plt", false, "a::b@plt");
	assert_demangles("_ZN10a$LT$T$GT$1b17h0123456789abcdefE.llvm.77", false,
	    "a<T>::b");
	assert_demangles("_RNvCs1234_4demo4scan.llvm.77", false, "demo::scan");
}

/* As llvm-cxxfilt 19 has them. */
TEST(the_manglings_of_todays_compilers)
{
	assert_demangles("_ZN3geo5fixedITnDaLi3EEEvv", false, "geo::fixed<3>");
	assert_demangles("_ZZ4mainENKUliE0_clEi", true,
	    "main::'lambda0'(int)::operator()(int) const");
	assert_demangles("_RINvCs1234_4demo4fillKj10_EB2_", false,
	    "demo::fill::<16>");
	assert_demangles("_RNCNvCs1234_4demo4scan0B3_", false,
	    "demo::scan::{closure#0}");
}

static void
assert_function(const char *symbol, const char *expected)
{
	char *name = function_name_of(symbol);

	assert_string_equal(name, expected);
	free(name);
}

TEST(a_function_has_one_name_in_every_build)
{
	static const char *const suffixes[] = { ".llvm.8812", ".__uniq.4711",
		".lto_priv.0", ".constprop.3", ".isra.0.cold", ".cold.2",
		".part.1", ".specialized.4" };
	char symbol[64];

	for (size_t i = 0; i < nitems(suffixes); i++) {
		snprintf(symbol, sizeof(symbol), "scale%s", suffixes[i]);
		assert_function(symbol, "scale");
		snprintf(symbol, sizeof(symbol), "_ZN1a1bEi%s", suffixes[i]);
		assert_function(symbol, "a::b");
	}
	assert_function("_ZNSt3__14swapB8ne190107IiEEvRT_S2_",
	    "std::__1::swap<int>");
	assert_function("_Z4nameB5cxx11v", "name[abi:cxx11]");
	assert_function("main.work.func1", "main.work.func1");
}

TEST(other_names_stay_as_they_are)
{
	assert_demangles("i", false, "i");
	assert_demangles("_Z", false, "_Z");
	assert_demangles("_Reset", false, "_Reset");
	assert_demangles("_GLOBAL__I_main", false, "_GLOBAL__I_main");
}

/* Each argument is a pair of the one before, so the name doubles 30 times. */
TEST(a_name_that_explodes_stays_mangled)
{
	char symbol[512] = "_Z1fI1PIiiE";
	size_t length = strlen(symbol);

	for (int i = 1; i <= 30; i++) {
		int digit = i < 10 ? '0' + i : 'A' + i - 10;

		length += snprintf(symbol + length, sizeof(symbol) - length,
		    "S0_IS%c_S%c_E", digit, digit);
	}
	snprintf(symbol + length, sizeof(symbol) - length, "Evv");
	assert_demangles(symbol, false, symbol);
	assert_demangles("_Z1fI1PIiiES0_IS1_S1_EEvv", false,
	    "f<P<int, int>, P<P<int, int>, P<int, int>>>");
}

TEST(a_name_that_nests_deeply_does_not_overflow_the_stack)
{
	static char symbol[65000] = "_Z1fI", name[65000] = "f<int";
	size_t stars = sizeof(symbol) - 16;

	memset(symbol + 5, 'P', stars);
	memcpy(symbol + 5 + stars, "iEvv", 5);
	memset(name + 5, '*', stars);
	name[5 + stars] = '>';
	assert_demangles(symbol, false, name);
}

RUN_TESTS(cmocka_unit_test(parameters_clones_and_hashes_are_left_out),
    cmocka_unit_test(the_manglings_of_todays_compilers),
    cmocka_unit_test(a_function_has_one_name_in_every_build),
    cmocka_unit_test(other_names_stay_as_they_are),
    cmocka_unit_test(a_name_that_explodes_stays_mangled),
    cmocka_unit_test(a_name_that_nests_deeply_does_not_overflow_the_stack))
