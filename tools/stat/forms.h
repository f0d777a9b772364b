/* SPDX-License-Identifier: BSD-2-Clause */
/* The three forms of pmclog-stat. Functions return sysexits(3) statuses. */
#pragma once

int pmcstat_main(int argc, char **argv);
int filter_main(int argc, char **argv);
int summary_main(int argc, char **argv);

/*
 * Executes the pmcstat at `path` with `argv`, or reports why not. `path` is
 * NULL if the system has none.
 */
int hand_off(const char *path, char **argv);
