/*
 * What one part of a log says about the files that it maps: its machine, build
 * ids, notes and jails. It turns a logged path into an image.
 */
#ifndef LIBIMAGE_TIMELINE_BIAS_CONTEXT_H
#define LIBIMAGE_TIMELINE_BIAS_CONTEXT_H

#include "jails.h"
#include "libimage/code/imagecheck.h"
#include "libimage/image/set.h"

struct placer {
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
bool placer_init(struct placer *placer, struct pmcimage_set *set,
    const struct catalog *catalog, const struct pmclog_part *part);

/*
 * Call it for each record of the history, before any is placed. Fails if out of
 * memory.
 */
bool placer_learn(struct placer *placer, const struct pmclog_record *record);

/*
 * A later pass over the history calls the first function once, and the second
 * for each record, since a path may get another build id.
 */
void placer_rewind(struct placer *placer);
void placer_follow(struct placer *placer, const struct pmclog_record *record);

/* The image at a path. NULL means no memory. */
struct pmcimage *placer_image(const struct placer *placer, const char *path,
    bool in_kernel);

/*
 * For an image whose file does not fit its address: the next file that the
 * search finds, or else the same image with the status `mismatch`.
 */
struct pmcimage *placer_misfit(const struct placer *placer,
    const struct pmcimage *image, enum pmcimage_status misfit);

/* The image at a path that starts at `root`. NULL means no memory. */
struct pmcimage *placer_image_under(const struct placer *placer,
    struct path_root root, const char *path);

/* The image at the `path` of an exec by `pid`, or of any annotated record. */
struct pmcimage *placer_process_image(const struct placer *placer, int32_t pid,
    const char *path);

/* The image of a note of a mapping, which may have no file. */
struct pmcimage *placer_noted_image(const struct placer *placer,
    const struct note *mapping);

void placer_release(struct placer *placer);

#endif
