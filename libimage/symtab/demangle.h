/* SPDX-License-Identifier: BSD-2-Clause */
/* From a symbol to the name of its function. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * Compilers add suffixes to a symbol, as in f.llvm.81.constprop.0.cold. These
 * are the lengths of the symbol without some of them.
 */
struct symbol_parts {
	size_t mangled;	 /* without any, even unknown ones: f */
	size_t name;	 /* without the known ones: f */
	size_t original; /* of the function that it is a copy of: f.llvm.81 */
	size_t owner;	 /* that it is a piece of: f.llvm.81.constprop.0 */
	size_t whole;
};

struct symbol_parts symbol_parts_of(const char *symbol);

/*
 * The name of the function of `symbol`: demangled, and without what changes
 * from one build to the next. Returns a copy, or NULL if out of memory.
 */
char *function_name_of(const char *symbol);
