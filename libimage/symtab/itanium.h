/* SPDX-License-Identifier: BSD-2-Clause */
/* The mangling of C++, which the Itanium ABI defines for all our machines. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Demangles the `length` bytes at `mangled` into `*name`, which the caller
 * frees. Without parameters, version tags are left out too. It recurses as deep
 * as `mangled` is long. Returns 0, ENOMEM, or EINVAL if the name is invalid or
 * would be far too long.
 */
int itanium_demangle(const char *mangled, size_t length, bool with_parameters,
    char **name);

#ifdef __cplusplus
}
#endif
