/* SPDX-License-Identifier: BSD-2-Clause */
/* It uses only the public calls of a stream, so libpmcimage can borrow it. */
#include <unistd.h>

#include "libpmclog/support/error.h"

#include "feed.h"

#define READ_SIZE 65536

struct pmclog_error
feed_read(void *stream, struct feed_source *source)
{
	char bytes[READ_SIZE];
	ssize_t got = read(source->fd, bytes, sizeof(bytes));

	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_AGAIN });
	if (got < 0)
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_READ,
		    .errnum = errno,
		    .offset = source->offset });
	source->offset += got;
	source->is_dry = got == 0;
	return (memory_error_unless(pmclog_feed(stream, got == 0 ? NULL : bytes,
					(int)got) == 0));
}

enum fault_effect
feed_effect_of(const void *stream, enum pmclog_fault fault)
{
	bool has_log = pmclog_stream_part(stream) != NULL;

	if (fault == PMCLOG_FAULT_DAMAGE ||
	    (has_log && fault == PMCLOG_FAULT_VERSION))
		return (FLAW_GOES_ON);
	if (has_log &&
	    (fault == PMCLOG_FAULT_CUT_SHORT ||
		fault == PMCLOG_FAULT_COMPRESSION))
		return (FLAW_ENDS);
	return (FAULT_ENDS);
}
