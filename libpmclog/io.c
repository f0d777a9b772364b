/* Retries the system's reads and writes. */
#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <unistd.h>

#include "io.h"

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
