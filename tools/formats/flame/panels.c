/* SPDX-License-Identifier: BSD-2-Clause */
/* Lays out the boxes, and shares the width and the bytes between the panels. */
#include <math.h>

#include "libpmclog/support/array.h"
#include "tools/formats/escape.h"
#include "tools/report/report.h"

#include "panels.h"

/* Stacks are sorted, so those under one box are a run, as are its callees'. */

/* A box with this part of the samples is never left out for its cost. */
#define SURE_PART 200

/* Stacks, with the sum of the counts before each, and then of all. */
struct measured {
	const struct stack *all;
	uint64_t *starts;
};

/* What lies under the open box of a level. */
struct level {
	size_t end; /* of its stacks */
	struct stack_range others;
};

struct layout {
	struct boxes *boxes;
	const struct box_options *task;
	struct measured stacks, others;
	struct level *levels;
	size_t budget;
	bool is_thinned, out_of_memory;
};

static struct measured
measure(struct stack_range run)
{
	uint64_t *starts = array_new(run.count + 1, sizeof(*starts));

	for (size_t i = 0; starts != NULL && i < run.count; i++)
		starts[i + 1] = starts[i] + run.all[i].count;
	return ((struct measured){ .all = run.all, .starts = starts });
}

static uint64_t
count_of(struct measured measured, struct stack_range part)
{
	const uint64_t *start = &measured.starts[part.all - measured.all];

	return (start[part.count] - start[0]);
}

static bool
add_box(struct layout *layout, const struct frame *frame, uint32_t level,
    struct stack_range stacks, struct stack_range others)
{
	struct boxes *boxes = layout->boxes;
	size_t first = stacks.all - layout->stacks.all;
	struct box box = { .frame = frame,
		.level = level,
		.start = layout->stacks.starts[first],
		.count = count_of(layout->stacks, stacks),
		.other = count_of(layout->others, others),
		.stacks = stacks,
		.others = others };
	size_t cost = layout->task->cost(layout->task->context, &box);

	if (cost > layout->budget)
		return (false);
	layout->budget -= cost;
	if (!ARRAY_ADD(boxes->all, boxes->count, &box)) {
		layout->out_of_memory = true;
		return (false);
	}
	layout->levels[level] = (struct level){ .end = first + stacks.count,
		.others = others };
	if (level >= boxes->levels)
		boxes->levels = level + 1;
	return (true);
}

/* Adds each box before those above it. */
static bool
add_boxes(struct layout *layout)
{
	const struct box_options *task = layout->task;
	uint32_t level = 0;

	layout->is_thinned = false;
	if (!add_box(layout, NULL, 0, task->stacks, task->others))
		return (false);
	for (size_t first = 0; first < task->stacks.count;) {
		const struct stack *stack = &task->stacks.all[first];
		struct stack_range run;
		uint32_t frame;

		while (first == layout->levels[level].end)
			level--;
		if (stack->depth == level) {
			first++;
			continue;
		}
		frame = stack->frames[level];
		run = stacks_through((struct stack_range){ .all = stack,
					 .count = layout->levels[level].end -
					     first },
		    level, frame);
		if (count_of(layout->stacks, run) < layout->boxes->least) {
			layout->is_thinned = true;
			first += run.count;
		} else if (add_box(layout, &task->frames->all[frame], level + 1,
			       run,
			       stacks_through(layout->levels[level].others,
				   level, frame))) {
			level++;
		} else {
			return (false);
		}
	}
	return (true);
}

static void
thin_out(struct layout *layout)
{
	const struct box_options *task = layout->task;
	uint64_t sure = count_of(layout->stacks, task->stacks) / SURE_PART;
	struct boxes *boxes = layout->boxes;

	for (uint64_t least = task->least, next; !layout->out_of_memory;
	     least = next) {
		next = least + 1 + least / 4;
		free(boxes->all);
		*boxes = (struct boxes){ .least = least };
		layout->budget = next > sure ? SIZE_MAX : task->budget;
		if (add_boxes(layout))
			break;
	}
	if (!layout->is_thinned)
		boxes->least = 1;
}

