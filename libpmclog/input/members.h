/*
 * The members of an archive that pmclog-archive made, once it is a plain tar.
 */
#ifndef LIBPMCLOG_INPUT_MEMBERS_H
#define LIBPMCLOG_INPUT_MEMBERS_H

#include "manifest.h"

/* How much of a file's start tells whether it is one. */
#define ARCHIVE_WINDOW 4096

/* All zero stands for a file that is no archive. */
struct members {
	struct member *all;
	struct manifest manifest;
	const char *log_name; /* or NULL */
	bool is_damaged;      /* some member is */
};

bool is_archive(const uint8_t *bytes, size_t size);

/*
 * Finds the members, reads the manifest, and checks them against it. Of those
 * that fail, only the log is kept. Release them even on an error.
 */
struct pmclog_error members_read(struct members *members,
    struct pmclog_bytes tar);

/* The name is as in the manifest. */
const struct pmclog_bytes *members_find(const struct members *members,
    const char *name);

void members_release(struct members *members);

#endif
