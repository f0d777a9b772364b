/* SPDX-License-Identifier: BSD-2-Clause */
/* Recognizes, by their contents, the files that an output must not replace. */
#pragma once

enum file_kind {
	FILE_OTHER,
	FILE_LOG,
	FILE_ARCHIVE, /* as pmclog-archive writes it */
	FILE_TARBALL, /* any other tar, which may hold logs or be a root */
	FILE_ELF
};

/*
 * Finds the kind of the regular file at `path`, whatever its compression.
 * Returns 0 or an errno value.
 */
int file_kind_of(const char *path, enum file_kind *kind);
