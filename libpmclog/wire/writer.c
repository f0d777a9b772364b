/* SPDX-License-Identifier: BSD-2-Clause */
/* Buffers encoded records, and writes them whole. */
#include <errno.h>
#include <stdlib.h>

#include "libpmclog/support/io.h"

#include "layout.h"

struct pmclog_writer {
	int fd;
	int errnum;
	bool started;
	struct pmclog_format format;
	size_t used;
	uint8_t buffer[4 * PMCLOG_RECORD_MAX];
};

static int
fail(int errnum)
{
	errno = errnum;
	return (-1);
}

struct pmclog_writer *
pmclog_writer_new(int fd, struct pmclog_format format)
{
	struct pmclog_writer *writer;

	if (!layout_knows_format(format)) {
		errno = EINVAL;
		return (NULL);
	}
	if ((writer = calloc(1, sizeof(*writer))) == NULL)
		return (NULL);
	writer->fd = fd;
	writer->format = format;
	return (writer);
}

int
pmclog_writer_flush(struct pmclog_writer *writer)
{
	if (writer->errnum == 0 &&
	    io_write_all(writer->fd, writer->buffer, writer->used) != 0)
		writer->errnum = errno;
	writer->used = 0;
	return (writer->errnum == 0 ? 0 : fail(writer->errnum));
}

int
pmclog_writer_put(struct pmclog_writer *writer,
    const struct pmclog_record *record)
{
	size_t length;

	if (sizeof(writer->buffer) - writer->used < PMCLOG_RECORD_MAX)
		pmclog_writer_flush(writer);
	if (writer->errnum != 0)
		return (fail(writer->errnum));
	if (!writer->started && record->type != PMCLOG_TYPE_INITIALIZE)
		return (fail(EINVAL));
	length = pmclog_encode(writer->format, record,
	    writer->buffer + writer->used, PMCLOG_RECORD_MAX);
	if (length == 0)
		return (fail(EINVAL));
	writer->started = true;
	writer->used += length;
	return (0);
}

int
pmclog_writer_close(struct pmclog_writer *writer)
{
	int errnum = pmclog_writer_flush(writer) == 0 ? 0 : errno;

	free(writer);
	return (errnum == 0 ? 0 : fail(errnum));
}
