/* A debug file that stands in for an image whose own file is missing. */
#ifndef LIBIMAGE_IMAGE_DEBUGALONE_H
#define LIBIMAGE_IMAGE_DEBUGALONE_H

#include "find.h"

/*
 * Tries the places where the debug file of `request` may be, if no file of the
 * image itself was found. Returns false when memory runs out.
 */
bool debug_alone_seek(struct pmcimage *image, const struct request *request);

/* Whether the file of `image` has DWARF, and so can be checked by its rows. */
bool row_check_is_possible(const struct pmcimage *image);

/*
 * A debug file has no code to compare with the chains, but a return address
 * usually starts a row of its line table. Start a check with its count.
 */
struct row_check {
	size_t count;	   /* of the sampled addresses in the image */
	uint64_t function; /* the start of the latest */
	int hits, misses;  /* in that function */
	int total;
	bool refutes; /* the file is of another build */
};

/*
 * Takes the distinct return addresses of `image`, in rising order. Returns
 * false when memory runs out.
 */
bool row_check_add(struct row_check *check, struct pmcimage *image,
    uint64_t vaddr);

#endif
