/* What the commands ask of a stream, beyond pmclog.h. */
#ifndef LIBPMCLOG_STREAM_H
#define LIBPMCLOG_STREAM_H

#include <stdbool.h>

/* Whether every log that the stream `handle` has met is closed by now. */
bool stream_is_all_closed(const void *handle);

#endif
