/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the ranges of functions from .eh_frame, which survives stripping. Each
 * function has an entry (an FDE), which points back to a shared entry (a CIE)
 * that says how its addresses are encoded.
 */
#include <errno.h>

#include "libpmclog/support/array.h"

#include "elfsources.h"

#define SEGMENT_EH_FRAME 0x6474e550

/* The parts of an encoding's byte. */
#define FORM 0x07
#define FORM_WORD 0
#define FORM_LEB 1
#define FORM_LARGEST 4 /* 2, 3 and 4 mean 2, 4 and 8 bytes */
#define SIGNED 0x08
#define BASE 0xf0
#define BASE_PC 0x10
#define UNKNOWN_ENCODING 0xff

/* All that is needed of a CIE is this near its start. */
#define CIE_BYTES 64

struct eh_frame {
	struct elf_file *file;
	struct cursor all;
	uint64_t vaddr;
};

/* Sets c->overrun if the form is unknown. */
static uint64_t
get_number(struct cursor *c, uint8_t encoding, unsigned word_size)
{
	unsigned form = encoding & FORM;
	unsigned size = form == FORM_WORD ? word_size : 1U << (form - 1);
	uint64_t value, sign;

	if (form == FORM_LEB)
		return (cursor_get_leb(c, (encoding & SIGNED) != 0));
	if (form > FORM_LARGEST) {
		c->overrun = true;
		return (0);
	}
	value = cursor_get_sized(c, size);
	sign = (uint64_t)1 << (8 * size - 1);
	return ((encoding & SIGNED) != 0 ? (value ^ sign) - sign : value);
}

static uint64_t
get_address(const struct eh_frame *frames, struct cursor *c, uint8_t encoding)
{
	uint64_t vaddr = frames->vaddr + (c->at - frames->all.at);
	uint64_t address = get_number(c, encoding, frames->file->word_size);

	if ((encoding & BASE) == BASE_PC)
		address += vaddr;
	else if ((encoding & BASE) != 0)
		c->overrun = true;
	return (frames->file->word_size == 4 ? (uint32_t)address : address);
}

static struct cursor
next_entry(struct cursor *c)
{
	unsigned offset_size;

	return (cursor_dwarf_part(c, &offset_size));
}

/* Each augmentation letter after z has some data; R's is the encoding. */
static uint8_t
encoding_in(struct cursor c, unsigned word_size, bool *is_signal_frame)
{
	uint32_t id = cursor_get32(&c);
	uint8_t version = cursor_get8(&c), encoding = FORM_WORD;
	const char *letter = cursor_get_string(&c);

	if (id != 0 || (letter[0] != 'z' && letter[0] != '\0'))
		return (UNKNOWN_ENCODING);
	*is_signal_frame = strchr(letter, 'S') != NULL;
	cursor_take(&c, version >= 4 ? 2 : 0); /* the sizes of addresses */
	cursor_get_leb(&c, false);	       /* two alignments */
	cursor_get_leb(&c, true);
	if (version == 1) /* the register of the return address */
		cursor_get8(&c);
	else
		cursor_get_leb(&c, false);
	for (; *letter != '\0' && *letter != 'R'; letter++) {
		if (*letter == 'z')
			cursor_get_leb(&c, false);
		else if (*letter == 'P')
			get_number(&c, cursor_get8(&c), word_size);
		else if (*letter == 'L')
			cursor_get8(&c);
		else if (strchr("SBG", *letter) == NULL)
			return (UNKNOWN_ENCODING);
	}
	if (*letter == 'R')
		encoding = cursor_get8(&c);
	return (c.overrun ? UNKNOWN_ENCODING : encoding);
}

static uint8_t
encoding_at(const struct eh_frame *frames, uint64_t offset,
    bool *is_signal_frame)
{
	struct cursor c = frames->all, cie;

	cursor_part(&c, offset);
	cie = next_entry(&c);
	if (c.overrun)
		return (UNKNOWN_ENCODING);
	if (cie.left > CIE_BYTES)
		cie.left = CIE_BYTES;
	return (encoding_in(cie, frames->file->word_size, is_signal_frame));
}

static bool
add_function(const struct eh_frame *frames, struct cursor entry,
    struct spans *functions)
{
	uint64_t offset = entry.at - frames->all.at, start, size;
	uint32_t distance = cursor_get32(&entry);
	const struct elf_code *code;
	bool is_signal_frame = false;
	uint8_t encoding;

	if (distance == 0)
		return (true);
	encoding = encoding_at(frames, offset - distance, &is_signal_frame);
	start = get_address(frames, &entry, encoding);
	size = get_number(&entry, encoding, frames->file->word_size);
	if (frames->file->header.e_machine == EM_ARM)
		start &= ~(uint64_t)1;
	code = elf_file_code_at(frames->file, start);
	if (entry.overrun || code == NULL ||
	    size > code->size - (start - code->vaddr))
		return (true);
	return (spans_add(functions, start, start + size,
	    is_signal_frame ? FUNCTION_IS_SIGNAL_FRAME : 0));
}

static int
load_from(struct eh_frame *frames, uint64_t vaddr, uint64_t size_max)
{
	frames->vaddr = vaddr;
	return (elf_file_load_at(frames->file, vaddr, size_max, &frames->all));
}

/* With no section headers, .eh_frame_hdr is found by its segment. */
static int
load_by_segment(struct eh_frame *frames)
{
	struct eh_frame pointer = { .file = frames->file };
	GElf_Phdr header = { 0 };
	uint64_t vaddr;
	uint8_t encoding;
	struct cursor c;
	int error;

	for (int i = 0; header.p_type != SEGMENT_EH_FRAME; i++)
		if (!elf_file_segment(frames->file, i, &header))
			return (ENOENT);
	if ((error = load_from(&pointer, header.p_vaddr, CIE_BYTES)) != 0)
		return (error);
	c = pointer.all;
	cursor_get8(&c); /* the version */
	encoding = cursor_get8(&c);
	cursor_get16(&c); /* the encodings of its index */
	vaddr = get_address(&pointer, &c, encoding);
	free(pointer.all.at);
	return (c.overrun ? ENOENT : load_from(frames, vaddr, UINT64_MAX));
}

/* A relocatable file is skipped: it is never stripped of its symbols. */
bool
elf_read_eh_frame(struct elf_file *file, struct spans *functions)
{
	const struct elf_section *section = elf_file_section(file, ".eh_frame");
	struct eh_frame frames = { .file = file };
	struct cursor rest, entry;
	bool ok = true;

	if (file->header.e_type == ET_REL)
		return (true);
	if (section != NULL) {
		frames.vaddr = section->vaddr;
		ok = elf_file_contents(file, section, &frames.all) != ENOMEM;
	} else if (file->section_count == 0) {
		ok = load_by_segment(&frames) != ENOMEM;
	}
	for (rest = frames.all; ok && (entry = next_entry(&rest)).left > 0;)
		ok = add_function(&frames, entry, functions);
	free(frames.all.at);
	spans_finish(functions);
	return (ok);
}
