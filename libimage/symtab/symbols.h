/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The functions of one image, by vaddr.
 *
 * A source of symbols is a function that takes a `struct symbols` and calls
 * symbols_add() for each function it knows. The sources in an ELF file are
 * declared in elf/elfsources.h; those for JIT files and the log's notes are in
 * image/. To add one, write such a function and call it where image/ calls
 * elf_read_symbols(), before symbols_finish().
 */
#pragma once

#include "libpmclog/support/pool.h"

#include "spans.h"

/* Among the aliases of a function, earlier values of these enums win. */
enum visibility {
	SYMBOL_GLOBAL,
	SYMBOL_WEAK,
	SYMBOL_OBSOLETE, /* a version that only old programs use */
	SYMBOL_LOCAL
};

enum symbol_type {
	SYMBOL_FUNCTION,
	SYMBOL_IFUNC, /* its address is its resolver's */
	SYMBOL_LABEL,
	SYMBOL_SECTION /* it names what no stub of a PLT covers */
};

/* A source must set name, start and size. Zero is a default for the rest. */
struct symbol {
	const char *name;
	uint64_t start, size;
	enum visibility visibility;
	enum symbol_type type;
	uint32_t source; /* shared by the local symbols of one source file */
	bool is_thumb;

	/* These bound a symbol of size 0. */
	bool is_dynamic; /* its table has only the exported symbols */
	uint64_t limit;	 /* the end of its section */

	const struct symbol *hot_part; /* for f.cold, the symbol of f */
	/* For f.isra.0, the symbol of f, or else of the first such copy. */
	const struct symbol *original;
	_Atomic(const char *) demangled; /* cached on first use */
};

/* All zero is an empty table. */
struct symbols {
	struct symbol *all;
	size_t count;
	struct spans spans;
	struct pool strings; /* the memory that names point into */
};

/* Does not copy the name. Fails only if out of memory. */
bool symbols_add(struct symbols *symbols, struct symbol symbol);

/*
 * Call this between the last addition and the first look-up. `functions` are
 * the ranges from .eh_frame, which bound the symbols that have no size. Fails
 * only if out of memory.
 */
bool symbols_finish(struct symbols *symbols, const struct spans *functions);

/* The symbols with just the extent of `symbol` follow it. Returns the next. */
struct symbol *symbols_next_alias(const struct symbols *symbols,
    struct symbol *symbol);

/*
 * Whether `symbol` is an exported or plainer spelling of `alias`, as malloc is
 * of __libc_malloc, and not another function with the same code.
 */
bool symbol_is_public_name_of(const struct symbol *symbol,
    const struct symbol *alias);

/* The innermost function that covers `vaddr`, or NULL. */
struct symbol *symbols_find(const struct symbols *symbols, uint64_t vaddr);

void symbols_release(struct symbols *symbols);
