/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the separate debug file of an image, by docs/addresses.md's rules. */
#pragma once

#include "libimage/elf/elffile.h"

#include "find.h"
#include "image.h"

/*
 * If the image's own file is missing, tries a debug file in its place. Returns
 * false if out of memory.
 */
bool debug_file_find_alone(struct pmcimage *image,
    const struct image_request *request);

/*
 * If the roots have only debug files, this machine's file at `path` comes next.
 * Where that is another build than theirs, tries theirs alone first. Returns
 * false if out of memory.
 */
bool debug_file_find_before_host(struct pmcimage *image,
    const struct image_request *request, const char *path);

/* Whether the file of `image` has DWARF, and so can be checked by its rows. */
bool row_check_is_possible(const struct pmcimage *image);

/*
 * A debug file has no code to compare with the chains, but a return address
 * usually starts a row of its line table. Start a check with its count.
 */
struct row_check {
	size_t count;	   /* of the sampled addresses in the image */
	uint64_t function; /* the start of the latest */
	int hits, misses;  /* in that function */
	int total;
	bool refutes; /* the file is of another build */
};

/*
 * Takes the distinct return addresses of `image`, in rising order. Returns
 * false if out of memory.
 */
bool row_check_add(struct row_check *check, struct pmcimage *image,
    uint64_t vaddr);

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

/*
 * Finds the debug file of `image`, or records flaws for those that were
 * rejected. The caller holds the image's lock. Fails only if out of memory.
 */
bool debug_file_find(struct pmcimage *image, const struct elf_file *own);

/* As debug_file_find(), and in the end asks debuginfod. */
bool debug_file_find_or_download(struct pmcimage *image,
    const struct elf_file *own);

/*
 * Opens a debug file with its code where the image's own file has it. Returns
 * as elf_file_open(), or EXDEV if their code is laid out differently.
 */
int debug_file_open(struct elf_file *file, const struct blob *blob,
    const struct elf_file *own);
