/* Opens an ELF file, and finds where its sections lie once it is loaded. */
#include <errno.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"

#include "elffile.h"

static bool
is_loaded(const GElf_Ehdr *file, const GElf_Shdr *header)
{
	if (header->sh_size == 0 || (header->sh_flags & SHF_ALLOC) == 0)
		return (false);
	switch (header->sh_type) {
	case SHT_PROGBITS:
	case SHT_NOBITS:
	case SHT_INIT_ARRAY:
	case SHT_FINI_ARRAY:
		return (true);
	case SHT_X86_64_UNWIND: /* other machines use the number otherwise */
		return (file->e_machine == EM_X86_64);
	default:
		return (false);
	}
}

/* next is where the sections so far end. */
static void
lay_out(const GElf_Ehdr *file, struct section *section, uint64_t *next)
{
	const GElf_Shdr *header = &section->header;
	uint64_t mask = header->sh_addralign > 0 ? header->sh_addralign - 1 : 0;

	section->vaddr = header->sh_addr;
	if (!is_loaded(file, header))
		return;
	if (file->e_type == ET_REL)
		section->vaddr = (*next + mask) & ~mask;
	*next = section->vaddr + header->sh_size;
	section->is_code = (header->sh_flags & SHF_EXECINSTR) != 0 &&
	    *next > section->vaddr;
}

/*
 * Section headers come last, so they are what a file that is cut short lacks.
 */
static int
read_sections(struct elf_file *file)
{
	size_t count, names = 0;
	uint64_t next = 0;

	if (elf_getshdrnum(file->elf, &count) != 0)
		count = 0;
	if ((file->sections = array_new(count, sizeof(struct section))) == NULL)
		return (ENOMEM);
	elf_getshdrstrndx(file->elf, &names);
	for (; file->section_count < count; file->section_count++) {
		struct section *section = &file->sections[file->section_count];

		if (gelf_getshdr(elf_getscn(file->elf, file->section_count),
			&section->header) == NULL)
			break;
		section->name = elf_strptr(file->elf, names,
		    section->header.sh_name);
		if (section->name == NULL) {
			section->name = "";
			file->is_damaged |= names != SHN_UNDEF;
		}
		lay_out(&file->header, section, &next);
	}
	file->is_damaged |= file->section_count < count ||
	    (count == 0 && file->header.e_shoff != 0);
	return (0);
}

static bool
add_code(struct elf_file *file, struct code code)
{
	return (ARRAY_ADD(file->code, file->code_count, &code));
}

static int
by_vaddr(const void *left, const void *right)
{
	const struct code *a = left, *b = right;

	return (COMPARE(a->vaddr, b->vaddr));
}

static bool
list_code(struct elf_file *file)
{
	GElf_Phdr header;
	bool ok = true;

	for (size_t i = 0; ok && i < file->section_count; i++) {
		struct section *section = &file->sections[i];

		if (section->is_code)
			ok = add_code(file,
			    (struct code){ .vaddr = section->vaddr,
				.size = section->header.sh_size,
				.offset = section->header.sh_offset,
				.has_bytes = section->header.sh_type !=
				    SHT_NOBITS,
				.section = section });
	}
	for (int i = 0; ok && file->section_count == 0 &&
	     elf_file_segment(file, i, &header);
	     i++)
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0)
			ok = add_code(file,
			    (struct code){ .vaddr = header.p_vaddr,
				.size = header.p_filesz,
				.offset = header.p_offset,
				.has_bytes = true });
	if (file->code_count > 0)
		qsort(file->code, file->code_count, sizeof(struct code),
		    by_vaddr);
	return (ok);
}

/* libelf reads only whole files, so a member goes through memory. */
int
elf_file_open(struct elf_file *file, const struct blob *blob)
{
	int error;

	*file = (struct elf_file){ 0 };
	if ((error = blob_open(blob, &file->bytes)) != 0) {
		file->bytes.fd = -1;
		return (error);
	}
	if (!blob->is_member)
		file->elf = elf_begin(file->bytes.fd, ELF_C_READ, NULL);
	else if ((file->memory = io_load(file->bytes)) != NULL)
		file->elf = elf_memory(file->memory, file->bytes.size);
	else
		return (errno);
	if (file->elf == NULL || elf_kind(file->elf) != ELF_K_ELF ||
	    gelf_getehdr(file->elf, &file->header) == NULL)
		return (ENOEXEC);
	file->word_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	file->big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	if ((error = read_sections(file)) != 0)
		return (error);
	return (list_code(file) ? 0 : ENOMEM);
}

void
elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->bytes.fd >= 0)
		close(file->bytes.fd);
	free(file->memory);
	free(file->sections);
	free(file->code);
	*file = (struct elf_file){ .bytes.fd = -1 };
}

bool
elf_file_segment(const struct elf_file *file, int index, GElf_Phdr *header)
{
	size_t count;

	return (elf_getphdrnum(file->elf, &count) == 0 &&
	    (size_t)index < count &&
	    gelf_getphdr(file->elf, index, header) != NULL);
}

static bool
has_bytes(const struct section *section)
{
	return (section->header.sh_type != SHT_NOBITS &&
	    section->header.sh_size > 0);
}

/* The debug sections of a group hold only types. */
const struct section *
elf_file_section(const struct elf_file *file, const char *name)
{
	for (size_t i = 1; i < file->section_count; i++)
		if (has_bytes(&file->sections[i]) &&
		    (file->sections[i].header.sh_flags & SHF_GROUP) == 0 &&
		    strcmp(file->sections[i].name, name) == 0)
			return (&file->sections[i]);
	return (NULL);
}

const struct section *
elf_file_section_of_type(const struct elf_file *file, uint32_t type)
{
	for (size_t i = 1; i < file->section_count; i++)
		if (has_bytes(&file->sections[i]) &&
		    file->sections[i].header.sh_type == type)
			return (&file->sections[i]);
	return (NULL);
}

Elf_Data *
elf_file_table(struct elf_file *file, const struct section *section)
{
	Elf_Data *data = elf_getdata(elf_getscn(file->elf,
					 section - file->sections),
	    NULL);

	if (data != NULL && data->d_buf != NULL)
		return (data);
	file->is_damaged |= section->header.sh_size > 0;
	return (NULL);
}

static int
holds(const void *key, const void *item)
{
	const struct code *code = item;
	uint64_t vaddr = *(const uint64_t *)key;

	if (vaddr < code->vaddr)
		return (-1);
	return (vaddr - code->vaddr >= code->size);
}

const struct code *
elf_file_code_at(const struct elf_file *file, uint64_t vaddr)
{
	if (file->code_count == 0)
		return (NULL);
	return (bsearch(&vaddr, file->code, file->code_count,
	    sizeof(struct code), holds));
}
