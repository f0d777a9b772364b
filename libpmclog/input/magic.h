/* SPDX-License-Identifier: BSD-2-Clause */
/* Recognizes a log, and names the kinds of file that are mistaken for one. */
#pragma once

#include "libpmclog/wire/parser.h"

/* A file is not a log unless one starts within this many bytes. */
#define MAGIC_WINDOW ((size_t)64 * 1024)

/*
 * Whether an input that starts with `bytes` is a log; if not, sets `error`.
 * `at_end` says that no more bytes can come. More bytes never change a yes or a
 * no.
 */
enum answer magic_is_log(const uint8_t *bytes, size_t size, bool at_end,
    struct pmclog_error *error);

/* No error, or PMCLOG_FAULT_NOT_A_LOG, for a file with this start. */
struct pmclog_error magic_check(const uint8_t *bytes, size_t size);
