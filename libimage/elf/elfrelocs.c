/* Walks relocations, and applies the few kinds that DWARF has. */
#include <limits.h>

#include "libpmclog/support/array.h"

#include "elfrelocs.h"

/* Those that store a symbol's address, with the size of the field. */
static const struct {
	uint16_t machine, type;
	unsigned size;
} absolute[] = {
	{ EM_X86_64, R_X86_64_64, 8 },
	{ EM_X86_64, R_X86_64_32, 4 },
	{ EM_386, R_386_32, 4 },
	{ EM_AARCH64, R_AARCH64_ABS64, 8 },
	{ EM_AARCH64, R_AARCH64_ABS32, 4 },
	{ EM_ARM, R_ARM_ABS32, 4 },
	{ EM_PPC64, R_PPC64_ADDR64, 8 },
	{ EM_PPC64, R_PPC_ADDR32, 4 },
	{ EM_PPC, R_PPC_ADDR32, 4 },
};

struct relocations
relocations_of(struct elf_file *file, const struct section *section)
{
	const GElf_Shdr *header = &section->header;
	struct relocations all = { .have_addends = header->sh_type ==
		    SHT_RELA };

	if (header->sh_type != SHT_RELA && header->sh_type != SHT_REL)
		return (all);
	all.entries = elf_file_table(file, section);
	if (header->sh_link > 0 && header->sh_link < file->section_count)
		all.symbols = elf_file_table(file,
		    &file->sections[header->sh_link]);
	return (all);
}

bool
relocations_next(struct relocations *all, struct relocation *next)
{
	GElf_Rela entry = { 0 };
	GElf_Rel bare;

	if (all->entries == NULL || all->next == INT_MAX)
		return (false);
	if (all->have_addends) {
		if (gelf_getrela(all->entries, all->next++, &entry) == NULL)
			return (false);
	} else if (gelf_getrel(all->entries, all->next++, &bare) != NULL) {
		entry = (GElf_Rela){ .r_offset = bare.r_offset,
			.r_info = bare.r_info };
	} else {
		return (false);
	}
	*next = (struct relocation){ .offset = entry.r_offset,
		.type = GELF_R_TYPE(entry.r_info),
		.has_addend = all->have_addends,
		.addend = entry.r_addend };
	if (all->symbols != NULL && GELF_R_SYM(entry.r_info) < INT_MAX)
		gelf_getsym(all->symbols, (int)GELF_R_SYM(entry.r_info),
		    &next->symbol);
	return (true);
}

static unsigned
field_size(const struct elf_file *file, uint32_t type)
{
	for (size_t i = 0; i < nitems(absolute); i++)
		if (absolute[i].machine == file->header.e_machine &&
		    absolute[i].type == type)
			return (absolute[i].size);
	return (0);
}

static void
apply(struct elf_file *file, const struct relocation *relocation,
    struct cursor contents, uint64_t bias)
{
	unsigned size = field_size(file, relocation->type);
	size_t index = relocation->symbol.st_shndx;
	uint64_t value = relocation->symbol.st_value + relocation->addend;
	struct cursor field, old;

	if (size == 0)
		return;
	cursor_part(&contents, relocation->offset);
	old = field = cursor_part(&contents, size);
	if (contents.overrun) {
		file->is_damaged = true;
		return;
	}
	if (!relocation->has_addend)
		value += cursor_get_sized(&old, size);
	if (index < file->section_count && file->sections[index].is_code)
		value += file->sections[index].vaddr + bias;
	if (size == 8)
		cursor_put64(&field, value);
	else
		cursor_put32(&field, value);
}

void
elf_relocate(struct elf_file *file, const struct section *target,
    struct cursor contents, uint64_t bias)
{
	struct relocations all = { 0 };
	struct relocation relocation;

	for (size_t i = 0; i < file->section_count && all.entries == NULL; i++)
		if (file->sections[i].header.sh_info ==
		    (size_t)(target - file->sections))
			all = relocations_of(file, &file->sections[i]);
	while (relocations_next(&all, &relocation))
		apply(file, &relocation, contents, bias);
}
