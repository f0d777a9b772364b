/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads each image's headers once. */
#include "libpmclog/support/array.h"

#include "libraries.h"

uint32_t
libraries_add(struct libraries *libraries, const struct frame *frame)
{
	uintptr_t key = (uintptr_t)frame->image;
	uint32_t row = table_find(&libraries->images, &key, sizeof(key));
	uint32_t count = libraries->images.row_count;
	struct library *all;

	if (row != TABLE_NO_ROW)
		return (row);
	if ((all = array_room(libraries->all, count, sizeof(*all))) == NULL)
		return (TABLE_NO_ROW);
	libraries->all = all;
	all[count] = (struct library){ .info = frame->image };
	if (pmcimage_code_of(frame->place.image, &all[count].code) < 0)
		return (TABLE_NO_ROW);
	return (table_add(&libraries->images, &key, sizeof(key), 0));
}

void
libraries_release(struct libraries *libraries)
{
	table_release(&libraries->images);
	free(libraries->all);
}
