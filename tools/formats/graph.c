/* The call graph as SVG, which Graphviz lays out. */
#include <stdlib.h>

#include "formats.h"
#include "program.h"

void
graph_show(struct text *text, const struct study *study,
    const struct view *view)
{
	struct text source = { TEXT_IN_MEMORY }, picture = { TEXT_IN_MEMORY };
	struct text *words = &view->trouble->words;

	dot_show(&source, study, view);
	text_fail(text, source.error);
	if (text->error == 0 &&
	    !program_run((const char *[]){ "dot", "-Tsvg", NULL }, &source,
		&picture, words)) {
		view->trouble->kind = TROUBLE_PROGRAM;
		text_puts(words,
		    "; this view needs Graphviz, or write -o FILE.dot and lay that out elsewhere");
	} else {
		text_move(text, &picture);
	}
	free(source.bytes);
	free(picture.bytes);
}
