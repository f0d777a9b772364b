/* SPDX-License-Identifier: BSD-2-Clause */
/* Open addressing with linear probing, at most half full. */
#include "numbering.h"

#define FIRST_SLOT_COUNT 64

bool
numbering_grow(struct numbering *numbering)
{
	struct numbering grown = { .count = numbering->count,
		.slot_count = numbering->slot_count == 0 ?
		    FIRST_SLOT_COUNT :
		    2 * numbering->slot_count };

	if (grown.slot_count == 0 ||
	    (grown.slots = host_resize_table(NULL, grown.slot_count,
		 sizeof(*grown.slots))) == NULL)
		return (false);
	memset(grown.slots, 0, grown.slot_count * sizeof(*grown.slots));
	for (uint32_t i = 0; i < numbering->slot_count; i++) {
		struct numbering_slot slot = numbering->slots[i];

		if (slot.number_plus_one != 0)
			*numbering_slot_of(&grown,
			    (struct numbering_key){ .wide = slot.wide,
				.narrow = slot.narrow }) = slot;
	}
	free(numbering->slots);
	*numbering = grown;
	return (true);
}
