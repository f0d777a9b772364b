/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The manifest of an archive, as pmckit-formats(5) describes it: lines of
 * fields with tabs between them. The first says what the line is about, and
 * the others are key=value.
 */
#pragma once

#include "pmclog.h"

#define ARCHIVE_FOLDER "pmckit-archive"
#define ARCHIVE_MANIFEST "manifest"
#define ARCHIVE_LOG "log.pmclog"
#define ARCHIVE_VERSION 1

/* All zero is an empty one. */
struct manifest {
	char *text;
	char **fields; /* each line's end with a NULL */
	size_t *lines; /* where they start in fields */
	size_t line_count;
};

#define MANIFEST_LAST_SIZE (sizeof("end\tcrc32=0x12345678\n") - 1)

/* The line that ends a manifest whose other lines are text. */
void manifest_last_line(char line[MANIFEST_LAST_SIZE + 1], const char *text,
    size_t size);

/*
 * Takes over `text`, which has room for a NUL after it. Release `manifest`
 * either way.
 */
struct pmclog_error manifest_parse(struct manifest *manifest, char *text,
    size_t size);

/* NULL past the last one. */
const char *const *manifest_line(const struct manifest *manifest, size_t index);

void manifest_release(struct manifest *manifest);

/* The value of a field that has this key, or else NULL. */
const char *manifest_field_value(const char *field, const char *key);

/* The first value of a key in a line, or NULL; as a number, or 0. */
const char *manifest_value(const char *const *line, const char *key);
uint64_t manifest_number(const char *const *line, const char *key);
