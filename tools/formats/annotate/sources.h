/* SPDX-License-Identifier: BSD-2-Clause */
/* Source files, found by the paths that the compiler saw. */
#pragma once

#include "libpmclog/support/table.h"
#include "pmcimage.h"
#include "tools/formats/view.h"

/* With LF or CRLF, and each with a byte order mark or without. */
#define SOURCE_FORMS 4

/* A file of this machine. */
struct source_file {
	char *path;
	char *bytes;
	const char **lines; /* from index 0, without their ends */
	size_t count;
	bool ends_line;	 /* its last line has an end too */
	uint8_t md5[16]; /* as it is */
	bool has_form_md5s;
	uint8_t form_md5s[SOURCE_FORMS][16];
};

struct source_mismatch {
	enum {
		MISMATCH_NONE,
		MISMATCH_CHECKSUM,
		MISMATCH_TOO_SHORT,
		MISMATCH_DECLARATION, /* function is not declared on line */
		MISMATCH_NO_CODE      /* line has code, and is blank here */
	} kind;
	uint32_t line;
	const char *function;
};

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

/* Start with all zero, with its places. */
struct sources {
	struct source_places places;
	struct table paths;
	struct source_file *files; /* of each path; without bytes if missing */
};

/*
 * Searches for the file that was compiled as `name` into the code at `place`.
 * The result lasts as long as `sources`. Returns false if out of memory.
 */
bool sources_find(struct sources *sources, const char *name,
    struct pmcimage_place place, struct source *source);
void sources_release(struct sources *sources);

/* Writes a line, if the file has it, with blanks for its tabs. */
void source_put_line(struct outbuf *out, const struct source *source,
    uint32_t line);

/* Writes why the copy is not what was compiled. */
void source_put_mismatch(struct outbuf *out, const struct source *source);
