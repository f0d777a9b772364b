/* SPDX-License-Identifier: BSD-2-Clause */
/* The work of the commands that write a log's records. */
#pragma once

#include "tools/cli/options.h"
#include "tools/formats/records/render.h"

/* Returns a sysexits(3) status. */
int list_records(const char *log, render_function *render,
    const struct options *options);

/* The same as a log; or as an archive, if `log` is one and `keeps_archive`. */
int list_extract(const char *log, bool keeps_archive,
    const struct options *options);
