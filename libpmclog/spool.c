/* Copies what the unpacker gives to a nameless file, within limits. */
#include <sys/statvfs.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "foreign.h"
#include "io.h"
#include "limit.h"
#include "spool.h"
#include "unpack.h"

#define READ_SIZE ((size_t)64 * 1024)

struct copy {
	int from, to;
	uint64_t taken, given; /* bytes */
	struct unpacker unpacker;
	uint8_t buffer[2 * FOREIGN_WINDOW];
};

static int
open_nameless(void)
{
	const char *directory = getenv("TMPDIR");
	char path[PATH_MAX];
	int fd;

	if (directory == NULL || directory[0] == '\0')
		directory = "/tmp";
	snprintf(path, sizeof(path), "%s/pmclog.XXXXXX", directory);
	if ((fd = mkostemp(path, O_CLOEXEC)) >= 0)
		unlink(path);
	return (fd);
}

/* Half of the free space, so that no log can fill the disk. */
static uint64_t
room_for(int fd)
{
	struct statvfs disk;

	if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0)
		return (UINT64_MAX);
	return ((uint64_t)disk.f_bavail * disk.f_frsize / 2);
}

static struct pmclog_error
read_more(struct copy *copy)
{
	struct unpacker *unpacker = &copy->unpacker;
	uint8_t *room = queue_room(&unpacker->input, READ_SIZE);
	ssize_t got;

	if (room == NULL)
		return ((struct pmclog_error){ PMCLOG_FAULT_MEMORY });
	if ((got = io_read(copy->from, room, READ_SIZE)) < 0)
		return ((struct pmclog_error){ PMCLOG_FAULT_READ, errno,
		    copy->taken });
	unpacker->input.size += got;
	unpacker->at_end = got == 0;
	copy->taken += got;
	return ((struct pmclog_error){ PMCLOG_FAULT_NONE });
}

/* Fills the buffer, unless the plain bytes end first. */
static struct pmclog_error
fill(struct copy *copy, size_t *size)
{
	struct pmclog_error error = { PMCLOG_FAULT_NONE };
	struct unpacker *unpacker = &copy->unpacker;

	for (*size = 0; error.fault == PMCLOG_FAULT_NONE;
	     error = read_more(copy)) {
		*size += unpack(unpacker, copy->buffer + *size,
		    sizeof(copy->buffer) - *size);
		if (*size == sizeof(copy->buffer) || unpacker->at_end ||
		    unpacker->fault != PMCLOG_FAULT_NONE)
			break;
	}
	return (error);
}

static struct pmclog_error
write_out(struct copy *copy, size_t size, uint64_t room)
{
	copy->given += size;
	if (copy->given > room)
		return ((struct pmclog_error){ PMCLOG_FAULT_SPOOL_LIMIT,
		    .value = room });
	if (copy->given > LIMIT_UNPACKED_FREELY &&
	    copy->given / LIMIT_UNPACKED_RATIO > copy->taken)
		return ((struct pmclog_error){ PMCLOG_FAULT_EXPANSION,
		    .offset = LIMIT_UNPACKED_FREELY,
		    .value = LIMIT_UNPACKED_RATIO });
	if (io_write_all(copy->to, copy->buffer, size) != 0)
		return ((struct pmclog_error){ PMCLOG_FAULT_SPOOL, errno });
	return ((struct pmclog_error){ PMCLOG_FAULT_NONE });
}

static struct pmclog_error
copy_all(struct copy *copy)
{
	const struct unpacker *unpacker = &copy->unpacker;
	uint64_t room = room_for(copy->to);
	struct pmclog_error error;
	size_t size;

	do {
		if ((error = fill(copy, &size)).fault != PMCLOG_FAULT_NONE ||
		    (error = write_out(copy, size, room)).fault !=
			PMCLOG_FAULT_NONE)
			return (error);
		if (copy->given == sizeof(copy->buffer) && size > 0 &&
		    foreign_check(copy->buffer, size).fault !=
			PMCLOG_FAULT_NONE)
			return (error);
	} while (size == sizeof(copy->buffer));
	error.offset = copy->given;
	error.fault = unpacker->decoder != NULL ? PMCLOG_FAULT_COMPRESSION :
						  unpacker->fault;
	return (error);
}

int
spool(int fd, struct pmclog_error *error)
{
	int to = open_nameless();
	struct copy *copy;

	if (to < 0) {
		*error = (struct pmclog_error){ PMCLOG_FAULT_SPOOL, errno };
		return (-1);
	}
	*error = (struct pmclog_error){ PMCLOG_FAULT_MEMORY };
	if ((copy = calloc(1, sizeof(*copy))) != NULL) {
		copy->from = fd;
		copy->to = to;
		*error = copy_all(copy);
		unpacker_release(&copy->unpacker);
		free(copy);
	}
	if (error->fault == PMCLOG_FAULT_NONE ||
	    (error->fault == PMCLOG_FAULT_COMPRESSION && error->offset > 0))
		return (to);
	close(to);
	return (-1);
}
