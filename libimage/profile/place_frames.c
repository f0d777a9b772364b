/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Makes the frames of places. Threads name chunks of neighbouring places, which
 * lie in different units of DWARF, and the chunks' frames are then merged.
 */
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "frames.h"

#define AHEAD 16 /* places to prefetch */

/* A chunk has at least this many places, and at most this many chunks exist. */
#define CHUNK_MIN 128
#define CHUNKS_MAX 256
#define CHUNK_STRIDE 159 /* odd, and near its golden section */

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
	bool keeps_address = (place->flags & PLACE_IS_RETURN) == 0 &&
	    style->leaf_addresses;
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
	key.level = style->by_line;
	if (style->by_address) {
		key.level = index + 1;
		key.place = (struct place){ .vaddr = place->vaddr,
			.image = place->image };
	}
	if (style->by_symbol)
		key.place = (struct place){ .vaddr = keeps_address ?
			    place->vaddr :
			    frame->start,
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
	if (key->file != NULL && key->level == 0)
		frame.name = with_line(frame.name, frame.function.position);
	return (frame);
}

struct namer {
	const struct name_style *style;
	struct table keys;
	struct table *lists; /* of rows of keys */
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
	return (table_add(namer->lists, rows, count * sizeof(*rows), 0));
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

struct chunk {
	struct frames frames; /* not sorted, and some may be equal */
	struct table lists;   /* of indexes of those */
};

struct naming {
	const struct naming_task *task;
	uint32_t *list_of; /* at first, a row of its chunk's lists */
	struct chunk chunks[CHUNKS_MAX];
	size_t chunk_count, chunk_size;
};

static size_t
chunk_end(const struct naming *naming, size_t index)
{
	return (MIN((index + 1) * naming->chunk_size,
	    naming->task->places->count));
}

static bool
make_frames(struct frames *frames, const struct table *keys,
    const struct name_style *style)
{
	bool ok = frames_make_room(frames, keys->row_count);

	for (uint32_t i = 0; ok && i < keys->row_count; i++) {
		frames->all[frames->count++] = frame_of(table_key(keys, i),
		    style);
		ok = frames->all[i].name != NULL;
	}
	return (ok);
}

static bool
name_chunk(struct naming *naming, size_t index)
{
	const struct naming_task *task = naming->task;
	struct chunk *chunk = &naming->chunks[index];
	struct namer namer = { .style = task->style, .lists = &chunk->lists };
	const uint32_t *order = task->order;
	size_t end = chunk_end(naming, index);
	bool ok = true;

	for (size_t i = index * naming->chunk_size; ok && i < end; i++) {
		if (i + AHEAD < end)
			__builtin_prefetch(&task->places
						->all[order[i + AHEAD]]);
		naming->list_of[i] = list_of_place(&namer,
		    &task->places->all[order[i]]);
		ok = naming->list_of[i] != TABLE_NO_ROW;
	}
	ok = ok && make_frames(&chunk->frames, &namer.keys, task->style);
	table_release(&namer.keys);
	meter_step(task->meter);
	return (ok);
}

/*
 * Threads would wait for each other in neighbouring chunks, which share units.
 */
static bool
name_distant_chunk(void *context, size_t turn)
{
	struct naming *naming = context;
	size_t index = turn * CHUNK_STRIDE % CHUNKS_MAX;

	return (index >= naming->chunk_count || name_chunk(naming, index));
}

/* Returns the index in `frames` of each chunk's frames in turn; or NULL. */
static uint32_t *
merge_frames(struct frames *frames, const struct naming *naming)
{
	struct frame_row *list;
	uint32_t *numbers;
	size_t count = 0;

	for (size_t i = 0; i < naming->chunk_count; i++)
		count += naming->chunks[i].frames.count;
	list = array_new(count, sizeof(*list));
	frames->all = host_resize_table(NULL, count + 1, sizeof(*frames->all));
	numbers = list == NULL || frames->all == NULL ?
	    NULL :
	    array_new(count, sizeof(*numbers));
	for (size_t i = 0, row = 0; numbers != NULL && i < naming->chunk_count;
	     i++)
		for (size_t j = 0; j < naming->chunks[i].frames.count;
		     j++, row++)
			list[row] = (struct frame_row){ .row = row,
				.frame = &naming->chunks[i].frames.all[j] };
	if (numbers != NULL)
		frames_number(frames, list, count, numbers);
	free(list);
	return (numbers);
}

static size_t
list_words(const struct table *lists)
{
	return (lists->row_count + lists->keys_size / sizeof(uint32_t));
}

static bool
allocate_lists(struct place_frames *result, const struct naming *naming)
{
	size_t words = 0;

	for (size_t i = 0; i < naming->chunk_count; i++)
		words += list_words(&naming->chunks[i].lists);
	result->list_of = array_new(naming->task->places->count,
	    sizeof(*result->list_of));
	result->lists = array_new(words, sizeof(*result->lists));
	return (result->list_of != NULL && result->lists != NULL);
}

/* `numbers` are from merge_frames(). A row's count becomes its list's start. */
static void
merge_lists(struct place_frames *result, struct naming *naming,
    const uint32_t *numbers)
{
	uint32_t *at = result->lists;

	for (size_t i = 0, place = 0; i < naming->chunk_count; i++) {
		struct table *lists = &naming->chunks[i].lists;

		for (uint32_t row = 0; row < lists->row_count; row++) {
			const uint32_t *own = table_key(lists, row);
			uint32_t count = lists->rows[row].size / sizeof(*own);

			lists->rows[row].count = at - result->lists;
			*at++ = count;
			for (uint32_t j = 0; j < count; j++)
				*at++ = numbers[own[j]];
		}
		for (; place < chunk_end(naming, i); place++)
			result->list_of[naming->task->order[place]] =
			    lists->rows[naming->list_of[place]].count;
		numbers += naming->chunks[i].frames.count;
	}
}

/* The chunks do not depend on the number of threads, so the result does not. */
bool
frames_name(struct frames *frames, struct place_frames *result,
    const struct naming_task *task)
{
	size_t count = task->places->count;
	struct naming naming = { .task = task,
		.list_of = array_new(count, sizeof(uint32_t)),
		.chunk_size = MAX(CHUNK_MIN, count / CHUNKS_MAX + 1) };
	uint32_t *numbers = NULL;
	bool ok;

	*result = (struct place_frames){ 0 };
	naming.chunk_count = howmany(count, naming.chunk_size);
	meter_begin(task->meter, "naming", naming.chunk_count);
	ok = naming.list_of != NULL &&
	    parallel_for(CHUNKS_MAX,
		workers_for(naming.chunk_count, task->jobs), name_distant_chunk,
		&naming) &&
	    (numbers = merge_frames(frames, &naming)) != NULL &&
	    allocate_lists(result, &naming);
	if (ok)
		merge_lists(result, &naming, numbers);
	for (size_t i = 0; i < naming.chunk_count; i++) {
		frames_release(&naming.chunks[i].frames);
		table_release(&naming.chunks[i].lists);
	}
	free(naming.list_of);
	free(numbers);
	return (ok);
}

void
place_frames_release(struct place_frames *named)
{
	free(named->list_of);
	free(named->lists);
}
