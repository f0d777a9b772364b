/* SPDX-License-Identifier: BSD-2-Clause */
/* What the records of one log say about it as a whole. */
#pragma once

#include "compat/clock.h"

#include "layout.h"

/* Kernels of ABI 3 keep only 28 bits of a stamp's nanoseconds. */
static inline bool
is_whole_stamp(uint64_t time)
{
	return (time % NANOSECONDS >> 28 != 0);
}

/* The header of `pmc record`, until the first record comes. */
struct pending_header {
	uint8_t *bytes; /* to free */
	size_t size;
	uint64_t offset;
};

/* Copies the bytes. Fails only if out of memory. */
bool part_hold_header(struct pending_header *header, const uint8_t *bytes,
    size_t size, uint64_t offset);

/* `part` takes over `header`, if that ends where its first record starts. */
void part_start(struct pmclog_part *part,
    const struct pmclog_record *initialize, struct pending_header *header);

/* Updates `part` from any of its records, including the first. */
void part_note(struct pmclog_part *part, const struct pmclog_record *record);

/* Marks `part` as closed if `record` is a CLOSELOG, or the note of a ring. */
void part_note_closing(struct pmclog_part *part,
    const struct pmclog_record *record);

/* The part of part_note() that concerns times, for several records at once. */
void part_note_times(struct pmclog_part *part, uint64_t latest,
    bool has_whole_stamps);

void part_release(struct pmclog_part *part);
