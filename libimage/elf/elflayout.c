/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads an ELF file's layout from its headers and notes. */
#include <errno.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"

#include "elffile.h"
#include "elflayout.h"

/* The notes that matter come first, and are small. */
#define NOTES_MAX 1024

#define NOTE_GNU_BUILD_ID 3
#define NOTE_FREEBSD_ABI 1

#define FREEBSD_RTLD "/libexec/ld-elf.so.1"

/* An offset that matches no mapping. */
#define NO_OFFSET UINT64_MAX

bool
elf_start(void)
{
	return (elf_version(EV_CURRENT) != EV_NONE);
}

void
build_id_to_hex(char digits[BUILD_ID_MAX + 1], const uint8_t *id, size_t size)
{
	for (size_t i = 0; i < MIN(size, BUILD_ID_MAX / 2); i++)
		snprintf(digits + 2 * i, 3, "%02x", id[i]);
}

enum machine
machine_of(unsigned e_machine)
{
	switch (e_machine) {
	case EM_386:
	case EM_X86_64:
		return (MACHINE_X86);
	case EM_PPC:
	case EM_PPC64:
		return (MACHINE_POWERPC);
	case EM_ARM:
	case EM_AARCH64:
		return (MACHINE_ARM);
	default:
		return (MACHINE_OTHER);
	}
}

int
elf_layout_add_code(struct elf_layout *layout, struct elf_segment segment)
{
	if (segment.end <= segment.start ||
	    layout->code_count == CODE_SEGMENTS_MAX)
		return (ENOEXEC);
	return (ARRAY_ADD(layout->code, layout->code_count, &segment) ? 0 :
									ENOMEM);
}

const struct elf_segment *
elf_layout_code_in(const struct elf_layout *layout, uint64_t offset,
    uint64_t size)
{
	const struct elf_segment *best = NULL;
	uint64_t largest = 0;

	for (size_t i = 0; i < layout->code_count; i++) {
		const struct elf_segment *code = &layout->code[i];
		uint64_t first = MAX(code->offset, offset);
		uint64_t end = MIN(code->offset + (code->end - code->start),
		    offset + size);

		if (end > first && end - first > largest) {
			largest = end - first;
			best = code;
		}
	}
	return (best);
}

static struct cursor
read_start(const struct elf_file *file, uint64_t offset, uint64_t size,
    uint8_t buffer[NOTES_MAX])
{
	size = MIN(size, NOTES_MAX);
	return (cursor_on(buffer,
	    io_read_part(file->bytes, buffer, size, offset) ? size : 0,
	    file->big_endian));
}

/* The fields of a note are padded to a multiple of four bytes. */
static struct cursor
get_padded(struct cursor *c, uint32_t size)
{
	struct cursor part = cursor_part(c, size);
	size_t pad = -size % 4;

	cursor_take(c, MIN(pad, c->left));
	return (part);
}

static void
parse_notes(struct elf_notes *notes, const struct elf_file *file,
    uint64_t offset, uint64_t size)
{
	uint8_t buffer[NOTES_MAX];
	struct cursor c = read_start(file, offset, size, buffer);

	while (c.left > 0) {
		uint32_t owner_size = cursor_get32(&c);
		uint32_t value_size = cursor_get32(&c), type = cursor_get32(&c);
		struct cursor name = get_padded(&c, owner_size);
		struct cursor value = get_padded(&c, value_size);
		const char *owner = cursor_get_string(&name);

		if (c.overrun)
			return;
		if (strcmp(owner, "FreeBSD") == 0 && type == NOTE_FREEBSD_ABI)
			notes->for_freebsd = true;
		if (strcmp(owner, "GNU") == 0 && type == NOTE_GNU_BUILD_ID &&
		    notes->build_id[0] == '\0')
			build_id_to_hex(notes->build_id, value.at, value.left);
	}
}

