/* SPDX-License-Identifier: BSD-2-Clause */
/* Describes an image's code, and writes parts of it for a disassembler. */
#include <errno.h>
#include <stdlib.h>

#include "libimage/elf/elffile.h"
#include "libpmclog/support/array.h"

#include "image.h"
#include "names.h"

#define TEXT_SECTION 1
#define STRINGS_SECTION 2
#define ARM_ATTRIBUTES 0x70000003

/* One table serves sections and symbols. $a and $t tell ARM from Thumb. */
static const char strings[] =
    "\0.text\0.strtab\0.symtab\0.ARM.attributes\0$a\0$t";

enum string {
	STRING_TEXT = 1,
	STRING_STRTAB = STRING_TEXT + sizeof(".text"),
	STRING_SYMTAB = STRING_STRTAB + sizeof(".strtab"),
	STRING_ATTRIBUTES = STRING_SYMTAB + sizeof(".symtab"),
	STRING_ARM = STRING_ATTRIBUTES + sizeof(".ARM.attributes"),
	STRING_THUMB = STRING_ARM + sizeof("$a")
};

struct excerpt {
	uint64_t start;
	struct cursor code, attributes;
	Elf32_Sym symbols[2]; /* only for 32-bit ARM */
};

static bool
add_section(Elf *elf, GElf_Shdr header, const void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = section == NULL ? NULL : elf_newdata(section);
	bool has_symbols = header.sh_type == SHT_SYMTAB;

	if (data == NULL)
		return (false);
	data->d_buf = (void *)bytes;
	data->d_size = size;
	data->d_type = has_symbols ? ELF_T_SYM : ELF_T_BYTE;
	data->d_align = has_symbols ? sizeof(Elf32_Word) : 1;
	return (gelf_update_shdr(section, &header) != 0);
}

static bool
add_arm_sections(Elf *elf, const struct excerpt *excerpt)
{
	return (add_section(elf,
		    (GElf_Shdr){ .sh_name = STRING_SYMTAB,
			.sh_type = SHT_SYMTAB,
			.sh_link = STRINGS_SECTION,
			.sh_info = 2,
			.sh_entsize = sizeof(Elf32_Sym) },
		    excerpt->symbols, sizeof(excerpt->symbols)) &&
	    (excerpt->attributes.at == NULL ||
		add_section(elf,
		    (GElf_Shdr){ .sh_name = STRING_ATTRIBUTES,
			.sh_type = ARM_ATTRIBUTES },
		    excerpt->attributes.at, excerpt->attributes.left)));
}

static bool
fill(Elf *elf, const GElf_Ehdr *model, const struct excerpt *excerpt)
{
	int class = model->e_ident[EI_CLASS];
	GElf_Ehdr header;

	if (gelf_newehdr(elf, class) == NULL ||
	    gelf_getehdr(elf, &header) == NULL)
		return (false);
	header.e_ident[EI_DATA] = model->e_ident[EI_DATA];
	header.e_type = ET_EXEC;
	header.e_machine = model->e_machine;
	header.e_version = EV_CURRENT;
	header.e_flags = model->e_flags;
	header.e_shstrndx = STRINGS_SECTION;
	return (gelf_update_ehdr(elf, &header) != 0 &&
	    add_section(elf,
		(GElf_Shdr){ .sh_name = STRING_TEXT,
		    .sh_type = SHT_PROGBITS,
		    .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		    .sh_addr = excerpt->start },
		excerpt->code.at, excerpt->code.left) &&
	    add_section(elf,
		(GElf_Shdr){ .sh_name = STRING_STRTAB, .sh_type = SHT_STRTAB },
		strings, sizeof(strings)) &&
	    (model->e_machine != EM_ARM || class != ELFCLASS32 ||
		add_arm_sections(elf, excerpt)));
}

/* These return 0 or an errno value, which is ENOEXEC if there is no code. */
static int
write_excerpt(int fd, const GElf_Ehdr *model, const struct excerpt *excerpt)
{
	Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
	int error = 0;

	errno = 0;
	if (elf == NULL || !fill(elf, model, excerpt) ||
	    elf_update(elf, ELF_C_WRITE) < 0)
		error = errno != 0 ? errno : ENOEXEC;
	elf_end(elf);
	return (error);
}

static int
load(struct excerpt *excerpt, struct elf_file *file, uint64_t end)
{
	const struct elf_code *code = elf_file_code_at(file, excerpt->start);
	const struct elf_section *attributes = elf_file_section(file,
	    strings + STRING_ATTRIBUTES);
	uint64_t into, size = end - excerpt->start;
	int error;

	if (code == NULL || !code->has_bytes || end <= excerpt->start)
		return (ENOEXEC);
	into = excerpt->start - code->vaddr;
	error = elf_file_load(file, code->offset + into,
	    MIN(size, code->size - into), &excerpt->code);
	if (error == 0 && attributes != NULL)
		error = elf_file_contents(file, attributes,
		    &excerpt->attributes);
	return (error);
}

static int
copy_code(struct pmcimage *image, struct excerpt *excerpt, uint64_t end, int fd)
{
	struct elf_file file;
	int error = elf_file_open(&file, &image->blob);

	if (error == 0)
		error = load(excerpt, &file, end);
	if (error == 0)
		error = write_excerpt(fd, &file.header, excerpt);
	else if (error != ENOMEM)
		error = ENOEXEC;
	elf_file_close(&file);
	free(excerpt->code.at);
	free(excerpt->attributes.at);
	return (error);
}

int
pmcimage_write_excerpt(struct pmcimage *image, uint64_t start, uint64_t end,
    int fd)
{
	struct excerpt excerpt = { .start = start };
	const struct symbol *symbol;
	const struct names *names;

	if (!image_is_found(image) || image->info.kind == PMCIMAGE_JIT)
		return (0);
	if ((names = names_of(image)) == NULL) {
		errno = ENOMEM;
		return (-1);
	}
	symbol = symbols_find(&names->symbols, start);
	excerpt.symbols[1] = (Elf32_Sym){ .st_name = symbol != NULL &&
			symbol->is_thumb ?
		    STRING_THUMB :
		    STRING_ARM,
		.st_value = start,
		.st_shndx = TEXT_SECTION };
	if ((errno = copy_code(image, &excerpt, end, fd)) == 0)
		return (1);
	return (errno == ENOEXEC ? 0 : -1);
}

static struct pmcimage_code
code_of(const struct elf_file *file, const struct elf_layout *layout)
{
	struct pmcimage_code code = { .start = file->code[0].vaddr,
		.end = 0,
		.machine = file->header.e_machine,
		.word_size = file->word_size,
		.big_endian = file->big_endian,
		.is_relocatable = file->header.e_type == ET_REL,
		.sections = file->code_count,
		.offset = file->code[0].offset,
		.lowest = layout->lowest };

	for (size_t i = 0; i < file->code_count; i++)
		if (file->code[i].vaddr + file->code[i].size > code.end)
			code.end = file->code[i].vaddr + file->code[i].size;
	return (code);
}

int
pmcimage_code_of(struct pmcimage *image, struct pmcimage_code *code)
{
	struct elf_file file;
	int error, has_code;

	if (!image_is_found(image) || image->info.kind == PMCIMAGE_JIT)
		return (0);
	error = elf_file_open(&file, &image->blob);
	if ((has_code = error == 0 && file.code_count > 0))
		*code = code_of(&file, &image->layout);
	elf_file_close(&file);
	if (error != ENOMEM)
		return (has_code);
	errno = ENOMEM;
	return (-1);
}
