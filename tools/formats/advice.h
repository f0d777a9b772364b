/* SPDX-License-Identifier: BSD-2-Clause */
/* The wording of a capture's problems and their remedies. */
#pragma once

#include "libimage/analysis/unresolved.h"
#include "tools/report/problems.h"

#include "escape.h"

/* A name for scripts. */
const char *problem_id(const struct problem *problem);

/*
 * What is wrong, and what to do about it. Neither has a line end. log may be
 * NULL for the problems that come from a capture's counts.
 */
void describe_problem(struct outbuf *out, enum dialect dialect,
    const struct pmclog_file *log, const struct problem *problem);
void describe_remedy(struct outbuf *out, const struct pmclog_file *log,
    const struct problem *problem);

/* Problem number index of those of several logs, with how many have it. */
void describe_problem_of_logs(struct outbuf *out, enum dialect dialect,
    const struct problems *problems, size_t index);

/* As in "all 1493 samples have a named function". It leads to the losses. */
void describe_naming(struct outbuf *out, const struct unresolved *unresolved);

/* As in "12 samples in /bin/sh: not found at /bin/sh". */
void describe_loss(struct outbuf *out, enum dialect dialect,
    const struct unresolved_image *loss);
void describe_empty_chains(struct outbuf *out,
    const struct unresolved *unresolved);

/*
 * The length of the first line when `words` is wrapped to `room` bytes. A
 * longer word gets a line to itself.
 */
size_t wrapped_size(const char *words, size_t room);

const char *mode_name(enum pmclog_mode mode);

/* As in 2025-08-13T03:53:19Z. Returns false if the part has no such date. */
#define DATE_SIZE 32
bool format_start(char date[DATE_SIZE], const struct pmclog_part *part);
