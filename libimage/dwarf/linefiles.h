/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The files in the header of a line table. They are decoded here because the
 * libdwarf of 2021 reads out of bounds in a damaged one.
 */
#pragma once

#include "linetable.h"

/* The strings point into the sections. */
struct line_file {
	const char *name; /* NULL if it cannot be decoded */
	uint64_t directory;
	const uint8_t *md5; /* 16 bytes, or NULL */
	char *path;	    /* once it was asked for */
};

struct line_list {
	struct line_file *all; /* by their numbers */
	size_t count;
};

/* All zero has none. */
struct line_files {
	struct line_list directories, files;
	const char *home; /* the compiler's directory, or NULL */
};

/* .debug_str and .debug_line_str, each with a NUL after its end. */
struct line_strings {
	struct cursor common, own;
};

/* Returns 0, ENOEXEC or ENOMEM, and after an error has no files. */
int line_files_read(struct line_files *files, struct cursor table,
    const struct line_strings *strings, const char *home);

/*
 * Sets `*path` to the full path of file `number`, or to NULL. Fails only if out
 * of memory.
 */
bool line_files_path(struct line_files *files, uint64_t number,
    const char **path);

void line_files_release(struct line_files *files);
