/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * With two logs in a directory, "-o *.pmclog" names the first as the output and
 * the second as the input. One log may replace another, but not in that way.
 */
#pragma once

#include "tools/cli/options.h"

/*
 * Fails if the output and the log are in `argv` where a pattern would put them,
 * and the output has records that the log lacks. Returns a sysexits(3) status.
 */
int glob_slip_check(const struct options *options, char **argv);

/* The same for a command whose operands are `log` and then `output`. */
int glob_slip_check_operands(const char *log, const char *output);
