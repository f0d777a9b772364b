/* Reads the functions of an ELF file from .symtab and .dynsym. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "elffile.h"
#include "sections.h"

struct source {
	Elf *elf;
	GElf_Ehdr header;
	struct section *sections;
	size_t section_count;
};

static enum visibility
visibility_of(const GElf_Sym *symbol)
{
	if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
		return (SYMBOL_LOCAL);
	return (GELF_ST_BIND(symbol->st_info) == STB_WEAK ? SYMBOL_WEAK :
							    SYMBOL_GLOBAL);
}

/* Assembly often leaves out the type, so the section tells what is code. */
static bool
is_function(const struct source *source, const GElf_Sym *symbol)
{
	unsigned type = GELF_ST_TYPE(symbol->st_info);

	return ((type == STT_FUNC || type == STT_GNU_IFUNC ||
		    type == STT_NOTYPE) &&
	    symbol->st_size > 0 && symbol->st_shndx < SHN_LORESERVE &&
	    symbol->st_shndx < source->section_count &&
	    source->sections[symbol->st_shndx].is_code);
}

static uint64_t
vaddr_of(const struct source *source, const GElf_Sym *symbol)
{
	uint64_t vaddr = symbol->st_value;

	if (source->header.e_type == ET_REL)
		vaddr += source->sections[symbol->st_shndx].vaddr;
	if (source->header.e_machine == EM_ARM)
		vaddr &= ~(uint64_t)1; /* the bit marks Thumb code */
	return (vaddr);
}

static int
read_table(const struct source *source, Elf_Scn *table, size_t strings,
    struct symbols *symbols)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Sym symbol;

	for (int i = 0; data != NULL && i < INT_MAX &&
	     gelf_getsym(data, i, &symbol) != NULL;
	     i++) {
		const char *name;

		if (!is_function(source, &symbol))
			continue;
		name = elf_strptr(source->elf, strings, symbol.st_name);
		if (name != NULL && name[0] != '\0' &&
		    !symbols_add(symbols, name, vaddr_of(source, &symbol),
			symbol.st_size, visibility_of(&symbol)))
			return (ENOMEM);
	}
	return (0);
}

int
elf_read_symbols(int fd, struct symbols *symbols)
{
	struct source source = { .elf = elf_begin(fd, ELF_C_READ, NULL) };
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	int error = ENOEXEC;

	if (source.elf == NULL)
		return (error);
	if (gelf_getehdr(source.elf, &source.header) != NULL)
		error = sections_read(source.elf, &source.sections,
		    &source.section_count);
	while (error == 0 &&
	    (section = elf_nextscn(source.elf, section)) != NULL)
		if (gelf_getshdr(section, &header) != NULL &&
		    (header.sh_type == SHT_SYMTAB ||
			header.sh_type == SHT_DYNSYM))
			error = read_table(&source, section, header.sh_link,
			    symbols);
	free(source.sections);
	elf_end(source.elf);
	return (error);
}
