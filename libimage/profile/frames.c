/* Names places, and finds the distinct frames among them. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"

#include "chain.h"
#include "frameorder.h"

#define AHEAD 16  /* places that memory is asked for before their turn */
#define STEP 1024 /* places; a step of the meter waits for memory */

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

/* Takes the label. */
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

/* Returns the frame of each identity, in an array to free, or NULL. */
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
	struct table runs; /* of rows of identities */
	/* Of the last place, which the next is likely to share. */
	struct frame_key last[PMCIMAGE_FRAMES_MAX];
	int last_count;
	uint32_t last_run;
};

static uint32_t
add_run(struct namer *namer, const struct frame_key *keys, int count)
{
	uint32_t rows[PMCIMAGE_FRAMES_MAX];

	for (int i = 0; i < count; i++)
		if ((rows[i] = table_add(&namer->keys, &keys[i], sizeof(*keys),
			 0)) == TABLE_NO_ROW)
			return (TABLE_NO_ROW);
	return (table_add(&namer->runs, rows, count * sizeof(*rows), 0));
}

static uint32_t
run_of_place(struct namer *namer, const struct place *place)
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
		namer->last_run = add_run(namer, namer->last, count);
	return (namer->last_run);
}

static bool
make_runs(struct frames_of_places *result, const struct table *runs,
    const uint32_t *frame_of_row)
{
	uint32_t *at = array_new(runs->keys_size / sizeof(*at), sizeof(*at));

	result->numbers = at;
	result->runs = array_new(runs->row_count, sizeof(*result->runs));
	if (at == NULL || result->runs == NULL)
		return (false);
	for (uint32_t i = 0; i < runs->row_count; i++) {
		const uint32_t *rows = table_key(runs, i);
		uint32_t count = runs->rows[i].size / sizeof(*rows);

		result->runs[i] = (struct frame_run){ .frames = at,
			.count = count };
		for (uint32_t j = 0; j < count; j++)
			*at++ = frame_of_row[rows[j]];
	}
	return (true);
}

bool
frames_name(struct frames *frames, struct frames_of_places *result,
    const struct table *places, const uint32_t *order,
    const struct name_style *style, struct meter *meter)
{
	uint32_t *run_of = array_new(places->row_count, sizeof(*run_of));
	struct namer namer = { .style = style };
	uint32_t *frame_of_row = NULL;
	bool ok = run_of != NULL;

	*result = (struct frames_of_places){ .run_of = run_of };
	meter_begin(meter, "naming", places->row_count / STEP);
	for (uint32_t i = 0; ok && i < places->row_count; i++) {
		if (i + AHEAD < places->row_count) {
			__builtin_prefetch(place_at(places, order[i + AHEAD]));
			__builtin_prefetch(&run_of[order[i + AHEAD]]);
		}
		run_of[order[i]] = run_of_place(&namer,
		    place_at(places, order[i]));
		ok = run_of[order[i]] != TABLE_NO_ROW;
		if (i % STEP == STEP - 1)
			meter_step(meter);
	}
	ok = ok &&
	    (frame_of_row = make_frames(frames, &namer.keys, style)) != NULL &&
	    make_runs(result, &namer.runs, frame_of_row);
	table_release(&namer.keys);
	table_release(&namer.runs);
	free(frame_of_row);
	return (ok);
}

void
frames_of_places_release(struct frames_of_places *named)
{
	free(named->run_of);
	free(named->runs);
	free(named->numbers);
}

void
frames_release(struct frames *frames)
{
	for (size_t i = 0; i < frames->count; i++)
		free(frames->all[i].name);
	free(frames->all);
}
