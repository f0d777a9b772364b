/* Source files, found by the paths that the compiler saw. */
#ifndef FORMATS_ANNOTATE_SOURCES_H
#define FORMATS_ANNOTATE_SOURCES_H

#include "libpmclog/support/table.h"

#include "sourcefit.h"
#include "tools/formats/view.h"

/* A larger one counts as missing. docs/limits.md states it. */
#define SOURCE_MAX ((size_t)64 << 20)

/* The result of a search. */
struct source {
	/* The copy that fits, or else the first that does not, or NULL. */
	const char *path;
	struct source_mismatch mismatch;
	const char *const *lines; /* only of one that fits; from index 0 */
	size_t count;
};

/* Start one as all zero, with its places. */
struct sources {
	struct source_places places;
	struct table paths;
	struct source_file *files; /* of each path; without bytes if missing */
};

/*
 * Searches for the file that was compiled as `name` into the code at `place`.
 * The result lasts as long as `sources`. Returns false when memory runs out.
 */
bool sources_find(struct sources *sources, const char *name,
    struct pmcimage_place place, struct source *source);
void sources_release(struct sources *);

/* Writes a line, if the file has it, with blanks for its tabs. */
void source_put_line(struct outbuf *, const struct source *, uint32_t line);

/* Writes why the copy is not what was compiled. */
void source_put_mismatch(struct outbuf *, const struct source *);

#endif
