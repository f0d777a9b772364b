/* Names places, and finds the distinct frames among them. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "compat/array.h"

#include "chain.h"
#include "frameorder.h"

/* A frame before its name is made, as a key with no padding. */
struct identity {
	const struct pmcimage_info *image;
	const char *name, *symbol, *file, *declared_in;
	uint32_t is_inlined, level;
	uint64_t start;
	uint32_t line, declared_at;
	struct place place;
};

/* A function that a JIT compiler has made several times is still one. */
static struct identity
identity_of(const struct place *place, const struct pmcimage_frame *frame,
    int index, const struct name_style *style)
{
	const struct pmcimage_info *image = place->image == NULL ?
	    NULL :
	    pmcimage_info_of(place->image);
	struct identity identity = { image, frame->name, frame->symbol, NULL,
		frame->declaration.file, frame->is_inlined, 0, frame->start, 0,
		frame->declaration.line };

	if (frame->position.file != NULL && frame->position.line > 0) {
		identity.file = frame->position.file;
		identity.line = frame->position.line;
	}
	if (style->by_address) {
		identity.level = index + 1;
		identity.place = (struct place){ place->vaddr, place->image };
	}
	if (style->by_symbol)
		identity.place = (struct place){ place->is_return ?
			    frame->start :
			    place->vaddr,
			place->image };
	else if (image != NULL && image->kind == PMCIMAGE_JIT)
		identity.start = 0;
	return (identity);
}

/* Takes the label. */
static char *
with_line(char *label, struct pmcimage_position position)
{
	char *name;

	if (label == NULL ||
	    asprintf(&name, "%s (%s:%" PRIu32 ")", label,
		base_name(position.file), position.line) < 0)
		name = NULL;
	free(label);
	return (name);
}

static struct frame
frame_of(const struct identity *identity, const struct name_style *style)
{
	struct frame frame = { NULL, identity->image,
		{ identity->name, identity->symbol, identity->start,
		    identity->is_inlined, { identity->file, identity->line },
		    { identity->declared_in, identity->declared_at } },
		identity->name != NULL, identity->level,
		{ identity->place.image, identity->place.vaddr } };

	if (!style->by_symbol || frame.named ||
	    (frame.image == NULL && identity->start == 0))
		frame.name = frame_label(frame.image, &frame.function);
	else if (asprintf(&frame.name, "0x%" PRIx64, identity->start) < 0)
		frame.name = NULL;
	if (identity->file != NULL && !style->by_address)
		frame.name = with_line(frame.name, frame.function.position);
	return (frame);
}

/* Returns the frame of each identity, in an array to free, or NULL. */
static uint32_t *
make_frames(struct frames *frames, const struct table *identities,
    const struct name_style *style)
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
			frame_of(table_key(identities, count), style), count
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
		struct identity identity = identity_of(place, &frames[i], i,
		    style);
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
    const struct table *places, const struct name_style *style,
    struct meter *meter)
{
	struct table identities = { 0 };
	uint32_t *frame_of_row = NULL;
	size_t size = 0;
	bool ok;

	*result = (struct frames_of_places){ array_new(places->row_count,
	    sizeof(struct frame_run)) };
	ok = result->runs != NULL;
	meter_begin(meter, "naming", places->row_count);
	for (uint32_t i = 0; ok && i < places->row_count; i++) {
		size_t first = size;

		ok = identify(result, &size, &identities, table_key(places, i),
		    style);
		result->runs[i].count = size - first;
		meter_step(meter);
	}
	ok = ok &&
	    (frame_of_row = make_frames(frames, &identities, style)) != NULL;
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
