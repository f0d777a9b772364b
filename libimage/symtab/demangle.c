/* Demangles through libiberty, within bounds that it does not keep itself. */
#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "pmcimage.h"

/* Longer names, mangled or not, stay as they are. docs/limits.md states it. */
#define LENGTH_MAX 65536

/*
 * libiberty works on the stack, so it refuses long names unless told not to.
 * Those get a thread with this much stack for each character.
 */
#define SHORT_LENGTH (DEMANGLE_RECURSION_LIMIT / 2)
#define STACK_FOR_EACH 2048

struct job {
	const char *mangled;
	int options;
	char *text;
	size_t length;
	bool is_done;
	jmp_buf too_long;
};

/* Back-references let a short name stand for terabytes. */
static void
append(const char *piece, size_t length, void *context)
{
	struct job *job = context;

	if (length > LENGTH_MAX - job->length)
		longjmp(job->too_long, 1);
	memcpy(job->text + job->length, piece, length);
	job->length += length;
}

/* A legacy Rust name is a valid C++ name too, so Rust comes first. */
static void *
run(void *context)
{
	struct job *job = context;

	if (setjmp(job->too_long) != 0)
		return (NULL);
	job->is_done = rust_demangle_callback(job->mangled,
	    job->options & ~DMGL_NO_RECURSE_LIMIT, append, job);
	if (!job->is_done) {
		job->length = 0;
		job->is_done = cplus_demangle_v3_callback(job->mangled,
		    job->options, append, job);
	}
	return (NULL);
}

static void
run_on_large_stack(struct job *job, size_t length)
{
	pthread_attr_t attributes;
	pthread_t thread;

	job->options |= DMGL_NO_RECURSE_LIMIT;
	if (pthread_attr_init(&attributes) != 0)
		return;
	if (pthread_attr_setstacksize(&attributes, length * STACK_FOR_EACH) ==
		0 &&
	    pthread_create(&thread, &attributes, run, job) == 0)
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

static char *
joined(const struct job *job, const char *suffix)
{
	char *name = malloc(job->length + strlen(suffix) + 1);

	if (name != NULL) {
		memcpy(name, job->text, job->length);
		memcpy(name + job->length, suffix, strlen(suffix) + 1);
	}
	return (name);
}

char *
pmcimage_demangle(const char *symbol, bool with_parameters)
{
	size_t length = strcspn(symbol, "@"); /* as in name@plt */
	struct job job = {
		.options = with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_ANSI
	};
	char *mangled, *name = NULL;

	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R') ||
	    length > LENGTH_MAX)
		return (strdup(symbol));
	job.mangled = mangled = strndup(symbol, length);
	if (mangled != NULL && (job.text = malloc(LENGTH_MAX)) != NULL) {
		if (length <= SHORT_LENGTH)
			run(&job);
		else
			run_on_large_stack(&job, length);
		name = job.is_done && job.length > 0 ?
		    joined(&job, symbol + length) :
		    strdup(symbol);
	}
	free(job.text);
	free(mangled);
	return (name);
}
