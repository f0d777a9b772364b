/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Which run-time linker an exec has loaded. Its record gives only an address.
 */
#pragma once

#include <limits.h>

#include "libimage/elf/elflayout.h"

/* How high a program of unknown address is taken to reach. */
#define PROGRAM_REACH ((uint64_t)512 << 20)

/*
 * The path of the rtld of `exec`, or NULL if it has none. `program` is the
 * layout of its program, or NULL if that is missing.
 */
const char *rtld_path(const struct pmclog_record *exec,
    const struct elf_layout *program);

/*
 * If `rtld` is that of a Linux program, writes the directory of the emulation
 * in which it lies to `tree`, and returns true.
 */
bool rtld_emulation_tree(char tree[PATH_MAX], const char *program,
    const char *rtld);
