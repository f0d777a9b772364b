/* Names places, and numbers the distinct frames. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "compat/array.h"

#include "frames.h"
#include "tally.h"

/* A frame before its name is made, as a key with no padding. */
struct identity {
	const struct pmcimage_info *image;
	const char *name, *symbol, *file, *declared_in;
	uintptr_t is_inlined;
	uint64_t start;
	uint32_t line, declared_at;
};

struct numbered {
	struct frame frame;
	uint32_t row;
};

/* A function that a JIT compiler has made several times is still one. */
static struct identity
identity_of(const struct pmcimage_info *image,
    const struct pmcimage_frame *frame)
{
	bool has_line = frame->position.file != NULL &&
	    frame->position.line > 0;

	return ((struct identity){ image, frame->name, frame->symbol,
	    has_line ? frame->position.file : NULL, frame->declaration.file,
	    frame->is_inlined,
	    image != NULL && image->kind == PMCIMAGE_JIT ? 0 : frame->start,
	    has_line ? frame->position.line : 0, frame->declaration.line });
}

/* Takes the label. */
static char *
with_line(char *label, struct pmcimage_position position)
{
	const char *slash = strrchr(position.file, '/');
	char *name;

	if (label == NULL ||
	    asprintf(&name, "%s (%s:%" PRIu32 ")", label,
		slash == NULL ? position.file : slash + 1, position.line) < 0)
		name = NULL;
	free(label);
	return (name);
}

static struct frame
frame_of(const struct identity *identity)
{
	struct frame frame = { NULL, identity->image,
		{ identity->name, identity->symbol, identity->start,
		    identity->is_inlined, { identity->file, identity->line },
		    { identity->declared_in, identity->declared_at } },
		identity->name != NULL };

	frame.name = frame_label(frame.image, &frame.function);
	if (identity->file != NULL)
		frame.name = with_line(frame.name, frame.function.position);
	return (frame);
}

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
	return (compare_texts(a->file, b->file));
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
by_copy(const struct frame *a, const struct frame *b)
{
	int order = by_source(a, b);

	if (order == 0)
		order = COMPARE(a->function.is_inlined, b->function.is_inlined);
	return (order != 0 ? order :
			     COMPARE(a->function.start, b->function.start));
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
	    (frame->function.is_inlined &&
		(frames->count == 1 || by_source(end - 2, frame) != 0)));
}

/* Moves the distinct ones to frames, and notes the number that each row got. */
static void
number(struct frames *frames, struct numbered *list, size_t count,
    uint32_t *frame_of_row)
{
	qsort(list, count, sizeof(*list), in_order);
	frames->count = 0;
	for (size_t i = 0; i < count; i++) {
		if (joins_last(frames, &list[i].frame))
			free(list[i].frame.name);
		else
			frames->all[frames->count++] = list[i].frame;
		frame_of_row[list[i].row] = frames->count - 1;
	}
}

/* Returns the frame of each identity, in an array to free, or NULL. */
static uint32_t *
make_frames(struct frames *frames, const struct table *identities)
{
	uint32_t *frame_of_row = array_new(identities->row_count,
	    sizeof(uint32_t));
	struct numbered *list = array_new(identities->row_count, sizeof(*list));
	uint32_t count = 0;
	bool ok;

	frames->all = array_new(identities->row_count, sizeof(*frames->all));
	ok = frame_of_row != NULL && list != NULL && frames->all != NULL;
	for (; ok && count < identities->row_count; count += ok) {
		list[count] = (struct numbered){
			frame_of(table_key(identities, count)), count
		};
		ok = list[count].frame.name != NULL;
	}
	if (count > 0)
		number(frames, list, count, frame_of_row);
	free(list);
	if (ok)
		return (frame_of_row);
	free(frame_of_row);
	return (NULL);
}

/* Appends the identities of a place's frames to the *size numbers. */
static bool
identify(struct frames_of_places *result, size_t *size,
    struct table *identities, const struct place *place,
    const struct name_style *style)
{
	struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX];
	int count = frames_of_place(style,
	    (struct pmcimage_place){ place->image, place->vaddr,
		place->is_return },
	    frames);

	for (int i = 0; i < count; i++) {
		struct identity identity = identity_of(place->image == NULL ?
			NULL :
			pmcimage_info_of(place->image),
		    &frames[i]);
		uint32_t *all = array_room(result->numbers, *size,
		    sizeof(*all));

		if (all == NULL)
			return (false);
		result->numbers = all;
		if ((all[(*size)++] = table_add(identities, &identity,
			 sizeof(identity), 0)) == TABLE_NO_ROW)
			return (false);
	}
	return (count > 0);
}

bool
frames_name(struct frames *frames, struct frames_of_places *result,
    const struct table *places, const struct name_style *style)
{
	struct table identities = { 0 };
	uint32_t *frame_of_row = NULL;
	size_t size = 0;
	bool ok;

	*result = (struct frames_of_places){ array_new(places->row_count,
	    sizeof(struct frame_run)) };
	ok = result->runs != NULL;
	for (uint32_t i = 0; ok && i < places->row_count; i++) {
		size_t first = size;

		ok = identify(result, &size, &identities, table_key(places, i),
		    style);
		result->runs[i].count = size - first;
	}
	ok = ok && (frame_of_row = make_frames(frames, &identities)) != NULL;
	for (size_t i = 0; ok && i < size; i++)
		result->numbers[i] = frame_of_row[result->numbers[i]];
	for (size_t i = 0, first = 0; ok && i < places->row_count; i++) {
		result->runs[i].frames = result->numbers + first;
		first += result->runs[i].count;
	}
	table_release(&identities);
	free(frame_of_row);
	return (ok);
}

void
frames_release(struct frames *frames)
{
	for (size_t i = 0; i < frames->count; i++)
		free(frames->all[i].name);
	free(frames->all);
}
