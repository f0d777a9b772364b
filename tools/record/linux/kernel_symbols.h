/* SPDX-License-Identifier: BSD-2-Clause */
/* Notes the names of the kernel's functions, each when it is first sampled. */
#pragma once

#include <stdio.h>

#include "libpmclog/support/pool.h"
#include "tools/record/log_writer.h"

/* All zero is an empty one. */
struct kallsyms {
	struct kernel_symbol *all;
	size_t count; /* 0 if the system hides their addresses */
	uint64_t text_start, text_end;
	struct pool strings;
};

/* Reads a file like /proc/kallsyms, or none. Fails if out of memory. */
bool kallsyms_read(struct kallsyms *list, FILE *file);

/* Notes where the kernel lies. */
void kallsyms_start(const struct kallsyms *list, struct log_writer *writer,
    uint64_t time);

void kallsyms_note(struct kallsyms *list, struct log_writer *writer,
    uint64_t time, uint64_t pc);

void kallsyms_release(struct kallsyms *list);

/* Notes the names of the vdso's functions, which are in no file. */

void vdso_note(struct log_writer *writer, uint64_t time);

struct elf_file;

/* Opens a copy of the vdso. Close `file` even after a failure. */
bool vdso_open(struct elf_file *file);
