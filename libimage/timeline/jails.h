/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The root directory of each process, through a log's history. The kernel logs
 * an exec or a dlopen by its path under the process's own root, and no record
 * marks a jail or a chroot. docs/addresses.md has the rules.
 */
#pragma once

#include "libimage/sysroot/search.h"
#include "pmclog.h"

/* All zero is empty. */
struct jails {
	struct jail_roots given; /* by the user, and then by an archive */
	struct jailed *processes;
	struct known_root *roots;
	uint64_t listing_gap; /* the most ticks between two listed files */
	bool only_given; /* the log has host paths, so no root is inferred */
};

/* Where the path of a record starts. */
struct path_root {
	const char *path; /* on the host; NULL for its own root */
	bool is_unknown;  /* it is a jail's, and `path` is NULL */
	bool is_given;
	/* The record may be one of those that list an older process's files. */
	bool may_be_listed;
};

/* Whether the program at `path` is one that runs another under a new root. */
bool path_is_launcher(const char *path);

/*
 * Whether `record` shows a process's root. Code that shortens a history must
 * keep these, and the forks that lead from them to a process that it keeps.
 */
bool record_shows_jail(const struct pmclog_record *record);

/* The first pass over the history. Fails only if out of memory. */
bool jails_learn(struct jails *jails, const struct pmclog_record *record);

/*
 * A later pass calls the first function once, and the second for each record.
 */
void jails_rewind(struct jails *jails);
void jails_follow(struct jails *jails, const struct pmclog_record *record);

/* For the latest record that was followed, which is of `pid`. */
struct path_root jails_root_of(const struct jails *jails, int32_t pid);

/* The root that was given for any jail that is entered, or an unknown one. */
struct path_root jails_entered_root(const struct jails *jails);

void jails_release(struct jails *jails);
