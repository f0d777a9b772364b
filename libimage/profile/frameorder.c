/* Puts frames in order, and tells which of them are one. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "frameorder.h"

static int
compare_texts(const char *a, const char *b)
{
	return (a == b ? 0 : strcmp(a == NULL ? "" : a, b == NULL ? "" : b));
}

int
compare_images(const struct pmcimage_info *a, const struct pmcimage_info *b)
{
	int order;

	if (a == b || a == NULL || b == NULL)
		return (COMPARE(a != NULL, b != NULL));
	if ((order = strcmp(a->path, b->path)) != 0)
		return (order);
	if (a->kind != b->kind)
		return (COMPARE(a->kind, b->kind));
	if (a->status != b->status)
		return (COMPARE(a->status, b->status));
	order = compare_texts(a->file, b->file);
	return (order != 0 ? order : strcmp(a->build_id, b->build_id));
}

int
compare_positions(struct pmcimage_position a, struct pmcimage_position b)
{
	int order = compare_texts(a.file, b.file);

	return (order != 0 ? order : COMPARE(a.line, b.line));
}

/* Copies of one function of the source compare equal. */
static int
by_source(const struct frame *a, const struct frame *b)
{
	int order = strcmp(a->name, b->name);

	if (order == 0)
		order = compare_images(a->image, b->image);
	if (order == 0)
		order = COMPARE(a->named, b->named);
	if (order == 0)
		order = compare_positions(a->function.declaration,
		    b->function.declaration);
	if (order == 0 && a->function.declaration.file == NULL)
		order = compare_texts(a->function.symbol, b->function.symbol);
	return (order);
}

/* The inlined copies come last. */
static int
by_function(const struct frame *a, const struct frame *b)
{
	int order = by_source(a, b);

	if (order == 0)
		order = COMPARE(a->function.is_inlined, b->function.is_inlined);
	return (order != 0 ? order :
			     COMPARE(a->function.start, b->function.start));
}

static int
by_copy(const struct frame *a, const struct frame *b)
{
	int order = by_function(a, b);

	if (order == 0)
		order = COMPARE(a->place.vaddr, b->place.vaddr);
	return (order != 0 ? order : COMPARE(a->level, b->level));
}

/* Any of equal frames could stand for them, so the order settles which. */
static int
in_order(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;
	int order = by_copy(a, b);

	if (order == 0)
		order = compare_texts(a->function.symbol, b->function.symbol);
	return (order != 0 ?
		order :
		compare_positions(a->function.position, b->function.position));
}

/* Inlined copies join the function itself, if there is just one of that. */
static bool
joins_last(const struct frames *frames, const struct frame *frame)
{
	const struct frame *end = frames->all + frames->count;

	if (frames->count == 0 || by_source(end - 1, frame) != 0)
		return (false);
	return (by_copy(end - 1, frame) == 0 ||
	    (frame->function.is_inlined && frame->level == 0 &&
		(frames->count == 1 || by_source(end - 2, frame) != 0)));
}

void
frames_number(struct frames *frames, struct numbered *list, size_t count,
    uint32_t *frame_of_row)
{
	qsort(list, count, sizeof(*list), in_order);
	frames->count = 0;
	for (size_t i = 0; i < count; i++) {
		if (joins_last(frames, &list[i].frame))
			free(list[i].frame.name);
		else
			frames->all[frames->count++] = list[i].frame;
		frames->all[frames->count - 1].sources |= list[i].frame.sources;
		frame_of_row[list[i].row] = frames->count - 1;
	}
}

bool
frames_join(struct frames *frames, uint32_t **numbers, const struct frames *a,
    const struct frames *b)
{
	size_t all = a->count + b->count, count = 0;
	struct numbered *list = array_new(all, sizeof(*list));
	bool ok;

	frames->all = array_new(all, sizeof(*frames->all));
	*numbers = array_new(all, sizeof(**numbers));
	ok = list != NULL && frames->all != NULL && *numbers != NULL;
	for (; ok && count < all; count += ok) {
		struct frame frame = count < a->count ?
		    a->all[count] :
		    b->all[count - a->count];

		ok = (frame.name = strdup(frame.name)) != NULL;
		list[count] = (struct numbered){ .frame = frame, .row = count };
	}
	if (count > 0)
		frames_number(frames, list, count, *numbers);
	free(list);
	return (ok);
}

static uint32_t *
first_of_each(const struct frames *frames,
    int (*compare)(const struct frame *, const struct frame *))
{
	const struct frame *all = frames->all;
	uint32_t *first = array_new(frames->count, sizeof(*first));

	for (size_t i = 1; first != NULL && i < frames->count; i++)
		first[i] = compare(&all[i - 1], &all[i]) == 0 ? first[i - 1] :
								i;
	return (first);
}

uint32_t *
frames_functions(const struct frames *frames)
{
	return (first_of_each(frames, by_function));
}

uint32_t *
frames_sources(const struct frames *frames)
{
	return (first_of_each(frames, by_source));
}
