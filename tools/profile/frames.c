/* Names places, and numbers the distinct frames. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "compat/array.h"

#include "frames.h"
#include "tally.h"

/* What tells frames apart before their names are made. It has no padding. */
struct identity {
	uint64_t vaddr;
	const struct pmcimage_info *image;
	const char *symbol;
};

struct numbered {
	struct frame frame;
	uint32_t row;
};

/* Returns false when memory runs out. */
static bool
identify(struct identity *identity, const struct place *place)
{
	struct pmcimage_symbol symbol;
	int found;

	*identity = (struct identity){ 0 };
	if (place->image == NULL)
		return (true);
	if ((found = pmcimage_symbol_at(place->image, place->vaddr, &symbol)) <
	    0)
		return (false);
	identity->image = pmcimage_info_of(place->image);
	identity->symbol = found ? symbol.name : NULL;
	/* With no symbol, show the address that the log has. */
	identity->vaddr = found ? symbol.start :
				  place->vaddr + place->is_return;
	return (true);
}

static char *
name_of(const struct identity *identity)
{
	char *name;

	if (identity->image == NULL)
		return (strdup("[unknown]"));
	if (identity->symbol != NULL)
		return (strdup(identity->symbol));
	if (asprintf(&name, "%s+0x%" PRIx64,
		identity->image->name[0] != '\0' ? identity->image->name :
						   "unknown",
		identity->vaddr) < 0)
		return (NULL);
	return (name);
}

static struct frame
frame_of(const struct identity *identity)
{
	return ((struct frame){ name_of(identity), identity->image,
	    identity->vaddr, identity->symbol != NULL });
}

struct frame
frame_at(struct pmcimage_place place)
{
	struct identity identity;

	if (!identify(&identity,
		&(struct place){ place.vaddr, place.image, place.is_return }))
		return ((struct frame){ NULL });
	return (frame_of(&identity));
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
	return (strcmp(a->file ? a->file : "", b->file ? b->file : ""));
}

static int
by_name(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	if (order == 0)
		order = compare_images(a->image, b->image);
	if (order == 0)
		order = COMPARE(a->named, b->named);
	return (order != 0 ? order : COMPARE(a->vaddr, b->vaddr));
}

/* Moves the distinct ones to frames, and notes the number that each row got. */
static void
number(struct frames *frames, struct numbered *list, size_t count,
    uint32_t *frame_of_row)
{
	qsort(list, count, sizeof(*list), by_name);
	for (size_t i = 0; i < count; i++) {
		if (i > 0 &&
		    by_name(&frames->all[frames->count - 1], &list[i].frame) ==
			0)
			free(list[i].frame.name);
		else
			frames->all[frames->count++] = list[i].frame;
		frame_of_row[list[i].row] = frames->count - 1;
	}
}

static bool
make_frames(struct frames *frames, const struct table *identities,
    uint32_t *frame_of_row)
{
	struct numbered *list = array_new(identities->row_count, sizeof(*list));
	uint32_t count = 0;

	frames->all = array_new(identities->row_count, sizeof(*frames->all));
	if (list == NULL || frames->all == NULL) {
		free(list);
		return (false);
	}
	for (; count < identities->row_count; count++) {
		list[count] = (struct numbered){
			frame_of(table_key(identities, count)), count
		};
		if (list[count].frame.name == NULL)
			break;
	}
	number(frames, list, count, frame_of_row);
	free(list);
	return (count == identities->row_count);
}

uint32_t *
frames_name(struct frames *frames, const struct table *places)
{
	uint32_t *of_place = array_new(places->row_count, sizeof(uint32_t));
	uint32_t *of_identity = array_new(places->row_count, sizeof(uint32_t));
	bool ok = of_place != NULL && of_identity != NULL;
	struct table identities = { 0 };

	for (uint32_t i = 0; ok && i < places->row_count; i++) {
		struct identity identity;

		ok = identify(&identity, table_key(places, i)) &&
		    (of_place[i] = table_add(&identities, &identity,
			 sizeof(identity), 0)) != TABLE_NO_ROW;
	}
	ok = ok && make_frames(frames, &identities, of_identity);
	for (uint32_t i = 0; ok && i < places->row_count; i++)
		of_place[i] = of_identity[of_place[i]];
	table_release(&identities);
	free(of_identity);
	if (ok)
		return (of_place);
	free(of_place);
	return (NULL);
}

void
frames_release(struct frames *frames)
{
	for (size_t i = 0; i < frames->count; i++)
		free(frames->all[i].name);
	free(frames->all);
}
