/* SPDX-License-Identifier: BSD-2-Clause */
/* What differs between the machines that this code runs on. */
#pragma once

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#ifdef __FreeBSD__
#include <sys/sysctl.h>
#endif

#include <limits.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/array.h"

#define HOST_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

#ifdef __aarch64__
#define HOST_SIGNS_RETURNS 1
#else
#define HOST_SIGNS_RETURNS 0
#endif

#if defined(__x86_64__) && defined(__LP64__)
#define HOST_IS_AMD64 1
#else
#define HOST_IS_AMD64 0
#endif

#ifdef __FreeBSD__
#define HOST_IS_FREEBSD 1
#define HOST_PMCSTAT "/usr/sbin/pmcstat"
#else
#define HOST_IS_FREEBSD 0
#define HOST_PMCSTAT NULL
#endif

/* Describes the file of the running program. Returns false if it cannot. */
static inline bool
host_stat_self(struct stat *status)
{
#ifdef __FreeBSD__
	char path[PATH_MAX];

	return (elf_aux_info(AT_EXECPATH, path, sizeof(path)) == 0 &&
	    stat(path, status) == 0);
#else
	return (stat("/proc/self/exe", status) == 0);
#endif
}

/* The running program's path, or an empty string. Async-signal-safe. */
static inline void
host_program(char *path, size_t size)
{
#ifdef __FreeBSD__
	const int name[] = { CTL_KERN, KERN_PROC, KERN_PROC_PATHNAME, -1 };

	if (sysctl(name, 4, path, &size, NULL, 0) != 0 || size == 0)
		path[0] = '\0';
#else
	ssize_t length = readlink("/proc/self/exe", path, size);

	path[length > 0 && (size_t)length < size ? length : 0] = '\0';
#endif
}

/* Mixes two words for a hash, by their 128-bit product where there is one. */
static inline uint64_t
host_fold(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
	return (a * b ^ (uint64_t)((unsigned __int128)a * b >> 64));
#else
	return (a * b ^
	    __builtin_bswap64(__builtin_bswap64(a) * __builtin_bswap64(b)));
#endif
}

/*
 * As reallocarray(), for memory that is accessed at random. Large pages make
 * that faster; FreeBSD uses them by itself, and Linux on request.
 */
static inline void *
host_resize_table(void *items, size_t count, size_t item_size)
{
	items = reallocarray(items, count, item_size);
#ifdef MADV_HUGEPAGE
	if (items != NULL && count * item_size >= (size_t)2 << 20) {
		size_t before = (uintptr_t)items % getpagesize();

		madvise((char *)items - before, before + count * item_size,
		    MADV_HUGEPAGE);
	}
#endif
	return (items);
}

/* FreeBSD's name for a machine that uname(3) gives. */
static inline const char *
host_architecture(const char *machine)
{
	static const char *const names[][2] = { { "x86_64", "amd64" },
		{ "i686", "i386" }, { "aarch64", "arm64" },
		{ "armv7l", "armv7" }, { "ppc", "powerpc" },
		{ "ppc64", "powerpc64" }, { "ppc64le", "powerpc64le" } };

	for (size_t i = 0; i < nitems(names); i++)
		if (strcmp(machine, names[i][0]) == 0)
			return (names[i][1]);
	return (machine);
}

/* The CPUs that this process may run on. */
static inline unsigned
host_cpu_count(void)
{
	long online = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
		return (CPU_COUNT(&allowed));
#endif
	return (online > 0 ? online : 1);
}

/*
 * Once a large table has been freed, glibc serves the next from its heaps,
 * where their gaps add a fifth to the peak. This keeps each in a mapping of its
 * own.
 */
static inline void
host_return_large_blocks(void)
{
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

/* Raises the limit on open files as far as is allowed. */
static inline void
host_allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* What the comparison function of fts_open() is given. */
#ifdef __FreeBSD__
#define FTS_COMPARED const FTSENT *const *
#else
#define FTS_COMPARED const FTSENT **
#endif
