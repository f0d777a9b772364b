/* SPDX-License-Identifier: BSD-2-Clause */
/* The memory map of a process, behind a descriptor that can be passed on. */
#pragma once

#include <sys/param.h>
#include <sys/mman.h>
#ifdef __FreeBSD__
#include <sys/sysctl.h>
#endif

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/*
 * Returns a descriptor, or -1. With pid 0 it is the caller's own map, and the
 * call is async-signal-safe. FreeBSD has no file for it, so there it is a copy.
 */
static inline int
memory_map_open(pid_t pid)
{
#ifdef __FreeBSD__
	const int name[] = { CTL_KERN, KERN_PROC, KERN_PROC_VMMAP,
		pid != 0 ? pid : getpid() };
	size_t room = 0, size;
	void *copy;
	int fd;

	if (sysctl(name, nitems(name), NULL, &room, NULL, 0) != 0 ||
	    (fd = memfd_create("memory-map", MFD_CLOEXEC)) < 0)
		return (-1);
	size = room *= 2;
	if (ftruncate(fd, (off_t)room) != 0 ||
	    (copy = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		 0)) == MAP_FAILED) {
		close(fd);
		return (-1);
	}
	sysctl(name, nitems(name), copy, &size, NULL, 0);
	munmap(copy, room);
	return (fd);
#else
	char path[32] = "/proc/self/maps";

	if (pid != 0)
		snprintf(path, sizeof(path), "/proc/%d/maps", (int)pid);
	return (open(path, O_RDONLY | O_CLOEXEC));
#endif
}
