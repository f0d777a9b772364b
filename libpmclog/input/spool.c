/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Copies what the unpacker gives to a nameless file, within limits. One piece
 * is written while the next is unpacked.
 */
#include <sys/stat.h>

#include <errno.h>
#include <unistd.h>

#include "libpmclog/support/error.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/scratch.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "magic.h"
#include "members.h"
#include "spool.h"
#include "unpack.h"

#define READ_SIZE ((size_t)64 * 1024)

/* The first piece is small, so that what is no log is refused at once. */
#define FIRST_PIECE (2 * MAGIC_WINDOW)
#define PIECE_MAX ((size_t)1 << 20)

struct piece {
	size_t size;
	uint64_t taken; /* of the input, by its end */
	uint8_t bytes[PIECE_MAX];
};

struct copy {
	int from;
	uint64_t taken, size; /* in bytes; a pipe has size 0 */
	struct pmclog_watcher watcher;
	struct unpacker unpacker;
	bool may_overlap;
	struct background background;
	struct piece pieces[2];

	/* For the work in the background. */
	const struct piece *full;
	struct scratch to;
	struct pmclog_error written;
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

/* Puts `size` bytes in `piece`, unless the plain bytes end first. */
static struct pmclog_error
fill(struct copy *copy, struct piece *piece, size_t size)
{
	struct pmclog_error error = no_error();
	struct unpacker *unpacker = &copy->unpacker;

	for (piece->size = 0; !is_error(error); error = read_more(copy)) {
		piece->size += unpack(unpacker, piece->bytes + piece->size,
		    size - piece->size);
		if (piece->size == size || unpacker->at_end ||
		    unpacker->fault != PMCLOG_FAULT_NONE)
			break;
	}
	piece->taken = copy->taken;
	return (error);
}

static void *
write_piece(void *context)
{
	struct copy *copy = context;

	copy->written = scratch_append(&copy->to, copy->full->bytes,
	    copy->full->size, copy->full->taken);
	return (NULL);
}

static bool
is_no_log(const uint8_t *start, size_t size)
{
	return (!is_archive(start, size) &&
	    magic_check(start, size).fault != PMCLOG_FAULT_NONE);
}

static struct pmclog_error
copy_all(struct copy *copy)
{
	const struct unpacker *unpacker = &copy->unpacker;
	struct pmclog_error error;
	bool is_last = false;

	for (size_t i = 0; !is_last; i++) {
		struct piece *piece = &copy->pieces[i % 2];
		size_t size = i == 0 ? FIRST_PIECE : PIECE_MAX;

		error = fill(copy, piece, size);
		background_wait(&copy->background);
		if (is_error(copy->written) || is_error(error))
			return (is_error(error) ? error : copy->written);
		copy->full = piece;
		is_last = piece->size < size;
		if (i > 0 && !is_last && copy->may_overlap) {
			background_start(&copy->background, write_piece, copy);
			continue;
		}
		write_piece(copy);
		if (is_error(copy->written) ||
		    (i == 0 && !is_last && is_no_log(piece->bytes, size)))
			return (copy->written);
	}
	error.offset = copy->to.size;
	error.fault = unpacker->decoder != NULL ? PMCLOG_FAULT_COMPRESSION :
						  unpacker->fault;
	return (error);
}

int
spool(int fd, unsigned threads, struct pmclog_watcher watcher,
    struct pmclog_error *error)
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
		copy->may_overlap = workers_for(2, threads) > 1;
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
