/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What one part of a log says about the files that it maps: its machine, build
 * ids, notes and jails. It turns a logged path into an image.
 */
#pragma once

#include "libimage/code/imagecheck.h"
#include "libimage/image/set.h"

#include "jails.h"

struct bias_context {
	struct pmcimage_set *set;
	const struct catalog *catalog; /* or NULL */
	const struct pmclog_part *part;
	enum machine machine;
	bool maps_freebsd_kernel;
	char *kernel_directory; /* if the log has one */
	struct known_build *builds;
	struct noted *noted;
	bool notes_jit_files;
	struct jails jails;
	struct image_check *check;
};

/* Fails only if out of memory. Release `context` either way. */
bool context_init(struct bias_context *context, struct pmcimage_set *set,
    const struct catalog *catalog, const struct pmclog_part *part);

/*
 * Call it for each record of the history, before any is placed. Fails if out of
 * memory.
 */
bool context_learn(struct bias_context *context,
    const struct pmclog_record *record);

/*
 * A later pass over the history calls the first function once, and the second
 * for each record, since a path may get another build id.
 */
void context_rewind(struct bias_context *context);
void context_follow(struct bias_context *context,
    const struct pmclog_record *record);

/* The image at a path. NULL means out of memory. */
struct pmcimage *context_image(const struct bias_context *context,
    const char *path, bool in_kernel);

/*
 * For an image whose file does not fit its address: the next file that the
 * search finds, or else the same image with the status `mismatch`.
 */
struct pmcimage *context_mismatch(const struct bias_context *context,
    const struct pmcimage *image, enum pmcimage_status mismatch);

/* The image at a path that starts at `root`. NULL means out of memory. */
struct pmcimage *context_image_under(const struct bias_context *context,
    struct path_root root, const char *path);

/* The image at the `path` of an exec by `pid`, or of any annotated record. */
struct pmcimage *context_process_image(const struct bias_context *context,
    int32_t pid, const char *path);

/* The image of a note of a mapping, which may have no file. */
struct pmcimage *context_noted_image(const struct bias_context *context,
    const struct pmclog_note *mapping);

void context_release(struct bias_context *context);
