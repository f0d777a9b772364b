/* SPDX-License-Identifier: BSD-2-Clause */
/* The hwpmc of the machine that this code runs on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __FreeBSD__
#include <sys/param.h>
#include <sys/pmc.h>
#include <sys/sysctl.h>
#endif

/* The values that a log recorded here would have. */
struct host_pmc {
	const char *library; /* libpmc, for dlopen */
	uint32_t version;
	char cpuid[128];
	char release[128];
};

/* Fails on other systems, and where hwpmc is not loaded. */
static inline bool
host_pmc_describe(struct host_pmc *host)
{
#ifdef __FreeBSD__
	size_t cpuid_size = sizeof(host->cpuid) - 1;
	size_t release_size = sizeof(host->release) - 1;

	*host = (struct host_pmc){ "libpmc.so.5", PMC_VERSION };
	return (sysctlbyname("kern.hwpmc.cpuid", host->cpuid, &cpuid_size, NULL,
		    0) == 0 &&
	    sysctlbyname("kern.osrelease", host->release, &release_size, NULL,
		0) == 0);
#else
	(void)host;
	return (false);
#endif
}