/* A module has no segments, and a debug file's may point at anything. */
struct elf_notes
elf_read_notes(const struct elf_file *file)
{
	struct elf_notes notes = { .build_id = "" };
	GElf_Phdr segment;

	for (size_t i = 0; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;

		if (header->sh_type == SHT_NOTE)
			parse_notes(&notes, file, header->sh_offset,
			    header->sh_size);
	}
	for (int i = 0;
	     file->section_count == 0 && elf_file_segment(file, i, &segment);
	     i++)
		if (segment.p_type == PT_NOTE)
			parse_notes(&notes, file, segment.p_offset,
			    segment.p_filesz);
	return (notes);
}

struct debug_link
elf_read_debug_link(const struct elf_file *file)
{
	const struct elf_section *section = elf_file_section(file,
	    ".gnu_debuglink");
	struct debug_link link = { .name = "" };
	uint8_t buffer[NOTES_MAX];
	const char *name;
	struct cursor c;

	if (section == NULL)
		return (link);
	c = read_start(file, section->header.sh_offset, section->header.sh_size,
	    buffer);
	name = cursor_get_string(&c);
	cursor_take(&c, 3 - strlen(name) % 4);
	link.crc = cursor_get32(&c);
	if (!c.overrun && strlen(name) <= NAME_MAX && strchr(name, '/') == NULL)
		memcpy(link.name, name, strlen(name) + 1);
	return (link);
}

static bool
is_in_memory(const struct elf_section *section)
{
	return ((section->header.sh_flags & (SHF_ALLOC | SHF_TLS)) ==
		SHF_ALLOC &&
	    section->header.sh_size > 0);
}

/* The section that ends last before `vaddr`, or NULL. */
static const struct elf_section *
section_before(const struct elf_file *file, uint64_t vaddr)
{
	const struct elf_section *before = NULL;

	for (size_t i = 0; i < file->section_count; i++) {
		const struct elf_section *section = &file->sections[i];

		if (is_in_memory(section) && section->vaddr < vaddr &&
		    (before == NULL || section->vaddr > before->vaddr))
			before = section;
	}
	return (before);
}

/*
 * A map-in record gives the first page of the code's segment. If a gap precedes
 * the code, the segment starts with the code; otherwise it includes the
 * read-only data before it. If that data ends at a page, either may be true.
 */
static bool
find_segment_start(const struct elf_file *file, const struct elf_layout *layout,
    uint64_t *start)
{
	const struct elf_code *code = &file->code[0];
	const struct elf_section *before = section_before(file, code->vaddr);

	*start = code->vaddr;
	if (before == NULL || layout->linkage == LINKED_FIXED ||
	    before->vaddr + before->header.sh_size +
		    MAX(code->section->header.sh_addralign, 1) <=
		code->vaddr)
		return (true);
	*start = layout->lowest;
	return (code->vaddr % SMALL_PAGE != 0 &&
	    (before->header.sh_flags & SHF_WRITE) == 0);
}

static int
guess_segments(const struct elf_file *file, struct elf_layout *layout)
{
	const struct elf_code *last = &file->code[file->code_count - 1];
	struct elf_segment code = { .end = last->vaddr + last->size };

	layout->lowest = UINT64_MAX;
	for (size_t i = 0; i < file->section_count; i++)
		if (is_in_memory(&file->sections[i]))
			layout->lowest = MIN(layout->lowest,
			    file->sections[i].vaddr / SMALL_PAGE * SMALL_PAGE);
	if (!find_segment_start(file, layout, &code.start))
		return (ENOEXEC);
	/* If there are several code segments, their starts are unknown. */
	for (size_t i = 1;
	     layout->linkage != LINKED_FIXED && i < file->code_count; i++)
		if (file->code[i].vaddr >= file->code[i - 1].vaddr +
			file->code[i - 1].size + SMALL_PAGE)
			return (ENOEXEC);
	return (elf_layout_add_code(layout, code));
}

/* A debug file keeps only the path's length, which identifies FreeBSD's. */
static int
guess_interpreter(const struct elf_file *file, struct elf_layout *layout)
{
	for (size_t i = 0; i < file->section_count; i++) {
		if (strcmp(file->sections[i].name, ".interp") != 0)
			continue;
		free(layout->interpreter);
		layout->interpreter = strdup(file->sections[i].header.sh_size ==
			    sizeof(FREEBSD_RTLD) ?
			FREEBSD_RTLD :
			"");
		return (layout->interpreter == NULL ? ENOMEM : 0);
	}
	return (0);
}

