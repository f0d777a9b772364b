/*
 * What goes into an archive: its members, and the manifest that tells of them.
 */
#ifndef LIBIMAGE_PACKLIST_H
#define LIBIMAGE_PACKLIST_H

#include "image.h"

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

/* Returns 0 or an errno value. Release the list either way. */
int packlist_make(struct packlist *, struct pmcimage_set *,
    const struct pmclog_file *, const char *name);

void packlist_release(struct packlist *);

#endif
