/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes and fills scratch files. */
#include <sys/statvfs.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bounds.h"
#include "error.h"
#include "io.h"
#include "scratch.h"

/* Half of the free space, so that no input can fill the disk. */
static uint64_t
room_for(int fd)
{
	struct statvfs disk;

	if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0)
		return (UINT64_MAX);
	return ((uint64_t)disk.f_bavail * disk.f_frsize / 2);
}

const char *
scratch_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return (directory == NULL || directory[0] == '\0' ? "/tmp" : directory);
}

int
scratch_create(char path[PATH_MAX])
{
	if (snprintf(path, PATH_MAX, "%s/pmckit-XXXXXX", scratch_directory()) >=
	    PATH_MAX) {
		errno = ENAMETOOLONG;
		return (-1);
	}
	return (mkostemp(path, O_CLOEXEC));
}

bool
scratch_open(struct scratch *scratch)
{
	char path[PATH_MAX];

	*scratch = (struct scratch){ .fd = scratch_create(path) };
	if (scratch->fd < 0)
		return (false);
	unlink(path);
	scratch->room = room_for(scratch->fd);
	return (true);
}

struct pmclog_error
scratch_check_expansion(uint64_t size, uint64_t input_size)
{
	if (size > LIMIT_UNPACKED_FREELY &&
	    size / LIMIT_UNPACKED_RATIO > input_size)
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_EXPANSION,
		    .offset = LIMIT_UNPACKED_FREELY,
		    .value = LIMIT_UNPACKED_RATIO });
	return (no_error());
}

struct pmclog_error
scratch_append(struct scratch *scratch, const void *bytes, size_t size,
    uint64_t input_size)
{
	struct pmclog_error error;

	if (scratch->room == 0 && size > 0)
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_SPOOL,
		    .errnum = ENOSPC });
	if ((scratch->size += size) > scratch->room)
		return ((struct pmclog_error){
		    .fault = PMCLOG_FAULT_SPOOL_LIMIT,
		    .value = scratch->room });
	error = scratch_check_expansion(scratch->size, input_size);
	if (!is_error(error) && io_write_all(scratch->fd, bytes, size) != 0)
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_SPOOL,
		    .errnum = errno });
	return (error);
}
