/* The call tree of all samples: from the roots, or reversed from the leaves. */
#include "branches.h"
#include "tools/formats/caption.h"
#include "tools/formats/formats.h"

void
tree_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct columns columns = columns_start(out, report, view);
	const struct report_options *options = report->options;
	uint64_t total = report->series->total;
	struct branches branches = { .columns = &columns,
		.frames = &report->profile.frames,
		.self_at = options->reversed ? options->label_count :
					       SELF_AT_ENDS,
		.whole = total,
		.indent = "" };

	columns_paint(&columns, PAINT_BOLD);
	columns_put_heading(&columns);
	outbuf_printf(out, "function, and below it its %s",
	    options->reversed ? "callers" : "callees");
	columns_paint(&columns, PAINT_OFF);
	outbuf_puts(out, "\n");
	branches_put(&branches, stacks_of_group(&report->profile.stacks, 0));
	if (branches.selves == total)
		return;
	cell_put(&columns, total - branches.selves);
	cell_put_words(&columns, "-", "-");
	outbuf_printf(out, "[in branches of less than %g%%]\n",
	    view->threshold);
}
