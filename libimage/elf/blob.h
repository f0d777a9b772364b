/*
 * A blob is where a file's bytes are: in a file of their own, which is opened
 * only while it is read, or inside a tarball's or an archive's open copy.
 */
#ifndef LIBIMAGE_ELF_BLOB_H
#define LIBIMAGE_ELF_BLOB_H

#include <sys/stat.h>

#include "pmclog.h"

/* All zero is none. */
struct blob {
	char *name; /* for messages, and of a file its path */
	bool is_member;
	struct pmclog_bytes bytes; /* only a member has a descriptor */
	dev_t device;
	ino_t inode;
	struct timespec modified; /* of a member, only if it is a JIT file */
	struct timespec changed;  /* its inode's; a member has none */
	uid_t owner;
};

/* These return 0 or an errno value. */

/* Makes it the regular file that it names. Any other kind is ENOEXEC. */
int blob_take_file(struct blob *);

/* Gives a descriptor to close. A file that is no longer the same is ESTALE. */
int blob_open(const struct blob *, struct pmclog_bytes *);

/* The same, but it takes a file that is still being written as it is now. */
int blob_open_growing(struct blob *, struct pmclog_bytes *);

bool blob_is(const struct blob *, const struct blob *);

/* Whether the open file `fd` is still the one that `blob` describes. */
bool blob_is_unchanged(const struct blob *blob, int fd);

void blob_release(struct blob *);

#endif
