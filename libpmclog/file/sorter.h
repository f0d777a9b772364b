/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives a file's records in order of time. A block is loaded only when its
 * earliest record is due, so memory follows how far a log is out of order, and
 * not its length.
 */
#pragma once

#include "file.h"

struct sorter;

/*
 * Holds at most `bytes` of records, and reads the others again one by one.
 * Returns NULL if out of memory.
 */
struct sorter *sorter_new(const struct pmclog_file *file, size_t bytes);
void sorter_free(struct sorter *sorter);

/*
 * Gets the next record, valid until the next call. Its length is 0 at the end.
 */
struct pmclog_error sorter_next(struct sorter *sorter, struct kept *kept);
