/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The members of an archive that pmclog-archive made, once it is a plain tar.
 */
#pragma once

#include "manifest.h"

/* Enough bytes to recognize an archive. */
#define ARCHIVE_WINDOW 4096

/* All zero means that the file is not an archive. */
struct members {
	struct member *all;
	struct manifest manifest;
	const char *log_name; /* or NULL */
	bool is_damaged;      /* some member is */
};

bool is_archive(const uint8_t *bytes, size_t size);

/*
 * Finds the members, and checks them against the manifest. Damaged ones are
 * dropped, except the log. Release `members` even after an error.
 */
struct pmclog_error members_read(struct members *members,
    struct pmclog_bytes tar);

/* The name is as in the manifest. */
const struct pmclog_bytes *members_find(const struct members *members,
    const char *name);

void members_release(struct members *members);
