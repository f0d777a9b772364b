/* SPDX-License-Identifier: BSD-2-Clause */
/* Orders frames, merges equal ones, and makes them from places. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "libimage/symtab/demangle.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"

#include "frames.h"

/* A frame, and the row that it came from. */
struct numbered {
	struct frame frame;
	uint32_t row;
};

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
	return (order != 0 ? order : COMPARE(a->level, b->level));
}

/* Among equal frames, this order decides which one is kept. */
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

/*
 * Moves the distinct frames of `list` to `frames`, which has room for all, and
 * frees the names of the others.
 */
static void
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

#define AHEAD 16  /* places to prefetch */
#define STEP 1024 /* places in a step of the meter */

/* A frame before its name is made, as a key with no padding. */
struct frame_key {
	const struct pmcimage_info *image;
	const char *name, *symbol, *file, *declared_in;
	uint16_t is_inlined, sources;
	uint32_t level;
	uint64_t start;
	uint32_t line, declared_at;
	struct place place;
};

/* A function that a JIT compiler has made several times is still one. */
static struct frame_key
frame_key_of(const struct place *place, const struct pmcimage_frame *frame,
    int index, const struct name_style *style)
{
	const struct pmcimage_info *image = place->image == NULL ?
	    NULL :
	    pmcimage_info_of(place->image);
	struct frame_key key = { .image = image,
		.name = frame->name,
		.symbol = frame->symbol,
		.file = NULL,
		.declared_in = frame->declaration.file,
		.is_inlined = frame->is_inlined,
		.sources = (place->flags & PLACE_IS_INFERRED) != 0 ?
		    FRAME_INFERRED :
		    FRAME_LOGGED,
		.start = frame->start,
		.declared_at = frame->declaration.line };

	if (frame->position.file != NULL && frame->position.line > 0) {
		key.file = frame->position.file;
		key.line = frame->position.line;
	}
	if (style->by_address) {
		key.level = index + 1;
		key.place = (struct place){ .vaddr = place->vaddr,
			.image = place->image };
	}
	if (style->by_symbol)
		key.place = (struct place){ .vaddr = (place->flags &
							 PLACE_IS_RETURN) != 0 ?
			    frame->start :
			    place->vaddr,
			.image = place->image };
	else if (image != NULL && image->kind == PMCIMAGE_JIT)
		key.start = 0;
	return (key);
}

/* Frees `label`. */
static char *
with_line(char *label, struct pmcimage_position position)
{
	char *name;

	if (label == NULL ||
	    asprintf(&name, "%s (%s:%" PRIu32 ")", label,
		path_name(position.file), position.line) < 0)
		name = NULL;
	free(label);
	return (name);
}

static struct frame
frame_of(const struct frame_key *key, const struct name_style *style)
{
	struct frame frame = { .name = NULL,
		.image = key->image,
		.function = { .name = key->name,
		    .symbol = key->symbol,
		    .start = key->start,
		    .is_inlined = key->is_inlined,
		    .position = { .file = key->file, .line = key->line },
		    .declaration = { .file = key->declared_in,
			.line = key->declared_at } },
		.named = key->name != NULL,
		.level = key->level,
		.place = { .image = key->place.image,
		    .vaddr = key->place.vaddr },
		.sources = key->sources };

	if (!style->by_symbol || frame.named ||
	    (frame.image == NULL && key->start == 0))
		frame.name = frame_label(frame.image, &frame.function);
	else if (asprintf(&frame.name, "0x%" PRIx64, key->start) < 0)
		frame.name = NULL;
	if (key->file != NULL && !style->by_address)
		frame.name = with_line(frame.name, frame.function.position);
	return (frame);
}

/* Returns a key's row -> its frame, to free; or NULL. */
static uint32_t *
make_frames(struct frames *frames, const struct table *keys,
    const struct name_style *style)
{
	uint32_t *frame_of_row = array_new(keys->row_count, sizeof(uint32_t));
	struct numbered *list = array_new(keys->row_count, sizeof(*list));
	uint32_t count = 0;
	bool ok;

	frames->all = array_new(keys->row_count, sizeof(*frames->all));
	ok = frame_of_row != NULL && list != NULL && frames->all != NULL;
	for (; ok && count < keys->row_count; count += ok) {
		list[count] = (struct numbered){
			.frame = frame_of(table_key(keys, count), style),
			.row = count
		};
		ok = list[count].frame.name != NULL;
	}
	if (count > 0)
		frames_number(frames, list, count, frame_of_row);
	free(list);
	if (ok)
		return (frame_of_row);
	free(frame_of_row);
	return (NULL);
}

