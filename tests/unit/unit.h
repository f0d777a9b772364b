/* cmocka, and what all unit tests share. They run in the top folder. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* It needs the headers above. */
#include <cmocka.h>

#include "libpmclog/support/array.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define RUN_TESTS(...)                                              \
	int main(void)                                              \
	{                                                           \
		const struct CMUnitTest tests[] = { __VA_ARGS__ };  \
                                                                    \
		return (cmocka_run_group_tests(tests, NULL, NULL)); \
	}

/* Fails on NULL, in a way that the static analyzer can follow. */
#define SOME(pointer) ((__typeof__(pointer))some(pointer, #pointer))

static inline void *
some(const void *pointer, const char *text)
{
	if (pointer != NULL)
		return ((void *)pointer);
	fail_msg("%s is NULL", text);
	abort();
}

/* The same numbers on every run and every host. */
static inline uint32_t
random_below(uint64_t *seed, uint32_t limit)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return ((uint32_t)(*seed >> 33) % limit);
}
