/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A blob says where a file's bytes are: in a file of their own, which is open
 * only while it is read, or in a member of an open tarball or archive.
 * Functions that return an int give 0 or an errno value.
 */
#pragma once

#include <sys/stat.h>

#include "pmclog.h"

/* All zero means no file. */
struct blob {
	char *name; /* a file's path; a member's name for messages */
	bool is_member;
	bool is_mappable; /* a member in a file of ours, which never shrinks */
	struct pmclog_bytes bytes; /* only a member has a descriptor */
	dev_t device;
	ino_t inode;
	struct timespec modified; /* a member has it only if it is a JIT file */
	struct timespec changed;  /* st_ctim; a member has none */
	uid_t owner;
};

/* Fills `blob` from the file at its name. ENOEXEC if that is not regular. */
int blob_stat(struct blob *blob);

/* The caller closes bytes->fd. ESTALE if the file changed since blob_stat(). */
int blob_open(const struct blob *blob, struct pmclog_bytes *bytes);

/* As blob_open(), but updates `blob` if the file is still being written. */
int blob_open_growing(struct blob *blob, struct pmclog_bytes *bytes);

bool blob_equals(const struct blob *a, const struct blob *b);

/* Whether the open file `fd` is still the one that `blob` describes. */
bool blob_is_unchanged(const struct blob *blob, int fd);

void blob_release(struct blob *blob);
