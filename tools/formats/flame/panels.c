/* Shares the width and the bytes between the towers. */
#include <math.h>

#include "libpmclog/support/array.h"
#include "tools/report/report.h"

#include "panels.h"
#include "tools/formats/escape.h"

#define SVG_BYTES ((size_t)4 << 20)

/* More than the markup and the figures of a box take, alone and in a pair. */
#define BOX_BYTES 190
#define PAIR_BYTES 90

/* A box with less of the width has no label. */
#define LABELLED_PIXELS 24

struct pricing {
	const struct panel *panel;
	double width;
	struct outbuf scratch;
};

static size_t
cost_of(void *context, const struct box *box)
{
	struct pricing *pricing = context;
	const struct look *look = &pricing->panel->look;
	struct outbuf *out = &pricing->scratch;
	size_t cost = BOX_BYTES;

	out->size = 0;
	outbuf_escape(out, DIALECT_XML, look_name(look, box));
	if ((double)box->count * pricing->panel->scale * pricing->width >
	    LABELLED_PIXELS)
		cost += out->size;
	if (report_is_paired(look->report))
		cost += PAIR_BYTES + strlen(look->report->series[1].event);
	look_put_places(out, look, box);
	return (cost + out->size);
}

static bool
lay_out(struct panel *panel, struct box_task task, const struct view *view,
    double width)
{
	const struct series *series =
	    &panel->look.report->series[panel->look.is_base_only];
	struct pricing pricing = { .panel = panel,
		.width = width,
		.scratch = { .fd = OUTBUF_IN_MEMORY } };
	double least = fmax(view->least_share * (double)series->total,
	    view->least_width / (panel->scale * width));
	bool ok;

	/* A box of just that width stays, whatever the rounding. */
	least = ceil(least * (1 - 1e-12));
	task.least = least < 1 ? 1 :
	    least < 0x1p63     ? (uint64_t)least :
				 INT64_MAX;
	task.cost = cost_of;
	task.context = &pricing;
	ok = boxes_lay_out(&panel->boxes, &task) && pricing.scratch.error == 0;
	look_over(&panel->look, &panel->boxes);
	free(pricing.scratch.bytes);
	return (ok);
}

bool
panels_build(struct panels *panels, const struct report *report,
    const struct view *view, double width)
{
	struct stack_range first = stacks_of_group(&report->profile.stacks, 0);
	struct stack_range second = stacks_of_group(&report->profile.stacks, 1);
	struct panel *shown = &panels->all[0], *side = &panels->all[1];
	struct base_only base_only = { 0 };
	double whole = (double)MAX(report->series[0].total, 1);
	double part = 1; /* of the width and the bytes that is the first's */
	bool ok = true;

	if (report_has_base(report)) {
		base_only = base_only_find(report, 1 / width);
		ok = base_only.all != NULL;
		part /= 1 + (double)base_only.sum * base_scale(report) / whole;
	}
	*panels = (struct panels){ .all = { { .look = { .report = report },
				       .scale = part / whole } },
		.faint = base_only.faint };
	ok = ok &&
	    lay_out(shown,
		(struct box_task){ .frames = &report->profile.frames,
		    .stacks = first,
		    .others = second,
		    .budget = (size_t)(SVG_BYTES * part) },
		view, width);
	if (ok && base_only.count > 0) {
		*side = (struct panel){
			.look = { .report = report,
			    .is_base_only = true,
			    .strongest = shown->look.strongest },
			.start = report->series[0].total,
			.left = part,
			.scale = part / whole * base_scale(report)
		};
		ok = lay_out(side,
		    (struct box_task){ .frames = &report->profile.frames,
			.stacks = { .all = base_only.all,
			    .count = base_only.count },
			.others = first,
			.budget = (size_t)(SVG_BYTES * (1 - part)) +
			    SVG_BYTES / 16 },
		    view, width);
		shown->look.strongest = side->look.strongest;
	}
	panels->levels = MAX(shown->boxes.levels, side->boxes.levels);
	panels->base_only = base_only.all;
	return (ok);
}

void
panels_release(struct panels *panels)
{
	free(panels->all[0].boxes.all);
	free(panels->all[1].boxes.all);
	free(panels->base_only);
}
