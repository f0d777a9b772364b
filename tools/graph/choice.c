/*
 * An option that a format would ignore is refused, with the formats that take
 * it.
 */
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "tools/cli/message.h"
#include "tools/command/packer.h"

#include "choice.h"

/* By the extension before that of any compression. */
static const struct format *
format_of_file(const char *path, const char *if_bare)
{
	const char *name = path_name(path), *end = name + packer_stem(name);
	const char *start = end;
	char extension[32];

	while (start > name && start[-1] != '.')
		start--;
	snprintf(extension, sizeof(extension), "%.*s", (int)(end - start),
	    start);
	return (start == name ? format_called(if_bare) : format_for(extension));
}

static const struct format *
format_by_word(const char *word)
{
	const struct format *format = format_called(word);

	return (format != NULL && format->summary != NULL ? format :
							    format_for(word));
}

static bool
is_called(const struct format *format, const char *name)
{
	return (format != NULL && strcmp(format->name, name) == 0);
}

/* Both are text, so a format or a file for text will do. */
static const struct format *
format_for_subject(const struct graph_options *graph,
    const struct format *asked)
{
	const char *name = graph->callers != NULL ? "callers" : "annotate";

	if (graph->callers != NULL && graph->annotate != NULL)
		fail_usage("--callers and --annotate cannot be used together");
	else if (asked != NULL && !is_called(asked, "top") &&
	    !is_called(asked, "tree"))
		fail_usage("--%s writes only text, not the format %s; for that "
			   "format, try --focus",
		    name, asked->name);
	else
		return (format_called(name));
	return (NULL);
}

static const struct format *
format_asked(const struct graph_options *graph)
{
	bool has_subject = graph->callers != NULL || graph->annotate != NULL;
	const char *word = graph->options.format, *path = graph->options.output;
	const struct format *of_file = path == NULL ?
	    format_called("top") :
	    format_of_file(path,
		has_subject || graph->by != NULL ? "top" : "flame");
	const struct format *format = word == NULL ? of_file :
						     format_by_word(word);

	if (format == NULL && word != NULL)
		fail_usage("unknown format '%s'", word);
	else if (has_subject)
		return (format_for_subject(graph, format));
	else if (format == NULL)
		fail_usage(
		    "%s: unknown file extension; use .svg, or choose a format "
		    "with -f FORMAT",
		    path);
	return (is_called(format, "graph") && is_called(of_file, "dot") ?
		of_file :
		format);
}

static void
refuse(const struct format *format, const char *option, unsigned trait)
{
	struct outbuf others = { .fd = OUTBUF_IN_MEMORY };

	for (const struct format *other = formats; other->name != NULL; other++)
		if (other->traits & trait)
			outbuf_printf(&others, "%s%s%s",
			    others.size == 0 ? "" : ", ",
			    other->traits & NEEDS_SUBJECT ? "--" : "-f ",
			    other->name);
	fail_usage("%s cannot be used with %s%s, only with %s", option,
	    format->traits & NEEDS_SUBJECT ? "--" : "-f ", format->name,
	    outbuf_string(&others));
	free(others.bytes);
}

const struct format *
choose_format(const struct graph_options *graph)
{
	const struct {
		const char *option;
		unsigned trait;
		bool is_given;
	} needs[] = {
		{ "--by", SHOWS_GRAINS, graph->by != NULL },
		{ "--source-dir", SHOWS_SOURCE, graph->source_dirs.count > 0 },
		{ "--asm", SHOWS_SOURCE, graph->with_code },
		{ "--split", SHOWS_SPLIT, graph->splits.count > 0 },
		{ "--reverse", SHOWS_REVERSE, graph->reverse },
		{ "--title", SHOWS_TITLE, graph->title != NULL },
		{ "--width", SHOWS_BOXES, graph->width != 0 },
		{ "--min-width", SHOWS_BOXES, graph->least_width.is_given },
		{ "--threshold", SHOWS_THRESHOLD, graph->threshold.is_given },
		{ "--nodes", SHOWS_NODES, graph->nodes != 0 },
		{ "--labels", NEEDS_LABELS, graph->labels.count > 0 },
		{ "--base", SHOWS_BASE, graph->bases.count > 0 },
		{ "--ratio", SHOWS_RATIO, graph->ratio != NULL },
	};
	const struct format *format = format_asked(graph);

	for (size_t i = 0; format != NULL && i < nitems(needs); i++) {
		if (needs[i].is_given &&
		    (format->traits & needs[i].trait) == 0) {
			refuse(format, needs[i].option, needs[i].trait);
			return (NULL);
		}
	}
	return (format);
}
