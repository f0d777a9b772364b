/* Stacks are sorted, so those under one box are a run, as are its callees'. */
#include <string.h>

#include "compat/array.h"

#include "boxes.h"

/* What the SVG takes for a box, apart from its name and its image's. */
#define BOX_BYTES 160

/* A box with this part of the samples is never left out. */
#define SURE_PART 200

struct layout {
	struct boxes *boxes;
	const struct profile *profile;
	uint64_t *starts; /* of each stack, and then the end of the last */
	size_t *ends;	  /* of the stacks under the open box of each level */
	size_t bytes_left;
	bool failed;
};

static bool
add_box(struct layout *layout, struct box box)
{
	struct boxes *boxes = layout->boxes;
	size_t bytes = BOX_BYTES;
	struct box *all;

	if (box.frame != NULL)
		bytes += strlen(box.frame->name) +
		    (box.frame->image ? strlen(box.frame->image->path) : 0);
	if (bytes > layout->bytes_left)
		return (false);
	layout->bytes_left -= bytes;
	if ((all = array_room(boxes->all, boxes->count, sizeof(box))) == NULL) {
		layout->failed = true;
		return (false);
	}
	boxes->all = all;
	all[boxes->count++] = box;
	if (box.level >= boxes->levels)
		boxes->levels = box.level + 1;
	return (true);
}

/* Where the stacks end that share the first one's frame at this index. */
static size_t
end_of_run(const struct stack *stacks, size_t first, size_t end, uint32_t index)
{
	size_t at;

	BISECT(at, first + 1, end,
	    stacks[at].frames[index] == stacks[first].frames[index]);
	return (at);
}

/* Adds each box before those above it. */
static bool
add_boxes(struct layout *layout)
{
	const struct stacks *stacks = &layout->profile->stacks;
	const uint64_t *starts = layout->starts;
	uint32_t level = 0;

	layout->ends[0] = stacks->count;
	if (!add_box(layout, (struct box){ NULL, 0, 0, starts[stacks->count] }))
		return (false);
	for (size_t first = 0, end; first < stacks->count;) {
		const struct stack *stack = &stacks->all[first];

		while (first == layout->ends[level])
			level--;
		if (stack->depth == level) {
			first++;
			continue;
		}
		end = end_of_run(stacks->all, first, layout->ends[level],
		    level);
		if (starts[end] - starts[first] < layout->boxes->least)
			first = end;
		else if (add_box(layout,
			     (struct box){ &layout->profile->frames
						.all[stack->frames[level]],
				 level + 1, starts[first],
				 starts[end] - starts[first] }))
			layout->ends[++level] = end;
		else
			return (false);
	}
	return (true);
}

bool
boxes_lay_out(struct boxes *boxes, const struct profile *profile, size_t bytes)
{
	const struct stacks *stacks = &profile->stacks;
	struct layout layout = { boxes, profile,
		array_new(stacks->count + 1, sizeof(uint64_t)),
		array_new(STACK_DEPTH_MAX + 1, sizeof(size_t)) };

	*boxes = (struct boxes){ 0 };
	layout.failed = layout.starts == NULL || layout.ends == NULL;
	for (size_t i = 0; !layout.failed && i < stacks->count; i++)
		layout.starts[i + 1] = layout.starts[i] + stacks->all[i].count;
	for (uint64_t least = 1, next; !layout.failed; least = next) {
		next = least + 1 + least / 4;
		free(boxes->all);
		*boxes = (struct boxes){ .least = least };
		layout.bytes_left = next > profile->samples / SURE_PART ?
		    SIZE_MAX :
		    bytes;
		if (add_boxes(&layout))
			break;
	}
	free(layout.starts);
	free(layout.ends);
	return (!layout.failed);
}
