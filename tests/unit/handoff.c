/* pmclog-stat's hand-off, to a stand-in for pmcstat. */
#include "tools/stat/forms.h"

#include "child.h"

static int
status_of_hand_off(const char *path)
{
	char *argv[] = { "pmclog-stat", "-c", "echo \"$1|$2\"; exit 7", "sh",
		"-S", "a b", NULL };
	int from;
	pid_t child = start_child(&from);

	if (child == 0)
		_exit(hand_off(path, argv));
	return (finish_child(child, from));
}

TEST(the_arguments_and_the_status_pass_through)
{
	assert_int_equal(status_of_hand_off("/bin/sh"), 7);
	assert_string_equal(output, "-S|a b\n");
}

TEST(a_pmcstat_that_is_missing_or_is_this_program_is_explained)
{
	char self[4096];

	assert_int_equal(status_of_hand_off("absent/pmcstat"), EX_UNAVAILABLE);
	assert_non_null(strstr(output, "absent/pmcstat: cannot be run"));
	snprintf(self, sizeof(self), "%s/tests/unit/handoff",
	    SOME(getenv("BUILD")));
	assert_int_equal(status_of_hand_off(self), EX_UNAVAILABLE);
	assert_non_null(strstr(output, "has been replaced"));
}

RUN_TESTS(cmocka_unit_test(the_arguments_and_the_status_pass_through),
    cmocka_unit_test(a_pmcstat_that_is_missing_or_is_this_program_is_explained))
