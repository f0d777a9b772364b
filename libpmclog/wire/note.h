/* SPDX-License-Identifier: BSD-2-Clause */
/* Parses and formats notes. pmckit-formats(5) has their meanings. */
#pragma once

#include "pmclog.h"

/* Each with its members, in their order in the text. */
enum note_kind {
	NOTE_NONE,	  /* the record is not a note */
	NOTE_UNKNOWN,	  /* or malformed */
	NOTE_SYSTEM,	  /* word: its name; architecture; text: its release */
	NOTE_MAX_DEPTH,	  /* count */
	NOTE_BUILD_ID,	  /* word: the id, perhaps empty; text: a path */
	NOTE_MAPPING,	  /* pid, start, end, offset; text: a path */
	NOTE_SYMBOL,	  /* start, end; word: an image; text: the name */
	NOTE_JIT_FILE,	  /* pid; count: a size; crc; text: a path */
	NOTE_JIT_OWNER,	  /* pid; count: a uid */
	NOTE_OVERWRITTEN, /* count */
	NOTE_UNIT,	  /* word: the unit; text: an event's name */
	NOTE_HWPMC,	  /* architecture; text: FreeBSD's release */
	NOTE_FILE,	  /* count: a size; inode; changed; crc; text: a path */
	NOTE_EVENT,	  /* pmcid; text: the name of its event */
	NOTE_FREQUENCY,	  /* count: in hertz; text: an event's name */
	NOTE_RTLD,	  /* pid; bias; text: a path */
	NOTE_ROOT,	  /* pid; text: a path */
	NOTE_JAIL /* pid; text: a name, NOTE_NO_JAIL, or empty if unknown */
};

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

/* A word has no blank, and a longer one is cut. */
typedef char note_word[PMCLOG_NAME_MAX + 1];

struct note {
	enum note_kind kind;
	int32_t pid;
	uint64_t start, end, offset, count, crc, inode, changed, pmcid, bias;
	note_word word, architecture;
	const char *text;
};

/* Its text points into the record. */
struct note note_of(const struct pmclog_record *record);

/* Fills `record`, with its text in `buffer`. Fails if `note` is too long. */
bool note_to_record(const struct note *note, struct pmclog_record *record,
    char buffer[PMCLOG_NOTE_MAX]);

static inline bool
note_has_pid(const struct note *note)
{
	return (note->kind == NOTE_MAPPING || note->kind == NOTE_JIT_FILE ||
	    note->kind == NOTE_JIT_OWNER || note->kind == NOTE_RTLD ||
	    note->kind == NOTE_ROOT || note->kind == NOTE_JAIL);
}

/*
 * Computes the crc that a JIT file had at `size`. Fails if it is now shorter.
 */
bool note_crc_of(struct pmclog_bytes bytes, uint64_t size, uint64_t *crc);
