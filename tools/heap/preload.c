/* Finds the probe, and sets variables. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "compat/host.h"
#include "tools/cli/message.h"

#include "preload.h"

#define OVERRIDE "PMCPROBE_LIBRARY"

/* To a list with colons: in front, or at the end. */
static bool
add_to(const char *variable, const char *item, bool in_front)
{
	const char *old = getenv(variable);
	char *joined;
	bool ok;

	if (old == NULL || old[0] == '\0')
		return (setenv(variable, item, 1) == 0);
	if (asprintf(&joined, "%s:%s", in_front ? item : old,
		in_front ? old : item) < 0)
		return (false);
	ok = setenv(variable, joined, 1) == 0;
	free(joined);
	return (ok);
}

/* LD_PRELOAD is split at blanks too, but the path for libraries is not. */
static bool
add_library(char *path)
{
	char *slash = strrchr(path, '/');

	if (strchr(path, ' ') == NULL)
		return (add_to("LD_PRELOAD", path, false));
	*slash = '\0';
	return (add_to("LD_LIBRARY_PATH", path, false) &&
	    add_to("LD_PRELOAD", slash + 1, false));
}

/* From the recorder's folder. libexec has a link if LIBDIR lies elsewhere. */
static void
installed_path(char *path, size_t size)
{
	char program[PATH_MAX];
	const char *slash;
	int length;

	host_program(program, sizeof(program));
	slash = strrchr(program, '/');
	length = slash == NULL ? 0 : (int)(slash - program);
	snprintf(path, size, "%.*s/../libexec/pmckit/" PROBE_FILE, length,
	    program);
	if (access(path, F_OK) != 0)
		snprintf(path, size, "%.*s/../lib/" PROBE_FILE, length,
		    program);
}

static int
find_library(char path[PATH_MAX])
{
	char installed[PATH_MAX + 64];
	const char *sought = getenv(OVERRIDE);

	if (sought == NULL) {
		installed_path(installed, sizeof(installed));
		sought = installed;
	}
	if (realpath(sought, path) == NULL)
		return (fail(EX_UNAVAILABLE,
		    "%s: %s; set the probe's path in " OVERRIDE, sought,
		    strerror(errno)));
	if (strpbrk(path, ":;$") != NULL)
		return (fail(EX_UNAVAILABLE,
		    "%s: the dynamic loader cannot preload a path that "
		    "contains : ; or $; copy the probe, and set the copy's "
		    "path in " OVERRIDE,
		    path));
	return (EX_OK);
}

/* AddressSanitizer would refuse to start behind any other library. */
int
preload_probe(struct probe_terms terms)
{
	char path[PATH_MAX], text[64];
	int status = find_library(path);

	if (status != EX_OK)
		return (status);
	snprintf(text, sizeof(text),
	    "%" PRIx64 " %" PRIx32 " %" PRIx32 " %" PRIx32, terms.secret,
	    terms.token, terms.rate, terms.depth);
	return (add_library(path) && setenv(PROBE_VARIABLE, text, 1) == 0 &&
		    add_to("ASAN_OPTIONS", "verify_asan_link_order=0", true) ?
		EX_OK :
		fail_memory());
}
