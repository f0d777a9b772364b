/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads and writes that retry after a signal, and wait on a non-blocking
 * descriptor. Each fails with -1, false or NULL, and sets errno.
 */
#pragma once

#include "pmclog.h"

/* Waits for at least one byte. Returns 0 at the end of the file. */
ssize_t io_read(int fd, void *buffer, size_t size);

/* Reads fewer than size bytes only at the end of the file. */
ssize_t io_read_at(int fd, void *buffer, size_t size, uint64_t offset);

int io_write_all(int fd, const void *bytes, size_t size);

/*
 * Reads exactly size bytes at offset within bytes. If they are not there, errno
 * is ESTALE, here and in the next four functions.
 */
bool io_read_part(struct pmclog_bytes bytes, void *buffer, size_t size,
    uint64_t offset);

/* Returns a copy of bytes with a NUL after it, for the caller to free. */
void *io_load(struct pmclog_bytes bytes);

/* Calls consume on each piece of bytes in turn, until a call fails. */
bool io_pass(struct pmclog_bytes bytes,
    bool (*consume)(void *context, const void *piece, size_t size),
    void *context);

/* Writes `bytes` to `fd`. */
bool io_copy(struct pmclog_bytes bytes, int fd);

/* The checksum that gzip and .gnu_debuglink use. */
bool io_crc32(struct pmclog_bytes bytes, uint32_t *crc);

/* Turns errno into an error, after a read at offset has failed. */
struct pmclog_error io_error(uint64_t offset);
