/* SPDX-License-Identifier: BSD-2-Clause */
/* What the commands ask of a stream, beyond pmclog.h. */
#pragma once

#include "pmclog.h"

/* Whether every log in the stream `handle` so far has been closed. */
bool stream_is_all_closed(const void *handle);

/*
 * A log that ends inside a record is no error when another follows it. This
 * returns the latest such CUT_SHORT of the stream `handle` once, or no fault.
 */
struct pmclog_error stream_pop_cut(void *handle);

/* Whether the stream `handle` has been refused because it is an archive. */
bool stream_is_archive(const void *handle);
