/* Tells whether a copy of a source file is the one that was compiled. */
#ifndef FORMATS_ANNOTATE_SOURCEFIT_H
#define FORMATS_ANNOTATE_SOURCEFIT_H

#include "pmcimage.h"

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

/* Takes `size` bytes, with room for one more. Fails when memory runs out. */
bool source_file_init(struct source_file *file, char *bytes, size_t size);

/* The first thing in which `file` differs from what the compiler saw. */
struct source_mismatch source_file_check(struct source_file *file,
    const struct pmcimage_source *compiled);

void source_file_release(struct source_file *file);

#endif
