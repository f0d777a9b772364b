/* SPDX-License-Identifier: BSD-2-Clause */
/* Numbers the tuples, and names them. */
#include "report.h"

uint32_t *
tuples_join(struct tuples *tuples, uint32_t *frames, size_t label_count,
    const uint32_t *end)
{
	const uint32_t *next = frames + label_count;
	uint32_t key[LABEL_KINDS + 1];

	memcpy(key, frames, label_count * sizeof(*key));
	tuples->width = label_count + (next < end);
	do {
		uint32_t row;

		if (next < end)
			key[label_count] = *next++;
		if ((row = table_add(&tuples->keys, key,
			 tuples->width * sizeof(*key), 0)) == TABLE_NO_ROW)
			return (NULL);
		*frames++ = tuples->first + row;
	} while (next < end);
	return (frames);
}

static char *
name_of(const struct frame *frames, const uint32_t *parts, size_t width)
{
	size_t size = 1;
	char *name, *end;

	for (size_t i = 0; i < width; i++)
		size += strlen(", ") + strlen(frames[parts[i]].name);
	end = name = malloc(size);
	for (size_t i = 0; name != NULL && i < width; i++)
		end = stpcpy(stpcpy(end, i == 0 ? "" : ", "),
		    frames[parts[i]].name);
	return (name);
}

bool
tuples_add_frames(const struct tuples *tuples, struct frames *frames)
{
	if (!frames_make_room(frames, tuples->keys.row_count))
		return (false);
	for (uint32_t i = 0; i < tuples->keys.row_count; i++) {
		const uint32_t *parts = table_key(&tuples->keys, i);
		struct frame frame = { .name = name_of(frames->all, parts,
					   tuples->width),
			.image = frames->all[parts[tuples->width - 1]].image };

		if (frame.name == NULL)
			return (false);
		frames->all[frames->count++] = frame;
	}
	return (true);
}
