/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A line on standard error that shows how far the work has come. It is there
 * only on a terminal, and only once the command has run for a while.
 */
#pragma once

#include "libpmclog/support/threads/meter.h"

/* Until this is called, nothing is shown. */
void progress_allow(const char *command);

/*
 * Returns the meter to show, or NULL. Until progress_stop() erases the line, no
 * message may be written, and `subject` must stay valid.
 */
struct meter *progress_start(const char *subject);
void progress_stop(void);
