/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Logs the files that processes map, each with its build and its path on the
 * host.
 */
#pragma once

#include "process.h"

/*
 * Logs `exec` and its rtld, whose paths start at `root`, or at an unknown root
 * if that is NULL. They replace the mappings of `process`.
 */
void files_log_exec(struct process_table *table, struct live_process *process,
    const struct pmclog_record *exec, const char *root);

/* The same for a map-in, which adds a mapping. */
void files_log_map_in(struct process_table *table, struct live_process *process,
    const struct pmclog_record *map_in, const char *root);

/* Logs a record that has the kernel's pid. */
void files_log_kernel(struct process_table *table,
    const struct pmclog_record *record);

/*
 * Logs, at `time`, the mappings that the log lacks and that `process` has now,
 * or the kernel if that is NULL.
 */
void files_log_missing(struct process_table *table,
    struct live_process *process, uint64_t time);

/* Forgets the mappings that start within the range of `map_out`. */
void files_unmap(struct regions *regions, const struct pmclog_record *map_out);
