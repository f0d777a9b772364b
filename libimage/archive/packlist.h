/*
 * What goes into an archive: its members, and the manifest that tells of them.
 */
#ifndef LIBIMAGE_ARCHIVE_PACKLIST_H
#define LIBIMAGE_ARCHIVE_PACKLIST_H

#include "libimage/image/image.h"

struct packed {
	char name[128];	  /* within the archive's folder */
	struct blob blob; /* borrowed */
};

/* All zero is an empty list. */
struct packlist {
	struct packed *members;
	size_t count;
	char *manifest;
	size_t manifest_size;
	const char *failed; /* the file that could not be read */
};

/*
 * The archive's `log` is `whole`, for which the images were found, or an
 * extract of it. Returns 0 or an errno value. Release the list either way.
 */
int packlist_make(struct packlist *, struct pmcimage_set *,
    const struct pmclog_file *whole, const struct pmclog_file *log,
    const char *name);

void packlist_release(struct packlist *);

#endif
