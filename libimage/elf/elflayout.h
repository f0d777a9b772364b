/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What an ELF file's headers and notes say: its architecture, its build, and
 * where its code is. Functions that return an int give 0, ENOEXEC for an
 * invalid file, or another errno value.
 */
#pragma once

#include <limits.h>

#include "blob.h"

/* The bias of a program or a library is always a multiple of this. */
#define SMALL_PAGE 4096

/* Far above any linker's output; it bounds the work for each map-in. */
#define CODE_SEGMENTS_MAX 256

/* In hex digits. A longer id is truncated, as it is in a log's header. */
#define BUILD_ID_MAX 62

enum linkage {
	LINKED_FIXED,	    /* ET_EXEC */
	LINKED_MOVABLE,	    /* ET_DYN */
	LINKED_RELOCATABLE, /* ET_REL */
};

enum machine {
	MACHINE_OTHER,
	MACHINE_X86,
	MACHINE_POWERPC,
	MACHINE_ARM,
};

struct elf_segment {
	uint64_t start, end; /* vaddrs */
	uint64_t offset;     /* of start, in the file */
};

struct elf_layout {
	enum linkage linkage;
	enum machine machine;
	unsigned word_size;
	bool big_endian;
	bool for_freebsd;
	uint64_t entry;
	uint64_t lowest;	  /* the vaddr of the first loaded segment */
	char *interpreter;	  /* or NULL */
	struct elf_segment *code; /* the executable segments */
	size_t code_count;
	char build_id[BUILD_ID_MAX + 1];
};

struct elf_notes {
	char build_id[BUILD_ID_MAX + 1]; /* empty if it has none */
	bool for_freebsd;
};

/* The contents of .gnu_debuglink. */
struct debug_link {
	char name[NAME_MAX + 1]; /* with no slash; empty if it has none */
	uint32_t crc;
};

struct elf_file;

/* Initializes libelf. Call it before reading any file. */
bool elf_start(void);

void build_id_to_hex(char digits[BUILD_ID_MAX + 1], const uint8_t *id,
    size_t size);
enum machine machine_of(unsigned e_machine);

struct elf_notes elf_read_notes(const struct elf_file *file);
struct debug_link elf_read_debug_link(const struct elf_file *file);

/* `blob` may be a debug file. After an error, `layout` is empty. */
int elf_read_layout(const struct blob *blob, struct elf_layout *layout);
int elf_layout_add_code(struct elf_layout *layout, struct elf_segment segment);
void elf_layout_release(struct elf_layout *layout);

/* The executable segment that overlaps this part of the file most, or NULL. */
const struct elf_segment *elf_layout_code_in(const struct elf_layout *layout,
    uint64_t offset, uint64_t size);

static inline bool
elf_layout_has_code(const struct elf_layout *layout, uint64_t vaddr)
{
	for (size_t i = 0; i < layout->code_count; i++)
		if (vaddr >= layout->code[i].start &&
		    vaddr < layout->code[i].end)
			return (true);
	return (false);
}

/* The bias of `segment` if its file is mapped at `pc` from `offset` on. */
static inline uint64_t
segment_bias(const struct elf_segment *segment, uint64_t pc, uint64_t offset)
{
	return (pc - offset + segment->offset - segment->start);
}
