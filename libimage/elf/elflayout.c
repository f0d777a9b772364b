/* Reads an ELF file's headers: what it runs on, and where its code lies. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"

#include "debuglayout.h"
#include "elfnotes.h"

bool
elf_start(void)
{
	return (elf_version(EV_CURRENT) != EV_NONE);
}

void
build_id_spell(char digits[BUILD_ID_MAX + 1], const uint8_t *id, size_t size)
{
	for (size_t i = 0; i < MIN(size, BUILD_ID_MAX / 2); i++)
		snprintf(digits + 2 * i, 3, "%02x", id[i]);
}

enum machine
machine_of(unsigned number)
{
	switch (number) {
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
elf_layout_add_code(struct elf_layout *layout, struct segment segment)
{
	if (segment.end <= segment.start ||
	    layout->code_count == CODE_SEGMENTS_MAX)
		return (ENOEXEC);
	return (ARRAY_ADD(layout->code, layout->code_count, &segment) ? 0 :
									ENOMEM);
}

const struct segment *
elf_layout_code_in(const struct elf_layout *layout, uint64_t offset,
    uint64_t size)
{
	const struct segment *best = NULL;
	uint64_t most = 0;

	for (size_t i = 0; i < layout->code_count; i++) {
		const struct segment *code = &layout->code[i];
		uint64_t first = MAX(code->offset, offset);
		uint64_t end = MIN(code->offset + (code->end - code->start),
		    offset + size);

		if (end > first && end - first > most) {
			most = end - first;
			best = code;
		}
	}
	return (best);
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
			    (struct segment){ .start = header.p_vaddr,
				.end = header.p_vaddr + header.p_memsz,
				.offset = header.p_offset });
	}
	return (error);
}

/* A module is one mapping, so its code is one span, with data in the gaps. */
static int
read_module(const struct elf_file *file, struct elf_layout *layout)
{
	const struct code *last;

	if (file->code_count == 0)
		return (ENOEXEC);
	last = &file->code[file->code_count - 1];
	return (elf_layout_add_code(layout,
	    (struct segment){ .start = file->code[0].vaddr,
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
		return (debug_layout_complete(file, layout));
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
