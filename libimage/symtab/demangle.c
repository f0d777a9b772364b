/* SPDX-License-Identifier: BSD-2-Clause */
/* Demangles through libiberty, and limits the stack and memory it uses. */
#include <errno.h>
#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmcimage.h"

/* Longer names, mangled or not, stay as they are. docs/limits.md states it. */
#define LENGTH_MAX 65536

/*
 * libiberty recurses, so by default it refuses long names. Such a name is
 * demangled in a thread of its own, whose stack grows with the name.
 */
#define SHORT_LENGTH (DEMANGLE_RECURSION_LIMIT / 2)
#define STACK_PER_CHAR 2048

struct demangling {
	const char *mangled;
	int options;
	char *text;
	size_t length; /* 0 if it was not demangled */
	int error;
	jmp_buf too_long;
};

/* Back-references let a short name stand for terabytes. */
static void
append(const char *piece, size_t length, void *context)
{
	struct demangling *job = context;

	if (length > LENGTH_MAX - job->length)
		longjmp(job->too_long, 1);
	memcpy(job->text + job->length, piece, length);
	job->length += length;
}

/* A legacy Rust name is a valid C++ name too, so Rust comes first. */
static void *
demangle(void *context)
{
	struct demangling *job = context;

	errno = 0;
	if (setjmp(job->too_long) == 0) {
		if (rust_demangle_callback(job->mangled,
			job->options & ~DMGL_NO_RECURSE_LIMIT, append, job))
			return (NULL);
		job->length = 0;
		if (errno == ENOMEM) /* it allocates for non-ASCII names */
			job->error = ENOMEM;
		else if (cplus_demangle_v3_callback(job->mangled, job->options,
			     append, job))
			return (NULL);
	}
	job->length = 0;
	return (NULL);
}

static void
demangle_in_thread(struct demangling *job, size_t stack_size)
{
	pthread_attr_t attributes;
	pthread_t thread;

	job->options |= DMGL_NO_RECURSE_LIMIT;
	if ((job->error = pthread_attr_init(&attributes)) != 0)
		return;
	if (pthread_attr_setstacksize(&attributes, stack_size) == 0) {
		if (pthread_create(&thread, &attributes, demangle, job) == 0)
			pthread_join(thread, NULL);
		else
			job->error = ENOMEM;
	}
	pthread_attr_destroy(&attributes);
}

char *
pmcimage_demangle(const char *symbol, bool with_parameters)
{
	size_t length = strcspn(symbol, "@"); /* as in name@plt */
	struct demangling job = {
		.options = with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_ANSI
	};
	char *mangled, *name;

	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R') ||
	    length > LENGTH_MAX)
		return (strdup(symbol));
	job.mangled = mangled = strndup(symbol, length);
	if (mangled == NULL || (job.text = malloc(LENGTH_MAX)) == NULL)
		job.error = ENOMEM;
	else if (length <= SHORT_LENGTH)
		demangle(&job);
	else
		demangle_in_thread(&job, length * STACK_PER_CHAR);
	if (job.error != 0 ||
	    asprintf(&name, "%.*s%s", (int)job.length, job.text,
		job.length > 0 ? symbol + length : symbol) < 0)
		name = NULL;
	free(job.text);
	free(mangled);
	if (name == NULL)
		errno = ENOMEM;
	return (name);
}
