/* Stacks are sorted, so those under one box are a run, as are its callees'. */
#include "libpmclog/support/array.h"

#include "boxes.h"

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
	const struct box_task *task;
	struct measured stacks, others;
	struct level *levels;
	size_t budget;
	bool is_thinned, failed;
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
		layout->failed = true;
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
	const struct box_task *task = layout->task;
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
	const struct box_task *task = layout->task;
	uint64_t sure = count_of(layout->stacks, task->stacks) / SURE_PART;
	struct boxes *boxes = layout->boxes;

	for (uint64_t least = task->least, next; !layout->failed;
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

bool
boxes_lay_out(struct boxes *boxes, const struct box_task *task)
{
	struct layout layout = { .boxes = boxes,
		.task = task,
		.stacks = measure(task->stacks),
		.others = measure(task->others),
		.levels = array_new(STACK_DEPTH_MAX + 1,
		    sizeof(struct level)) };

	*boxes = (struct boxes){ 0 };
	layout.failed = layout.stacks.starts == NULL ||
	    layout.others.starts == NULL || layout.levels == NULL;
	if (!layout.failed)
		thin_out(&layout);
	free(layout.stacks.starts);
	free(layout.others.starts);
	free(layout.levels);
	return (!layout.failed);
}
