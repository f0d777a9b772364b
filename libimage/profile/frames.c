/* SPDX-License-Identifier: BSD-2-Clause */
/* Orders frames, and merges equal ones. */
#include <string.h>

#include "libimage/symtab/demangle.h"
#include "libpmclog/support/array.h"

#include "frames.h"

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

/* The symbols of a function's copies differ only after a dot. */
static int
compare_symbols(const char *a, const char *b)
{
	size_t length;

	if (a == NULL || b == NULL)
		return (compare_texts(a, b));
	length = symbol_parts_of(a).mangled;
	if (length != symbol_parts_of(b).mangled)
		return (COMPARE(length, symbol_parts_of(b).mangled));
	return (memcmp(a, b, length));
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
		order = compare_symbols(a->function.symbol, b->function.symbol);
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
	if (order == 0)
		order = COMPARE(a->level, b->level);
	if (order == 0 && a->level > 0)
		order = compare_positions(a->function.position,
		    b->function.position);
	return (order);
}

/* Among equal frames, this order decides which one is kept. */
static int
in_order(const void *left, const void *right)
{
	const struct frame *a = ((const struct frame_row *)left)->frame;
	const struct frame *b = ((const struct frame_row *)right)->frame;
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
frames_number(struct frames *frames, struct frame_row *list, size_t count,
    uint32_t *frame_of_row)
{
	qsort(list, count, sizeof(*list), in_order);
	frames->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct frame *frame = list[i].frame;

		if (joins_last(frames, frame))
			free(frame->name);
		else
			frames->all[frames->count++] = *frame;
		frame->name = NULL;
		frames->all[frames->count - 1].sources |= frame->sources;
		frame_of_row[list[i].row] = frames->count - 1;
	}
}

bool
frames_join(struct frames *frames, uint32_t **numbers, const struct frames *a,
    const struct frames *b)
{
	size_t all = a->count + b->count;
	struct frames copies = { .all = array_new(all, sizeof(struct frame)) };
	struct frame_row *list = array_new(all, sizeof(*list));
	bool ok;

	frames->all = array_new(all, sizeof(*frames->all));
	*numbers = array_new(all, sizeof(**numbers));
	ok = copies.all != NULL && list != NULL && frames->all != NULL &&
	    *numbers != NULL;
	for (size_t i = 0; ok && i < all; i++) {
		struct frame *frame = &copies.all[copies.count++];

		*frame = i < a->count ? a->all[i] : b->all[i - a->count];
		ok = (frame->name = strdup(frame->name)) != NULL;
		list[i] = (struct frame_row){ .frame = frame, .row = i };
	}
	if (ok)
		frames_number(frames, list, all, *numbers);
	frames_release(&copies);
	free(list);
	return (ok);
}

bool
frames_without_lines(struct frames *copy, const struct frames *frames)
{
	*copy = (struct frames){ .all = array_new(frames->count,
				     sizeof(*copy->all)) };
	while (copy->all != NULL && copy->count < frames->count) {
		struct frame frame = frames->all[copy->count];

		frame.function.position = (struct pmcimage_position){ 0 };
		if ((frame.name = frame_label(frame.image, &frame.function)) ==
		    NULL)
			return (false);
		copy->all[copy->count++] = frame;
	}
	return (copy->all != NULL);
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

bool
frames_make_room(struct frames *frames, size_t more)
{
	struct frame *all = reallocarray(frames->all, frames->count + more + 1,
	    sizeof(*all));

	if (all == NULL)
		return (false);
	frames->all = all;
	return (true);
}

void
frames_release(struct frames *frames)
{
	for (size_t i = 0; i < frames->count; i++)
		free(frames->all[i].name);
	free(frames->all);
}