struct namer {
	const struct name_style *style;
	struct table keys;
	struct table lists; /* of rows of keys */
	/* Of the last place, which the next is likely to share. */
	struct frame_key last[PMCIMAGE_FRAMES_MAX];
	int last_count;
	uint32_t last_list;
};

static uint32_t
add_list(struct namer *namer, const struct frame_key *keys, int count)
{
	uint32_t rows[PMCIMAGE_FRAMES_MAX];

	for (int i = 0; i < count; i++)
		if ((rows[i] = table_add(&namer->keys, &keys[i], sizeof(*keys),
			 0)) == TABLE_NO_ROW)
			return (TABLE_NO_ROW);
	return (table_add(&namer->lists, rows, count * sizeof(*rows), 0));
}

static uint32_t
list_of_place(struct namer *namer, const struct place *place)
{
	struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX];
	int count = frames_of_place(namer->style,
	    (struct pmcimage_place){ .image = place->image,
		.vaddr = place->vaddr,
		.is_return = (place->flags & PLACE_IS_RETURN) != 0,
		.is_inferred = (place->flags & PLACE_IS_INFERRED) != 0 },
	    frames);
	bool is_same = count == namer->last_count;

	if (count <= 0)
		return (TABLE_NO_ROW);
	for (int i = 0; i < count; i++) {
		struct frame_key key = frame_key_of(place, &frames[i], i,
		    namer->style);

		is_same = is_same &&
		    memcmp(&key, &namer->last[i], sizeof(key)) == 0;
		namer->last[i] = key;
	}
	namer->last_count = count;
	if (!is_same)
		namer->last_list = add_list(namer, namer->last, count);
	return (namer->last_list);
}

static bool
make_lists(struct place_frames *result, const struct table *lists,
    const uint32_t *frame_of_row)
{
	uint32_t *at = array_new(lists->keys_size / sizeof(*at), sizeof(*at));

	result->numbers = at;
	result->lists = array_new(lists->row_count, sizeof(*result->lists));
	if (at == NULL || result->lists == NULL)
		return (false);
	for (uint32_t i = 0; i < lists->row_count; i++) {
		const uint32_t *rows = table_key(lists, i);
		uint32_t count = lists->rows[i].size / sizeof(*rows);

		result->lists[i] = (struct frame_list){ .frames = at,
			.count = count };
		for (uint32_t j = 0; j < count; j++)
			*at++ = frame_of_row[rows[j]];
	}
	return (true);
}

bool
frames_name(struct frames *frames, struct place_frames *result,
    const struct table *places, const uint32_t *order,
    const struct name_style *style, struct meter *meter)
{
	uint32_t *list_of = array_new(places->row_count, sizeof(*list_of));
	struct namer namer = { .style = style };
	uint32_t *frame_of_row = NULL;
	bool ok = list_of != NULL;

	*result = (struct place_frames){ .list_of = list_of };
	meter_begin(meter, "naming", places->row_count / STEP);
	for (uint32_t i = 0; ok && i < places->row_count; i++) {
		if (i + AHEAD < places->row_count) {
			__builtin_prefetch(place_at(places, order[i + AHEAD]));
			__builtin_prefetch(&list_of[order[i + AHEAD]]);
		}
		list_of[order[i]] = list_of_place(&namer,
		    place_at(places, order[i]));
		ok = list_of[order[i]] != TABLE_NO_ROW;
		if (i % STEP == STEP - 1)
			meter_step(meter);
	}
	ok = ok &&
	    (frame_of_row = make_frames(frames, &namer.keys, style)) != NULL &&
	    make_lists(result, &namer.lists, frame_of_row);
	table_release(&namer.keys);
	table_release(&namer.lists);
	free(frame_of_row);
	return (ok);
}

void
place_frames_release(struct place_frames *named)
{
	free(named->list_of);
	free(named->lists);
	free(named->numbers);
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