/*
 * FreeBSD's debug files have no program headers, and other systems' have wrong
 * offsets, so the sections must say where the code was. ENOEXEC if they do not.
 */
static int
complete_debug_layout(const struct elf_file *file, struct elf_layout *layout)
{
	int error = layout->code_count > 0 ? 0 : guess_segments(file, layout);

	for (size_t i = 0; i < layout->code_count; i++)
		layout->code[i].offset = NO_OFFSET;
	return (error != 0 ? error : guess_interpreter(file, layout));
}

static int
read_interpreter(const struct elf_file *file, const GElf_Phdr *header,
    struct elf_layout *layout)
{
	char path[PATH_MAX] = "";

	if (layout->interpreter != NULL || header->p_filesz >= sizeof(path) ||
	    !io_read_part(file->bytes, path, header->p_filesz,
		header->p_offset))
		return (ENOEXEC);
	layout->interpreter = strdup(path);
	return (layout->interpreter == NULL ? ENOMEM : 0);
}

static int
read_segments(const struct elf_file *file, struct elf_layout *layout)
{
	GElf_Phdr header;
	int error = 0;

	layout->lowest = UINT64_MAX;
	for (int i = 0; error == 0 && elf_file_segment(file, i, &header); i++) {
		if (header.p_type == PT_INTERP)
			error = read_interpreter(file, &header, layout);
		if (header.p_type != PT_LOAD || header.p_memsz == 0)
			continue;
		if (header.p_vaddr < layout->lowest)
			layout->lowest = header.p_vaddr;
		if (header.p_flags & PF_X)
			error = elf_layout_add_code(layout,
			    (struct elf_segment){ .start = header.p_vaddr,
				.end = header.p_vaddr + header.p_memsz,
				.offset = header.p_offset });
	}
	return (error);
}

/* A module is one mapping, so its code is one span, with data in the gaps. */
static int
read_module(const struct elf_file *file, struct elf_layout *layout)
{
	const struct elf_code *last;

	if (file->code_count == 0)
		return (ENOEXEC);
	last = &file->code[file->code_count - 1];
	return (elf_layout_add_code(layout,
	    (struct elf_segment){ .start = file->code[0].vaddr,
		.end = last->vaddr + last->size,
		.offset = file->code[0].offset }));
}

static int
read_layout(const struct elf_file *file, struct elf_layout *layout)
{
	const GElf_Ehdr *header = &file->header;
	struct elf_notes notes = elf_read_notes(file);
	int error;

	layout->machine = machine_of(header->e_machine);
	layout->word_size = file->word_size;
	layout->big_endian = file->big_endian;
	layout->for_freebsd = header->e_ident[EI_OSABI] == ELFOSABI_FREEBSD ||
	    notes.for_freebsd;
	layout->entry = header->e_entry;
	memcpy(layout->build_id, notes.build_id, sizeof(notes.build_id));
	if (header->e_type == ET_REL) {
		layout->linkage = LINKED_RELOCATABLE;
		return (read_module(file, layout));
	}
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
		return (ENOEXEC);
	layout->linkage = header->e_type == ET_DYN ? LINKED_MOVABLE :
						     LINKED_FIXED;
	error = read_segments(file, layout);
	if (error == 0 && file->code_count > 0 && !file->code[0].has_bytes)
		return (complete_debug_layout(file, layout));
	return (error);
}

int
elf_read_layout(const struct blob *blob, struct elf_layout *layout)
{
	struct elf_file file;
	int error = elf_file_open(&file, blob);

	*layout = (struct elf_layout){ 0 };
	if (error == 0)
		error = read_layout(&file, layout);
	elf_file_close(&file);
	if (error == 0 && layout->code_count == 0)
		error = ENOEXEC;
	if (error != 0)
		elf_layout_release(layout);
	return (error);
}

void
elf_layout_release(struct elf_layout *layout)
{
	free(layout->interpreter);
	free(layout->code);
	*layout = (struct elf_layout){ 0 };
}
