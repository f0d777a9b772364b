/* An image: a file that a log names, whether or not it could be found. */
#ifndef LIBIMAGE_IMAGE_H
#define LIBIMAGE_IMAGE_H

#include <pthread.h>
#include <stdatomic.h>

#include "elffile.h"

/* What a file must be to stand for a path. It is compared as bytes. */
struct wanted {
	uint8_t in_kernel;
	uint8_t machine;   /* MACHINE_OTHER takes any */
	uint8_t word_size; /* the kernel's; 0 takes any, in any byte order */
	uint8_t big_endian;
	uint8_t freebsd_only; /* among this machine's own files */
	uint8_t misfit;	      /* the file that was found is the wrong one */
};

struct pmcimage {
	struct pmcimage_info info;
	struct elf_layout layout; /* if it was found */
	char **sought;
	size_t sought_count;
	pthread_mutex_t *lock; /* the set's, for reading the symbols */
	atomic_bool has_symbols;
	struct symbols symbols;
};

static inline bool
image_is_found(const struct pmcimage *image)
{
	return (image->info.status == PMCIMAGE_FOUND);
}

/* Starts an image that is not found yet. It keeps the pointer to path. */
bool image_init(struct pmcimage *, const char *path, bool in_kernel,
    pthread_mutex_t *lock);

/*
 * Tries root/path as the image's file, unless it has one. Only headers are
 * read. Returns false when memory runs out.
 */
bool image_try(struct pmcimage *, struct wanted, const char *root,
    const char *path);

void image_release(struct pmcimage *);

#endif
