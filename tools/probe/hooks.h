/* SPDX-License-Identifier: BSD-2-Clause */
/* The functions that replace the allocator's. */
#pragma once

#include <stddef.h>

typedef void any_function(void);

struct hook {
	const char *name;
	any_function *function;
	any_function **real; /* set once, before any call */
};

/* malloc's is the first. Past the last one, the name is NULL. */
extern const struct hook hooks[];

#define HOOKS_MAX 48
