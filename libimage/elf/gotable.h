/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The table of functions that Go's runtime uses for its own stack traces,
 * .gopclntab. It survives stripping, and has lines and inlined calls. The forms
 * of Go 1.16 and later are read.
 */
#pragma once

#include "libimage/symtab/symbols.h"
#include "pmcimage.h"

#include "elffile.h"

struct go_table;

/*
 * Sets `*table`, to NULL if `file` has none that can be read. `file` may then
 * be closed. Returns 0, ENOMEM, or ENOTSUP if it is a Go program all the same.
 */
int go_table_read(struct elf_file *file, struct go_table **table);

/*
 * Adds the functions, whose names last as long as `table`. Fails only if out of
 * memory.
 */
bool go_table_add_symbols(const struct go_table *table,
    struct symbols *symbols);

/* As pmcimage_frames_at(). It cannot fail. */
int go_table_frames(const struct go_table *table, uint64_t vaddr,
    unsigned flags, struct pmcimage_frame *frames);

void go_table_free(struct go_table *table);
