/* SPDX-License-Identifier: BSD-2-Clause */
/* Asks an image for frames, and fills in what it does not know. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "libimage/image/image.h"

#include "naming.h"

static int
symbol_frame(struct pmcimage_place place, struct pmcimage_frame *frame)
{
	struct pmcimage_symbol symbol;
	int count = pmcimage_symbol_at(place.image, place.vaddr, &symbol);

	if (count > 0)
		*frame = (struct pmcimage_frame){ .name = symbol.name,
			.symbol = symbol.name,
			.start = symbol.start };
	return (count);
}

static bool
has_lines(const struct name_style *style)
{
	return (style->lines || style->by_address || style->by_line);
}

static int
known_frames(const struct name_style *style, struct pmcimage_place place,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX])
{
	unsigned flags = (style->no_inlines ? 0 : PMCIMAGE_INLINES) |
	    (has_lines(style) || (style->declarations && style->no_inlines) ?
		    PMCIMAGE_LINES :
		    0);

	if (place.image == NULL)
		return (0);
	if (style->by_symbol)
		return (symbol_frame(place, frames));
	return (image_frames_at_place(place, flags, frames));
}

int
frames_of_place(const struct name_style *style, struct pmcimage_place place,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX])
{
	int count = known_frames(style, place, frames);

	/* Which of its calls an inferred caller made is not always known. */
	if (count > 0 && place.is_inferred && !place.is_return) {
		frames[0].position = (struct pmcimage_position){ 0 };
		count = 1;
	}
	if (count == 0)
		frames[count++] = (struct pmcimage_frame){
			.start = PMCIMAGE_NO_START
		};
	if (count > 0 && frames[0].start == PMCIMAGE_NO_START)
		frames[0].start = place.vaddr + place.is_return;
	if (count > 0 && !has_lines(style))
		frames[0].position = (struct pmcimage_position){ 0 };
	for (int i = 0; i < count && style->no_demangle; i++)
		frames[i].name = frames[i].symbol;
	return (count);
}

char *
frame_label(const struct pmcimage_info *image,
    const struct pmcimage_frame *frame)
{
	char *label;

	if (image == NULL || frame->name != NULL)
		return (strdup(image == NULL ? "[unknown]" : frame->name));
	if (asprintf(&label, "%s+0x%" PRIx64,
		image->name[0] != '\0' ? image->name : "unknown",
		frame->start) < 0)
		return (NULL);
	return (label);
}
