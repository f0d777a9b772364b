/* Each hint has options that leave the other files where they are found now. */
#include <stdlib.h>

#include "tools/cli/message.h"
#include "tools/formats/phrases.h"

#include "basehints.h"

#define WARNINGS_MAX 8

/* The length of its directory's name, or 0 if the path is a bare name. */
static int
directory_length(const struct pmcimage_info *image)
{
	const char *slash = strrchr(image->path, '/');

	if (slash == NULL)
		return (0);
	return (slash == image->path ? 1 : (int)(slash - image->path));
}

static void
hint_at_file(const struct pmcimage_info *image, bool is_base)
{
	const char *path = image->path;
	int length = directory_length(image);

	if (image->kind != PMCIMAGE_USER || length == 0)
		note("hint: put the kernel and modules that %s was recorded "
		     "with into a directory DIR, and add %s",
		    is_base ? "the base" : "the new log",
		    is_base ?
			"--base-kernel-dir DIR" :
			"-k DIR; pass the base's directory with --base-kernel-dir");
	else if (is_base)
		note("hint: put the build of %s that the base was recorded "
		     "with, including its symbols, into a directory DIR, and "
		     "add --base-map-path %.*s=DIR",
		    image->name, length, path);
	else
		note("hint: put the build of %s that the new log was recorded "
		     "with, including its symbols, into a directory DIR, and "
		     "add --map-path %.*s=DIR --base-map-path %.*s=%.*s",
		    image->name, length, path, length, path, length, path);
}

static void
hint_at_roots(const struct graph_options *graph)
{
	const struct words *roots = &graph->options.roots;
	struct outbuf options = { .fd = OUTBUF_IN_MEMORY };

	for (size_t i = 0; i < roots->count; i++)
		outbuf_printf(&options, " --base-root %s", roots->all[i]);
	note("hint: --base-root replaces all other roots for the base; "
	     "if the missing files have not changed, add%s",
	    roots->count == 0 ? " --base-root /" : outbuf_string(&options));
	free(options.bytes);
}

static void
warn_of_image(const struct unmatched_image *image)
{
	struct outbuf cause = { .fd = OUTBUF_IN_MEMORY };

	if (image->nameless == NULL) {
		outbuf_puts(&cause,
		    "has addresses outside every mapped file where the other "
		    "log has names");
	} else {
		outbuf_printf(&cause,
		    "has no names for %s: ", image->nameless->path);
		describe_absence(&cause, DIALECT_RAW, image->nameless);
	}
	warning("the functions in %s are not compared, since the %s %s",
	    image->label, image->is_base ? "base" : "new log",
	    outbuf_string(&cause));
	free(cause.bytes);
}

void
warn_of_unmatched(const struct gathering *gathering)
{
	const struct unmatched *unmatched =
	    &gathering->report.comparison.unmatched;
	const struct graph_options *graph = gathering->plan->graph;
	bool hints = !graph->options.quiet, root_lacks_files = false;

	for (size_t i = 0; i < unmatched->count && i < WARNINGS_MAX; i++) {
		const struct unmatched_image *image = &unmatched->all[i];
		const struct pmcimage_info *nameless = image->nameless;

		warn_of_image(image);
		if (!hints)
			continue;
		if (nameless == NULL || nameless->kind == PMCIMAGE_JIT)
			note(
			    "hint: if that is JIT code, put the perf maps or jitdumps "
			    "of all runs into a directory, and pass it with --jit-dir "
			    "DIR");
		else if (image->is_base && graph->base_roots.count > 0 &&
		    nameless->status == PMCIMAGE_NOT_FOUND)
			root_lacks_files = true;
		else
			hint_at_file(nameless, image->is_base);
	}
	if (unmatched->count > WARNINGS_MAX)
		note_detail("and the functions in %zu more files",
		    unmatched->count - WARNINGS_MAX);
	if (root_lacks_files)
		hint_at_roots(graph);
	if (hints && unmatched->count > 0)
		note("hint: run pmclog-archive before you rebuild, to save a "
		     "log together with its binaries");
}
