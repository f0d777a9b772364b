/* SPDX-License-Identifier: BSD-2-Clause */
/* What /proc shows: settings, and processes, which may exit meanwhile. */
#pragma once

#include "tools/record/proc.h"

/* A field of a line, counted from 0. */
static inline const char *
field_of(const char *text, int index)
{
	while (index-- > 0) {
		text += strcspn(text, " ");
		text += strspn(text, " ");
	}
	return (text);
}

/*
 * The threads of a process, or with pid 0 all processes. Fails if out of
 * memory.
 */
bool procfs_list(struct proc_list *procs, int32_t pid);

/* The number in a file, such as /proc/sys/kernel/perf_event_max_stack. */
long setting_of(const char *path, long if_none);

/* The path of its program, or "unknown". */
void procfs_program(int32_t pid, char path[LOG_WRITER_PATH_MAX]);

/*
 * Logs a process with its threads and mappings, unless it is known or has
 * ended.
 */
void procfs_adopt(struct tasks *tasks, uint64_t time,
    const struct proc_info *process);
