/* SPDX-License-Identifier: BSD-2-Clause */
/* An image: a file that a log names, whether or not it could be found. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "libimage/sysroot/filecache.h"
#include "libimage/sysroot/search.h"
#include "pmcimage.h"

/* What a file must be to match a logged path. It is compared as bytes. */
struct image_constraints {
	struct file_stamp stamp; /* if the file has no build id */
	uint8_t in_kernel;
	uint8_t is_jit;
	uint8_t is_noted;
	uint8_t is_jailed; /* the path does not start at the host's root */
	uint8_t machine;   /* MACHINE_OTHER accepts any */
	uint8_t word_size; /* the kernel's; 0 accepts any */
	uint8_t big_endian;
	uint8_t freebsd_only;		 /* for this machine's own files */
	uint8_t refusals;		 /* skip this many matching files */
	uint8_t mismatch;		 /* why the first was skipped */
	char build_id[BUILD_ID_MAX + 1]; /* empty accepts any */
	uint8_t padding[7];
};

_Static_assert(offsetof(struct image_constraints, padding) + 7 ==
	sizeof(struct image_constraints),
    "a key has no hidden padding");

#define REFUSE_ALL UINT8_MAX

/* A file that an image's DWARF refers to, such as a .dwo file. */
struct linked_file {
	char *name; /* in the reference */
	struct blob blob;
};

struct pmcimage {
	struct pmcimage_info info;
	const struct search *search;
	struct image_constraints wanted;
	unsigned passed_over; /* of wanted.refusals */
	char **sought;
	size_t sought_count;
	char build_id[BUILD_ID_MAX + 1];

	/* If it was found. In an archive, an image may lack its blob. */
	struct elf_layout layout;
	struct blob blob;
	const struct root *root;
	char *home; /* the path of its file on the recording machine */
	bool is_packed, is_jailed;
	bool is_logged_build; /* the log gives its build id or its stamp */

	/* What an archive remembers of the file that it was packed from. */
	bool is_checked;	 /* it was accepted for all parts of the log */
	atomic_bool is_in_place; /* it was no copy, so its dates count */
	struct timespec changed; /* its inode's */

	atomic_bool is_used;	 /* its file has affected some result */
	atomic_bool was_refused; /* by some log, as another build */
	_Atomic(struct names *) names;
	_Atomic(struct machine_code *) code; /* see code/machinecode.h */
	void (*free_code)(struct machine_code *code);
	pthread_mutex_t lock; /* for reading the names, and all below */
	struct blob debug;
	const struct root *debug_root;
	struct linked_file *linked;
	size_t linked_count;
	bool is_refuted; /* by the log that began at this time: */
	int64_t refuted_sec;
	uint32_t refuted_nsec;
	struct pmcimage_flaw flaws[PMCIMAGE_FLAW_KINDS];
};

static inline bool
image_is_found(const struct pmcimage *image)
{
	return (image->info.status == PMCIMAGE_FOUND);
}

/* The functions that return a bool fail only if out of memory. */

/* Initializes a zeroed `image` as not found. It keeps the pointers. */
bool image_init(struct pmcimage *image, const char *path, const char *directory,
    struct image_constraints wanted, const struct search *search);

/* Tries a file, unless the image has one. Only headers are read. */
bool image_try(struct pmcimage *image, struct image_constraints wanted,
    const struct root *root, const char *path);

/*
 * Tries the file in the user's cache, if the log identifies one that is there.
 */
bool image_try_cache(struct pmcimage *image);

/*
 * Sets `*path`, to free, to a file that debuginfod has for `build_id`, or to
 * NULL. A server's failure leaves a flaw, as image_add_flaw() does.
 */
bool image_download(struct pmcimage *image, enum download_kind kind,
    const char *build_id, char **path);

/* Tries the file that debuginfod has, if the log gives its build id. */
bool image_try_download(struct pmcimage *image, enum download_kind kind);

/* The steps of image_try(), for images that an archive describes. */
bool image_add_tried(struct pmcimage *image, const char *root,
    const char *path);
enum pmcimage_status image_admit(struct pmcimage *image,
    struct image_constraints wanted);
bool image_set_status(struct pmcimage *image, enum pmcimage_status status,
    int errnum, const char *file);

/* Keeps the first flaw of each kind. */
bool image_add_flaw(struct pmcimage *image, enum pmcimage_flaw_kind kind,
    const char *file, uint64_t value);

/* As image_add_flaw() for the image's own file, and takes the lock. */
bool image_lock_and_add_flaw(struct pmcimage *image,
    enum pmcimage_flaw_kind kind, uint64_t value);

/* As pmcimage_frames_at(), and knows which addresses are return addresses. */
int image_frames_at_place(struct pmcimage_place place, unsigned flags,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX]);

void image_release(struct pmcimage *image);
