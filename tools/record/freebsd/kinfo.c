/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists processes with sysctl(3), and parses their memory maps. */
#include <sys/param.h>
#include <sys/sysctl.h>
#include <sys/time.h>
#include <sys/user.h>

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compat/clock.h"
#include "tools/record/proc.h"

#include "kinfo.h"

/*
 * Reads a copy of a map, in which each struct kinfo_vmentry ends with its path.
 */

void
maps_read(int fd, void (*take)(void *, const struct map_entry *), void *context)
{
	const int least = offsetof(struct kinfo_vmentry, kve_path) + 1;
	struct kinfo_vmentry entry;

	for (off_t at = 0; pread(fd, &entry, sizeof(entry), at) >= least &&
	     entry.kve_structsize >= least;
	     at += entry.kve_structsize) {
		entry.kve_path[sizeof(entry.kve_path) - 1] = '\0';
		if (entry.kve_protection & KVME_PROT_EXEC)
			take(context,
			    &(struct map_entry){ .start = entry.kve_start,
				.end = entry.kve_end,
				.offset = entry.kve_offset,
				.path = entry.kve_path,
				.inode = entry.kve_vn_fileid });
	}
}

/* A copy does not change. */
bool
maps_is_alive(int fd)
{
	struct stat status;

	return (fstat(fd, &status) == 0 && S_ISREG(status.st_mode));
}

struct timeval
kinfo_boot_time(void)
{
	const int name[] = { CTL_KERN, KERN_BOOTTIME };
	struct timeval boot = { 0 };
	size_t size = sizeof(boot);

	sysctl(name, nitems(name), &boot, &size, NULL, 0);
	return (boot);
}

/* The kernel gives a date. */
uint64_t
kinfo_birth(const struct kinfo_proc *process, struct timeval boot)
{
	struct timeval birth;

	if (!timerisset(&boot) || timercmp(&process->ki_start, &boot, <))
		return (0);
	timersub(&process->ki_start, &boot, &birth);
	return ((uint64_t)birth.tv_sec * NANOSECONDS + birth.tv_usec * 1000);
}

struct kinfo_proc *
kinfo_list(const int *name, unsigned length, size_t *count)
{
	struct kinfo_proc *all;
	size_t size = 0;

	sysctl(name, length, NULL, &size, NULL, 0);
	if ((all = array_new(size *= 2, 1)) == NULL ||
	    sysctl(name, length, all, &size, NULL, 0) != 0)
		size = 0;
	*count = size / sizeof(*all);
	return (all);
}

bool
proc_list_read(struct proc_list *procs)
{
	const int name[] = { CTL_KERN, KERN_PROC, KERN_PROC_PROC };
	const struct timeval boot = kinfo_boot_time();
	size_t count;
	struct kinfo_proc *all = kinfo_list(name, nitems(name), &count);

	*procs = (struct proc_list){ .all = all == NULL ?
		    NULL :
		    array_new(count, sizeof(*procs->all)) };
	for (; procs->all != NULL && procs->count < count; procs->count++) {
		const struct kinfo_proc *process = &all[procs->count];
		struct proc_info *running = &procs->all[procs->count];

		*running = (struct proc_info){ .id = process->ki_pid,
			.parent = process->ki_ppid,
			.birth = kinfo_birth(process, boot),
			.is_zombie = process->ki_stat == SZOMB };
		snprintf(running->name, sizeof(running->name), "%s",
		    process->ki_comm);
	}
	free(all);
	if (procs->all != NULL)
		qsort(procs->all, procs->count, sizeof(*procs->all),
		    running_by_id);
	return (procs->all != NULL);
}

bool
kinfo_read(int32_t pid, struct kinfo_proc *process)
{
	const int name[] = { CTL_KERN, KERN_PROC, KERN_PROC_PID, pid };
	size_t size = sizeof(*process);

	return (sysctl(name, nitems(name), process, &size, NULL, 0) == 0 &&
	    size == sizeof(*process));
}

bool
process_catches(int32_t pid, int number)
{
	struct kinfo_proc process;

	return (kinfo_read(pid, &process) && process.ki_stat != SZOMB &&
	    sigismember(&process.ki_sigcatch, number) == 1);
}

bool
process_user(int32_t pid, uid_t *user)
{
	struct kinfo_proc process;

	if (!kinfo_read(pid, &process))
		return (false);
	*user = process.ki_uid;
	return (true);
}

int32_t
process_own_pid(int32_t pid)
{
	return (pid);
}
