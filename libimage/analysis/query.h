/* SPDX-License-Identifier: BSD-2-Clause */
/* A query: a checked copy of a caller's options, in the engine's terms. */
#pragma once

#include "libimage/profile/profile.h"

struct patterns {
	char **all;
	size_t count;
};

/* All zero is an empty one. */
struct query {
	struct pmcimage_set *set;
	struct profile_options options; /* without the members about a log */
	struct patterns events, processes, threads, jails;
	struct ranges pids, tids, cpus;
	double from, to;
	uint64_t flags;
};

/* `options` may be NULL. Release `query` even after an error. */
struct pmclog_error query_init(struct query *query, struct pmcimage_set *set,
    const struct pmcimage_options *options);
void query_release(struct query *query);

/*
 * Names the events of `log`, and fills `selection`, which points into `query`.
 * Release it even after an error.
 */
struct pmclog_error query_select(const struct query *query,
    struct pmclog_file *log, struct selection *selection);

/*
 * Builds `profile` with the samples of `event` in series 0, or if that is NULL,
 * with those of all. Free `*series`, which its resolver needs, in any case.
 */
struct pmclog_error query_count(const struct query *query,
    const struct pmclog_file *log, const struct selection *selection,
    const struct pmclog_event *event, struct profile *profile,
    uint32_t **series);
