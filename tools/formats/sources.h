/* Source files, found by the paths that the compiler saw. */
#ifndef FORMATS_SOURCES_H
#define FORMATS_SOURCES_H

#include "tools/profile/table.h"

#include "view.h"

/* A larger one counts as missing. docs/limits.md states it. */
#define SOURCE_MAX ((size_t)64 << 20)

struct source {
	char *path; /* where it was found, or NULL */
	char *bytes;
	const char **lines; /* from index 0, without their ends */
	size_t count;
};

/* Start one as all zero, with its places. */
struct sources {
	struct source_places places;
	struct table names;
	struct source *all;
};

/* It lasts until the next call. NULL means no memory. */
const struct source *sources_find(struct sources *, const char *name);
void sources_release(struct sources *);

/* Writes a line, if the file has it, with blanks for its tabs. */
void source_put_line(struct text *, const struct source *, uint32_t line);

#endif
