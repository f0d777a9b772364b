/* Shares the width and the bytes between the towers. */
#include <math.h>

#include "libpmclog/support/array.h"
#include "tools/report/base_only.h"
#include "tools/report/change.h"

#include "tools/formats/escape.h"
#include "towers.h"

#define SVG_BYTES ((size_t)4 << 20)

/* More than the markup and the figures of a box take, alone and in a pair. */
#define BOX_BYTES 190
#define PAIR_BYTES 90

/* A box with less of the width has no label. */
#define LABELLED_PIXELS 24

struct pricing {
	const struct tower *tower;
	double width;
	struct text scratch;
};

static size_t
cost_of(void *context, const struct box *box)
{
	struct pricing *pricing = context;
	const struct look *look = &pricing->tower->look;
	struct text *out = &pricing->scratch;
	size_t cost = BOX_BYTES;

	out->size = 0;
	text_escape(out, DIALECT_XML, look_name(look, box));
	if ((double)box->count * pricing->tower->scale * pricing->width >
	    LABELLED_PIXELS)
		cost += out->size;
	if (study_is_paired(look->study))
		cost += PAIR_BYTES + strlen(look->study->series[1].event);
	look_put_places(out, look, box);
	return (cost + out->size);
}

static bool
lay_out(struct tower *tower, struct box_task task, const struct view *view,
    double width)
{
	const struct series *series =
	    &tower->look.study->series[tower->look.is_vanished];
	struct pricing pricing = { .tower = tower,
		.width = width,
		.scratch = { .fd = TEXT_IN_MEMORY } };
	double least = fmax(view->least_share * (double)series->total,
	    view->least_width / (tower->scale * width));
	bool ok;

	/* A box of just that width stays, whatever the rounding. */
	least = ceil(least * (1 - 1e-12));
	task.least = least < 1 ? 1 :
	    least < 0x1p63     ? (uint64_t)least :
				 INT64_MAX;
	task.cost = cost_of;
	task.context = &pricing;
	ok = boxes_lay_out(&tower->boxes, &task) && pricing.scratch.error == 0;
	look_over(&tower->look, &tower->boxes);
	free(pricing.scratch.bytes);
	return (ok);
}

bool
towers_build(struct towers *towers, const struct study *study,
    const struct view *view, double width)
{
	struct stack_run first = stacks_of_group(&study->stacks, 0);
	struct stack_run second = stacks_of_group(&study->stacks, 1);
	struct tower *shown = &towers->all[0], *side = &towers->all[1];
	struct vanished vanished = { 0 };
	double whole = (double)MOST(study->series[0].total, 1);
	double part = 1; /* of the width and the bytes that is the first's */
	bool ok = true;

	if (study->pairing == PAIRING_BASE) {
		vanished = vanished_find(study, 1 / width);
		ok = vanished.all != NULL;
		part /= 1 + (double)vanished.sum * base_scale(study) / whole;
	}
	*towers = (struct towers){ .all = { { .look = { .study = study },
				       .scale = part / whole } },
		.faint = vanished.faint };
	ok = ok &&
	    lay_out(shown,
		(struct box_task){ .frames = &study->frames,
		    .stacks = first,
		    .others = second,
		    .budget = (size_t)(SVG_BYTES * part) },
		view, width);
	if (ok && vanished.count > 0) {
		*side = (struct tower){
			.look = { .study = study,
			    .is_vanished = true,
			    .strongest = shown->look.strongest },
			.start = study->series[0].total,
			.left = part,
			.scale = part / whole * base_scale(study)
		};
		ok = lay_out(side,
		    (struct box_task){ .frames = &study->frames,
			.stacks = { .all = vanished.all,
			    .count = vanished.count },
			.others = first,
			.budget = (size_t)(SVG_BYTES * (1 - part)) +
			    SVG_BYTES / 16 },
		    view, width);
		shown->look.strongest = side->look.strongest;
	}
	towers->levels = MOST(shown->boxes.levels, side->boxes.levels);
	towers->vanished = vanished.all;
	return (ok);
}

void
towers_release(struct towers *towers)
{
	free(towers->all[0].boxes.all);
	free(towers->all[1].boxes.all);
	free(towers->vanished);
}
