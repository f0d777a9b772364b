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
	size_t last = first;

	while (end - last > 1) {
		size_t middle = last + (end - last) / 2;

		if (stacks[middle].frames[index] == stacks[first].frames[index])
			last = middle;
		else
			end = middle;
	}
	return (end);
}

/* Adds the box of the stacks from first to end, and all above it. */
static bool
add_tower(struct layout *layout, const struct frame *frame, uint32_t level,
    size_t first, size_t end)
{
	const struct stack *stacks = layout->profile->stacks.all;
	const struct frame *frames = layout->profile->frames.all;
	uint64_t count = layout->starts[end] - layout->starts[first];

	if (count < layout->boxes->least)
		return (true);
	if (!add_box(layout,
		(struct box){ frame, level, layout->starts[first], count }))
		return (false);
	if (stacks[first].depth == level)
		first++;
	for (size_t next; first < end; first = next) {
		next = end_of_run(stacks, first, end, level);
		if (!add_tower(layout, &frames[stacks[first].frames[level]],
			level + 1, first, next))
			return (false);
	}
	return (true);
}

bool
boxes_lay_out(struct boxes *boxes, const struct profile *profile, size_t bytes)
{
	const struct stacks *stacks = &profile->stacks;
	struct layout layout = { boxes, profile,
		array_new(stacks->count + 1, sizeof(uint64_t)) };

	*boxes = (struct boxes){ 0 };
	if (layout.starts == NULL)
		return (false);
	for (size_t i = 0; i < stacks->count; i++)
		layout.starts[i + 1] = layout.starts[i] + stacks->all[i].count;
	for (uint64_t least = 1, next; !layout.failed; least = next) {
		next = least + 1 + least / 4;
		free(boxes->all);
		*boxes = (struct boxes){ .least = least };
		layout.bytes_left = next > profile->samples / SURE_PART ?
		    SIZE_MAX :
		    bytes;
		if (add_tower(&layout, NULL, 0, 0, stacks->count))
			break;
	}
	free(layout.starts);
	return (!layout.failed);
}
