/* Reads and writes that see through signals and non-blocking descriptors. */
#ifndef LIBPMCLOG_SUPPORT_IO_H
#define LIBPMCLOG_SUPPORT_IO_H

#include "pmclog.h"

/* Each returns -1 on failure, with errno set. */

/* Waits for some bytes; 0 at the end. */
ssize_t io_read(int fd, void *buffer, size_t size);

/* Reads fewer than size bytes only at the end of the file. */
ssize_t io_read_at(int fd, void *buffer, size_t size, uint64_t offset);

int io_write_all(int fd, const void *bytes, size_t size);

/*
 * These fail with false or NULL. errno is then ESTALE if the bytes that were
 * asked for are not there.
 */

/* Reads size bytes, from an offset within the given ones. */
bool io_read_part(struct pmclog_bytes, void *buffer, size_t size,
    uint64_t offset);

/* A copy to free, with a NUL after it. */
void *io_load(struct pmclog_bytes);

/* Calls take on one piece after another, until that fails. */
bool io_pass(struct pmclog_bytes,
    bool (*take)(void *context, const void *piece, size_t size), void *context);

/* As gzip and .gnu_debuglink have it. */
bool io_crc32(struct pmclog_bytes, uint32_t *crc);

/* Why one of those has just failed, at an offset. */
struct pmclog_error io_error(uint64_t offset);

#endif
