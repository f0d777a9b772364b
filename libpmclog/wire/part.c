/* SPDX-License-Identifier: BSD-2-Clause */
/* Fills in a struct pmclog_part. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libpmclog/support/array.h"

#include "note.h"
#include "part.h"
#include "preamble.h"

bool
part_hold_header(struct pending_header *header, const uint8_t *bytes,
    size_t size, uint64_t offset)
{
	free(header->bytes);
	header->size = size;
	header->offset = offset;
	if ((header->bytes = malloc(size)) != NULL)
		memcpy(header->bytes, bytes, size);
	return (header->bytes != NULL);
}

static const char *
architecture_of(const struct pmclog_part *part)
{
	bool is_wide = part->format.word_size == 8;

	switch (pmclog_cpu_family(part->cputype)) {
	case PMCLOG_FAMILY_X86:
		return (is_wide ? "amd64" : "i386");
	case PMCLOG_FAMILY_POWERPC:
		if (!is_wide)
			return ("powerpc");
		return (part->format.big_endian ? "powerpc64" : "powerpc64le");
	case PMCLOG_FAMILY_ARMV7:
		return ("armv7");
	case PMCLOG_FAMILY_ARMV8:
		return ("arm64");
	default:
		return (part->architecture);
	}
}

/*
 * The stamps of ABI 3 go back three times a second. But such a kernel has one
 * buffer for all CPUs, so its records are in order already.
 */
void
part_start(struct pmclog_part *part, const struct pmclog_record *record,
    struct pending_header *header)
{
	if (header->offset + header->size != record->offset) {
		free(header->bytes); /* that of a log that was lost */
		*header = (struct pending_header){ 0 };
	}
	*part = (struct pmclog_part){ .format = record->format,
		.version = record->version,
		.cputype = record->cputype,
		.tsc_freq = record->tsc_freq,
		.sec = record->sec,
		.nsec = record->nsec,
		.in_file_order = record->format.abi == 3,
		.start_time = record->time,
		.header = header->bytes,
		.header_size = header->size };
	*header = (struct pending_header){ 0 };
	snprintf(part->cpuid, sizeof(part->cpuid), "%s", record->text);
	part->architecture = architecture_of(part);
	if (part->header != NULL)
		preamble_describe(part);
}

void
part_note_times(struct pmclog_part *part, uint64_t latest,
    bool has_whole_stamps)
{
	if (has_whole_stamps)
		part->in_file_order = false;
	if (latest > part->end_time)
		part->end_time = latest;
}

static void
take_system(struct pmclog_part *part, const struct pmclog_note *note)
{
	static const char *const architectures[] = { "amd64", "i386", "arm64",
		"armv7", "powerpc", "powerpc64", "powerpc64le", "riscv64" };

	part->is_annotated = note->kind == PMCLOG_NOTE_HWPMC;
	snprintf(part->system, sizeof(part->system), "%s", note->word);
	snprintf(part->release, sizeof(part->release), "%s", note->text);
	for (size_t i = 0; i < nitems(architectures); i++)
		if (strcmp(note->architecture, architectures[i]) == 0)
			part->architecture = architectures[i];
}

/* With no clock rate, the date of the new start is not known. */
static void
move_start(struct pmclog_part *part, uint64_t time)
{
	long double seconds;

	if (time <= part->start_time)
		return;
	seconds = part->tsc_freq == 0 || part->sec <= 0 ?
	    0 :
	    (long double)part->sec + part->nsec / 1e9L +
		(long double)(time - part->start_time) / part->tsc_freq;
	if (seconds >= 0x1p62L)
		seconds = 0;
	part->start_time = time;
	part->sec = (int64_t)seconds;
	part->nsec = (uint32_t)((seconds - part->sec) * 1e9L);
}

static void
take_note(struct pmclog_part *part, const struct pmclog_record *record)
{
	struct pmclog_note note = note_of(record);

	if (note.kind == PMCLOG_NOTE_SYSTEM || note.kind == PMCLOG_NOTE_HWPMC) {
		take_system(part, &note);
	} else if (note.kind == PMCLOG_NOTE_MAX_DEPTH) {
		part->max_depth = MIN(note.count, PMCLOG_DEPTH_MAX);
	} else if (note.kind == PMCLOG_NOTE_OVERWRITTEN) {
		part->overwritten += note.count;
		move_start(part, record->time);
	}
}

void
part_note_closing(struct pmclog_part *part, const struct pmclog_record *record)
{
	part->is_closed |= record->type == PMCLOG_TYPE_CLOSELOG ||
	    (record->type == PMCLOG_TYPE_USERDATA &&
		note_of(record).kind == PMCLOG_NOTE_OVERWRITTEN);
}

void
part_note(struct pmclog_part *part, const struct pmclog_record *record)
{
	/* The word size may show only after the first record. */
	if (part->format.word_size != record->format.word_size) {
		part->format = record->format;
		part->architecture = architecture_of(part);
	}
	part_note_times(part, record->time,
	    part->in_file_order && is_whole_stamp(record->time));
	part_note_closing(part, record);
	if (record->type == PMCLOG_TYPE_DROPNOTIFY) {
		part->dropped += record->dropped;
		part->uncounted_drops += record->dropped == 0;
	} else if (record->type == PMCLOG_TYPE_USERDATA) {
		take_note(part, record);
	}
}

double
pmclog_seconds(const struct pmclog_part *part, uint64_t time)
{
	if (part->tsc_freq == 0)
		return (NAN);
	return ((double)(time - MIN(time, part->start_time)) /
	    (double)part->tsc_freq);
}

void
part_release(struct pmclog_part *part)
{
	free((void *)part->header);
}
