/* SPDX-License-Identifier: BSD-2-Clause */
/* Copies what the unpacker gives to a nameless file, within limits. */
#include <sys/stat.h>

#include <errno.h>
#include <unistd.h>

#include "libpmclog/support/error.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/scratch.h"

#include "magic.h"
#include "members.h"
#include "spool.h"
#include "unpack.h"

#define READ_SIZE ((size_t)64 * 1024)

struct copy {
	int from;
	uint64_t taken, size; /* in bytes; a pipe has size 0 */
	struct pmclog_watcher watcher;
	struct scratch to;
	struct unpacker unpacker;
	uint8_t buffer[2 * MAGIC_WINDOW];
};

static struct pmclog_error
read_more(struct copy *copy)
{
	struct unpacker *unpacker = &copy->unpacker;
	uint8_t *room = queue_room(&unpacker->input, READ_SIZE);
	ssize_t got;

	if (room == NULL)
		return (memory_error());
	if ((got = io_read(copy->from, room, READ_SIZE)) < 0)
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_READ,
		    .errnum = errno,
		    .offset = copy->taken });
	unpacker->input.size += got;
	unpacker->at_end = got == 0;
	copy->taken += got;
	if (copy->watcher.tell != NULL)
		copy->watcher.tell(copy->watcher.context, PMCLOG_PHASE_COPY,
		    copy->taken, copy->size);
	return (no_error());
}

/* Fills the buffer, unless the plain bytes end first. */
static struct pmclog_error
fill(struct copy *copy, size_t *size)
{
	struct pmclog_error error = no_error();
	struct unpacker *unpacker = &copy->unpacker;

	for (*size = 0; !is_error(error); error = read_more(copy)) {
		*size += unpack(unpacker, copy->buffer + *size,
		    sizeof(copy->buffer) - *size);
		if (*size == sizeof(copy->buffer) || unpacker->at_end ||
		    unpacker->fault != PMCLOG_FAULT_NONE)
			break;
	}
	return (error);
}

static bool
is_magic(const uint8_t *start, size_t size)
{
	return (!is_archive(start, size) &&
	    magic_check(start, size).fault != PMCLOG_FAULT_NONE);
}

static struct pmclog_error
copy_all(struct copy *copy)
{
	const struct unpacker *unpacker = &copy->unpacker;
	struct pmclog_error error;
	size_t size;

	do {
		if ((error = fill(copy, &size)).fault == PMCLOG_FAULT_NONE)
			error = scratch_append(&copy->to, copy->buffer, size,
			    copy->taken);
		if (is_error(error) ||
		    (copy->to.size == sizeof(copy->buffer) && size > 0 &&
			is_magic(copy->buffer, size)))
			return (error);
	} while (size == sizeof(copy->buffer));
	error.offset = copy->to.size;
	error.fault = unpacker->decoder != NULL ? PMCLOG_FAULT_COMPRESSION :
						  unpacker->fault;
	return (error);
}

int
spool(int fd, struct pmclog_watcher watcher, struct pmclog_error *error)
{
	struct stat status;
	struct scratch to;
	struct copy *copy;

	if (!scratch_open(&to)) {
		*error = (struct pmclog_error){ .fault = PMCLOG_FAULT_SPOOL,
			.errnum = errno };
		return (-1);
	}
	*error = memory_error();
	if ((copy = calloc(1, sizeof(*copy))) != NULL) {
		copy->from = fd;
		copy->to = to;
		copy->watcher = watcher;
		if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
			copy->size = status.st_size;
		*error = copy_all(copy);
		unpacker_release(&copy->unpacker);
		free(copy);
	}
	if (error->fault == PMCLOG_FAULT_NONE ||
	    (error->fault == PMCLOG_FAULT_COMPRESSION && error->offset > 0))
		return (to.fd);
	close(to.fd);
	return (-1);
}
