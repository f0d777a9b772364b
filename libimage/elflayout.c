/* Reads an ELF file's headers: what it runs on, and where its code lies. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "compat/array.h"

#include "elffile.h"
#include "sections.h"

/* Far above any linker's output; it bounds the work for each map-in. */
#define CODE_SEGMENTS_MAX 256

bool
elf_start(void)
{
	return (elf_version(EV_CURRENT) != EV_NONE);
}

static enum machine
machine_of(const GElf_Ehdr *header)
{
	switch (header->e_machine) {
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

static int
add_code(struct elf_layout *layout, uint64_t start, uint64_t end)
{
	struct segment *code;

	if (end <= start || layout->code_count == CODE_SEGMENTS_MAX)
		return (ENOEXEC);
	code = array_room(layout->code, layout->code_count, sizeof(*code));
	if (code == NULL)
		return (ENOMEM);
	layout->code = code;
	code[layout->code_count++] = (struct segment){ start, end };
	return (0);
}

static int
read_interpreter(int fd, const GElf_Phdr *header, struct elf_layout *layout)
{
	char path[PATH_MAX] = "";

	if (layout->interpreter != NULL || header->p_filesz >= sizeof(path) ||
	    pread(fd, path, header->p_filesz, (off_t)header->p_offset) < 0)
		return (ENOEXEC);
	layout->interpreter = strdup(path);
	return (layout->interpreter == NULL ? ENOMEM : 0);
}

static int
read_segments(int fd, Elf *elf, struct elf_layout *layout)
{
	GElf_Phdr header;
	size_t count;
	int error = 0;

	if (elf_getphdrnum(elf, &count) != 0 || count > INT_MAX)
		return (ENOEXEC);
	layout->lowest = UINT64_MAX;
	for (int i = 0; i < (int)count && error == 0; i++) {
		if (gelf_getphdr(elf, i, &header) == NULL)
			return (ENOEXEC);
		if (header.p_type == PT_INTERP)
			error = read_interpreter(fd, &header, layout);
		if (header.p_type != PT_LOAD || header.p_memsz == 0)
			continue;
		if (header.p_vaddr < layout->lowest)
			layout->lowest = header.p_vaddr;
		if (header.p_flags & PF_X)
			error = add_code(layout, header.p_vaddr,
			    header.p_vaddr + header.p_memsz);
	}
	return (error);
}

/* A module is one mapping, so its code is one span, with data in the gaps. */
static int
read_module(Elf *elf, struct elf_layout *layout)
{
	uint64_t start = UINT64_MAX, end = 0;
	struct section *sections;
	size_t count;
	int error = sections_read(elf, &sections, &count);

	for (size_t i = 0; error == 0 && i < count; i++) {
		if (!sections[i].is_code)
			continue;
		if (sections[i].vaddr < start)
			start = sections[i].vaddr;
		end = sections[i].vaddr + sections[i].size;
	}
	free(sections);
	return (error != 0 ? error : add_code(layout, start, end));
}

static int
read_layout(int fd, Elf *elf, struct elf_layout *layout)
{
	GElf_Ehdr header;

	if (elf_kind(elf) != ELF_K_ELF || gelf_getehdr(elf, &header) == NULL)
		return (ENOEXEC);
	layout->machine = machine_of(&header);
	layout->word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	layout->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	layout->for_freebsd = header.e_ident[EI_OSABI] == ELFOSABI_FREEBSD;
	layout->entry = header.e_entry;
	if (header.e_type == ET_REL) {
		layout->linkage = LINKED_RELOCATABLE;
		return (read_module(elf, layout));
	}
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return (ENOEXEC);
	layout->linkage = header.e_type == ET_DYN ? LINKED_MOVABLE :
						    LINKED_FIXED;
	return (read_segments(fd, elf, layout));
}

int
elf_read_layout(int fd, struct elf_layout *layout)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	int error;

	*layout = (struct elf_layout){ 0 };
	if (elf == NULL)
		return (ENOEXEC);
	error = read_layout(fd, elf, layout);
	elf_end(elf);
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
