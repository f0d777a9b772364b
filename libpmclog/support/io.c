/* SPDX-License-Identifier: BSD-2-Clause */
/* Retries the system's reads and writes. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "array.h"
#include "error.h"
#include "io.h"

#define PIECE_MAX ((size_t)64 * 1024)

/* After a failed call: whether to repeat it. Waits until that can help. */
static bool
try_again(int fd, short events)
{
	struct pollfd ready = { .fd = fd, .events = events };

	if (errno == EAGAIN && poll(&ready, 1, -1) >= 0)
		return (true);
	return (errno == EINTR);
}

ssize_t
io_read(int fd, void *buffer, size_t size)
{
	ssize_t got;

	do
		got = read(fd, buffer, size);
	while (got < 0 && try_again(fd, POLLIN));
	return (got);
}

ssize_t
io_read_at(int fd, void *buffer, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = pread(fd, (char *)buffer + done, size - done,
		    (off_t)(offset + done));

		if (got == 0)
			break;
		if (got > 0)
			done += got;
		else if (errno != EINTR)
			return (-1);
	}
	return ((ssize_t)done);
}

int
io_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = write(fd, (const char *)bytes + done,
		    size - done);

		if (put >= 0)
			done += put;
		else if (!try_again(fd, POLLOUT))
			return (-1);
	}
	return (0);
}

bool
io_read_part(struct pmclog_bytes bytes, void *buffer, size_t size,
    uint64_t offset)
{
	ssize_t got = 0;

	if (offset <= bytes.size && size <= bytes.size - offset)
		got = io_read_at(bytes.fd, buffer, size, bytes.offset + offset);
	if (got >= 0 && (size_t)got < size)
		errno = ESTALE;
	return (got >= 0 && (size_t)got == size);
}

void *
io_load(struct pmclog_bytes bytes)
{
	char *copy = bytes.size < SIZE_MAX ? malloc(bytes.size + 1) : NULL;

	if (copy == NULL) {
		errno = ENOMEM;
		return (NULL);
	}
	copy[bytes.size] = '\0';
	if (io_read_part(bytes, copy, bytes.size, 0))
		return (copy);
	free(copy);
	return (NULL);
}

bool
io_pass(struct pmclog_bytes bytes,
    bool (*consume)(void *, const void *, size_t), void *context)
{
	uint8_t piece[PIECE_MAX];

	for (uint64_t at = 0; at < bytes.size; at += PIECE_MAX) {
		size_t size = MIN(bytes.size - at, PIECE_MAX);

		if (!io_read_part(bytes, piece, size, at) ||
		    !consume(context, piece, size))
			return (false);
	}
	return (true);
}

static bool
add_to_crc(void *context, const void *piece, size_t size)
{
	uint32_t *crc = context;

	*crc = crc32_z(*crc, piece, size);
	return (true);
}

bool
io_crc32(struct pmclog_bytes bytes, uint32_t *crc)
{
	*crc = 0;
	return (io_pass(bytes, add_to_crc, crc));
}

struct pmclog_error
io_error(uint64_t offset)
{
	if (errno == ENOMEM)
		return (memory_error());
	if (errno == ESTALE)
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_CHANGED,
		    .offset = offset });
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_READ,
	    .errnum = errno,
	    .offset = offset });
}

static bool
write_piece(void *fd, const void *piece, size_t size)
{
	return (io_write_all(*(int *)fd, piece, size) == 0);
}

bool
io_copy(struct pmclog_bytes bytes, int fd)
{
	return (io_pass(bytes, write_piece, &fd));
}
