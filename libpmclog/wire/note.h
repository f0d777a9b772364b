/* SPDX-License-Identifier: BSD-2-Clause */
/* Parses and formats notes. pmckit-formats(5) has their meanings. */
#pragma once

#include "pmclog.h"

/* What is left of a note beside its header, its fields and a NUL. */
#define NOTE_TEXT_MAX (PMCLOG_NOTE_MAX - 24 - 1)

/* A JIT file's crc covers this many bytes, ending at the noted size. */
#define NOTE_CRC_SPAN 4096

/* A writer repeats a path's build id after this many notes of other paths. */
#define NOTE_BUILD_ID_LIFE 1024

/* The image of a Linux kernel. An image with no file has such brackets. */
#define NOTE_KERNEL "[kernel]"

/* The jail of the host's processes. No jail can have this name. */
#define NOTE_NO_JAIL "0"

/* Precedes a path that starts at a root which the recorder could not find. */
#define NOTE_UNKNOWN_ROOT "[unknown-root]"

/* As pmclog_note_parse(), but an unknown note has no word and no text. */
struct pmclog_note note_of(const struct pmclog_record *record);

/* Fills `record`, with its text in `buffer`. Fails if `note` is too long. */
bool note_to_record(const struct pmclog_note *note,
    struct pmclog_record *record, char buffer[PMCLOG_NOTE_MAX]);

static inline bool
note_has_pid(const struct pmclog_note *note)
{
	return (note->kind == PMCLOG_NOTE_MAPPING ||
	    note->kind == PMCLOG_NOTE_JIT_FILE ||
	    note->kind == PMCLOG_NOTE_JIT_OWNER ||
	    note->kind == PMCLOG_NOTE_RTLD || note->kind == PMCLOG_NOTE_ROOT ||
	    note->kind == PMCLOG_NOTE_JAIL);
}

/*
 * Computes the crc that a JIT file had at `size`. Fails if it is now shorter.
 */
bool note_crc_of(struct pmclog_bytes bytes, uint64_t size, uint64_t *crc);
