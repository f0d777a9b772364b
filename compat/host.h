/* What differs between the machines that this code runs on. */
#ifndef COMPAT_HOST_H
#define COMPAT_HOST_H

#include <sys/auxv.h>
#include <sys/stat.h>

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

#define HOST_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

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

#endif
