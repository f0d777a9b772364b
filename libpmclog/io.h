/* Reads and writes that see through signals and non-blocking descriptors. */
#ifndef LIBPMCLOG_IO_H
#define LIBPMCLOG_IO_H

#include <sys/types.h>

#include <stdint.h>

/* Each returns -1 on failure, with errno set. */

/* Waits for some bytes; 0 at the end. */
ssize_t io_read(int fd, void *buffer, size_t size);

/* Reads fewer than size bytes only at the end of the file. */
ssize_t io_read_at(int fd, void *buffer, size_t size, uint64_t offset);

int io_write_all(int fd, const void *bytes, size_t size);

#endif
