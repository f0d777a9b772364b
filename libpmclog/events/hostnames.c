/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libpmc does not check an index against its table, and aborts on some that lie
 * within it. So it is asked in a child process.
 */
#include <sys/resource.h>
#include <sys/wait.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"

#include "hostnames.h"

#define PATIENCE_SECONDS 5

struct libpmc {
	const char *(*name_of)(const char *cpuid, int index);
	int (*index_of)(const char *cpuid, const char *name);
};

/* Whatever becomes of the child, it says nothing and leaves nothing. */
static void
isolate(void)
{
	static const int numbers[] = { SIGABRT, SIGALRM, SIGBUS, SIGSEGV };

	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	setrlimit(RLIMIT_CORE,
	    &(struct rlimit){ .rlim_cur = 0, .rlim_max = 0 });
	for (size_t i = 0; i < nitems(numbers); i++)
		signal(numbers[i], SIG_DFL);
	alarm(PATIENCE_SECONDS);
}

/* The way back shows that the name was read from within the CPU's table. */
static void
answer(const struct libpmc *libpmc, const char *cpuid, int index, int fd)
{
	const char *name;

	fd = fcntl(fd, F_DUPFD, STDERR_FILENO + 1);
	isolate();
	name = libpmc->name_of(cpuid, index);
	if (name != NULL && strlen(name) <= PMCLOG_NAME_MAX &&
	    libpmc->index_of(cpuid, name) == index)
		io_write_all(fd, name, strlen(name));
}

static bool
ask(const struct libpmc *libpmc, const char *cpuid, int index,
    char name[PMCLOG_NAME_MAX + 1])
{
	ssize_t length = 0;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) != 0)
		return (false);
	if ((child = fork()) == 0) {
		answer(libpmc, cpuid, index, ends[1]);
		_exit(0); /* the child alone */
	}
	close(ends[1]);
	if (child > 0) {
		length = io_read(ends[0], name, PMCLOG_NAME_MAX);
		while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
			continue;
	}
	close(ends[0]);
	name[length > 0 ? length : 0] = '\0';
	return (length > 0);
}

static bool
could_have_made(const struct host_pmc *host, const struct pmclog_part *part)
{
	return (part->version == host->version && part->cpuid[0] != '\0' &&
	    strcmp(part->cpuid, host->cpuid) == 0 &&
	    (part->release[0] == '\0' ||
		strcmp(part->release, host->release) == 0));
}

bool
host_event_name(const struct host_pmc *host, const struct pmclog_part *part,
    uint32_t index, char name[PMCLOG_NAME_MAX + 1])
{
	struct libpmc libpmc;
	void *library;
	bool found;

	if (index > INT_MAX || !could_have_made(host, part) ||
	    (library = dlopen(host->library, RTLD_NOW | RTLD_LOCAL)) == NULL)
		return (false);
	*(void **)&libpmc.name_of = dlsym(library, "pmc_pmu_event_get_by_idx");
	*(void **)&libpmc.index_of = dlsym(library, "pmc_pmu_idx_get_by_event");
	found = libpmc.name_of != NULL && libpmc.index_of != NULL &&
	    ask(&libpmc, part->cpuid, (int)index, name);
	dlclose(library);
	return (found);
}
