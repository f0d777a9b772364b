/* The addresses of one sample with their names, for the formats of records. */
#ifndef FORMATS_NAMEDPCS_H
#define FORMATS_NAMEDPCS_H

#include "formats.h"

struct named_pc {
	const struct pmclog_record *sample;
	uint32_t index; /* in its chain */
	uint64_t vaddr; /* of the pc itself, if the frame has an image */
	struct frame frame;
};

/* Calls put for each, leaf first. The style must have a timeline. */
void put_named_pcs(struct text *, const struct pmclog_record *sample,
    const struct style *, void (*put)(struct text *, const struct named_pc *));

#endif