/* Returns false if out of memory. */
static bool
boxes_lay_out(struct boxes *boxes, const struct box_options *task)
{
	struct layout layout = { .boxes = boxes,
		.task = task,
		.stacks = measure(task->stacks),
		.others = measure(task->others),
		.levels = array_new(STACK_DEPTH_MAX + 1,
		    sizeof(struct level)) };

	*boxes = (struct boxes){ 0 };
	layout.out_of_memory = layout.stacks.starts == NULL ||
	    layout.others.starts == NULL || layout.levels == NULL;
	if (!layout.out_of_memory)
		thin_out(&layout);
	free(layout.stacks.starts);
	free(layout.others.starts);
	free(layout.levels);
	return (!layout.out_of_memory);
}

#define SVG_BYTES ((size_t)4 << 20)

/* More than the markup and the figures of a box take, alone and in a pair. */
#define BOX_BYTES 190
#define PAIR_BYTES 170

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
	const struct box_style *style = &pricing->panel->style;
	struct outbuf *out = &pricing->scratch;
	size_t cost = BOX_BYTES;

	out->size = 0;
	outbuf_escape(out, DIALECT_XML, box_style_name(style, box));
	if ((double)box->count * pricing->panel->scale * pricing->width >
	    LABELLED_PIXELS)
		cost += out->size;
	if (report_is_paired(style->report))
		cost += PAIR_BYTES + strlen(style->report->series[1].event);
	box_style_put_places(out, style, box);
	return (cost + out->size);
}

static bool
lay_out(struct panel *panel, struct box_options task, const struct view *view,
    double width)
{
	const struct series *series =
	    &panel->style.report->series[panel->style.is_base_only];
	struct pricing pricing = { .panel = panel,
		.width = width,
		.scratch = { .fd = OUTBUF_IN_MEMORY } };
	double least = fmax(view->min_share * (double)series->total,
	    view->min_width / (panel->scale * width));
	bool ok;

	/* A box of just that width stays, whatever the rounding. */
	least = ceil(least * (1 - 1e-12));
	task.least = least < 1 ? 1 :
	    least < 0x1p63     ? (uint64_t)least :
				 INT64_MAX;
	task.cost = cost_of;
	task.context = &pricing;
	ok = boxes_lay_out(&panel->boxes, &task) && pricing.scratch.error == 0;
	box_style_fit(&panel->style, &panel->boxes);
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
	*panels = (struct panels){ .all = { { .style = { .report = report },
				       .scale = part / whole } },
		.faint = base_only.faint };
	for (int i = 0; report_has_base(report) && i < 2; i++)
		ok &= (panels->scores[i] = scores_count(i == 0 ? first : second,
			   NULL, report->profile.frames.count)) != NULL;
	shown->style.others = panels->scores[1];
	ok = ok &&
	    lay_out(shown,
		(struct box_options){ .frames = &report->profile.frames,
		    .stacks = first,
		    .others = second,
		    .budget = (size_t)(SVG_BYTES * part) },
		view, width);
	if (ok && base_only.count > 0) {
		*side = (struct panel){
			.style = { .report = report,
			    .is_base_only = true,
			    .others = panels->scores[0],
			    .strongest = shown->style.strongest },
			.start = report->series[0].total,
			.left = part,
			.scale = part / whole * base_scale(report)
		};
		ok = lay_out(side,
		    (struct box_options){ .frames = &report->profile.frames,
			.stacks = { .all = base_only.all,
			    .count = base_only.count },
			.others = first,
			.budget = (size_t)(SVG_BYTES * (1 - part)) +
			    SVG_BYTES / 16 },
		    view, width);
		shown->style.strongest = side->style.strongest;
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
	free(panels->scores[0]);
	free(panels->scores[1]);
}
