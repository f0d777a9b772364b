/* The call graph as SVG, which Graphviz lays out. */
#include <stdlib.h>

#include "tools/formats/formats.h"
#include "tools/formats/program.h"

static void
lay_out(struct outbuf *picture, const struct outbuf *source,
    struct format_failure *failure)
{
	enum program_result result = program_run((const char *[]){ "dot",
						     "-Tsvg", NULL },
	    source, picture, &failure->words);

	if (result == PROGRAM_SUCCEEDED)
		return;
	failure->kind = result == PROGRAM_NO_SCRATCH ? FAILURE_SCRATCH :
						       FAILURE_PROGRAM;
	if (result == PROGRAM_NOT_FOUND)
		outbuf_puts(&failure->words,
		    "; this view needs Graphviz; or write -o FILE.dot and "
		    "render that file elsewhere");
	else if (result == PROGRAM_FAILED)
		outbuf_puts(&failure->words,
		    "; write -o FILE.dot to render the graph elsewhere");
}

void
graph_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct outbuf source = { .fd = OUTBUF_IN_MEMORY },
		      picture = { .fd = OUTBUF_IN_MEMORY };

	dot_show(&source, report, view);
	outbuf_fail(out, source.error);
	if (out->error == 0)
		lay_out(&picture, &source, view->failure);
	outbuf_move(out, &picture);
	free(source.bytes);
	free(picture.bytes);
}
