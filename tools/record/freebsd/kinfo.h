/* SPDX-License-Identifier: BSD-2-Clause */
/* The kernel's descriptions of processes and threads. */
#pragma once

#include <sys/param.h>
#include <sys/time.h>
#include <sys/user.h>

#include <stdbool.h>
#include <stdint.h>

/* Returns false if there is no process `pid`. */
bool kinfo_read(int32_t pid, struct kinfo_proc *process);

/*
 * The descriptions under the sysctl `name`, to free, with their number in
 * `*count`. Returns NULL if out of memory.
 */
struct kinfo_proc *kinfo_list(const int *name, unsigned length, size_t *count);

/* The date at which the monotonic clock started, or zero if it is unknown. */
struct timeval kinfo_boot_time(void);

/* When `process` started, on the monotonic clock; or 0. */
uint64_t kinfo_birth(const struct kinfo_proc *process, struct timeval boot);
