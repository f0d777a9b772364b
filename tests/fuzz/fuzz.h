/* What the fuzz targets share. They run in the project's top folder. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "pmclog.h"

#define REQUIRE(condition) require(condition, #condition)

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline void
require(bool holds, const char *text)
{
	if (holds)
		return;
	fprintf(stderr, "not so: %s\n", text);
	abort();
}

/* The input as a log, or NULL if it is refused. */
static inline struct pmclog_file *
open_input(const uint8_t *bytes, size_t size)
{
	struct pmclog_error error;
	struct pmclog_file *log;
	static FILE *file;
	char text[256];

	REQUIRE(file != NULL || (file = tmpfile()) != NULL);
	REQUIRE(pwrite(fileno(file), bytes, size, 0) == (ssize_t)size &&
	    ftruncate(fileno(file), (off_t)size) == 0 &&
	    lseek(fileno(file), 0, SEEK_SET) == 0);
	log = pmclog_file_fdopen(fileno(file), &error);
	REQUIRE((log == NULL) == (error.fault != PMCLOG_FAULT_NONE));
	REQUIRE(error.fault != PMCLOG_FAULT_CHANGED);
	pmclog_error_text(&error, text, sizeof(text));
	return (log);
}
