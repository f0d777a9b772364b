/* What differs between the machines that this code runs on. */
#ifndef COMPAT_HOST_H
#define COMPAT_HOST_H

#include <sched.h>
#include <unistd.h>

#define HOST_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

#ifdef __FreeBSD__
#define HOST_IS_FREEBSD 1
#else
#define HOST_IS_FREEBSD 0
#endif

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
