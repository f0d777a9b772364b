/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens an ELF file, and reads, decompresses and relocates its sections. */
#include <errno.h>
#include <limits.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/bounds.h"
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

/* Sets the vaddr of `section`. `*next` is where the previous one ends. */
static void
lay_out(const GElf_Ehdr *file, struct elf_section *section, uint64_t *next)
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

/* Section headers come last, so a truncated file lacks them. */
static bool
read_sections(struct elf_file *file)
{
	size_t count, names = 0;
	uint64_t next = 0;

	if (elf_getshdrnum(file->elf, &count) != 0)
		count = 0;
	if ((file->sections = array_new(count, sizeof(struct elf_section))) ==
	    NULL)
		return (false);
	elf_getshdrstrndx(file->elf, &names);
	for (; file->section_count < count; file->section_count++) {
		struct elf_section *section =
		    &file->sections[file->section_count];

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
	return (true);
}

static int
by_vaddr(const void *left, const void *right)
{
	const struct elf_code *a = left, *b = right;

	return (COMPARE(a->vaddr, b->vaddr));
}

static bool
list_code(struct elf_file *file)
{
	GElf_Phdr header;

	for (size_t i = 0; i < file->section_count; i++) {
		struct elf_section *section = &file->sections[i];
		struct elf_code code = { .vaddr = section->vaddr,
			.size = section->header.sh_size,
			.offset = section->header.sh_offset,
			.has_bytes = section->header.sh_type != SHT_NOBITS,
			.section = section };

		if (section->is_code &&
		    !ARRAY_ADD(file->code, file->code_count, &code))
			return (false);
	}
	for (int i = 0;
	     file->section_count == 0 && elf_file_segment(file, i, &header);
	     i++) {
		struct elf_code code = { .vaddr = header.p_vaddr,
			.size = header.p_filesz,
			.offset = header.p_offset,
			.has_bytes = true };

		if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0 &&
		    !ARRAY_ADD(file->code, file->code_count, &code))
			return (false);
	}
	if (file->code_count > 0)
		qsort(file->code, file->code_count, sizeof(*file->code),
		    by_vaddr);
	return (true);
}

/*
 * libelf has no public code for a failed allocation, so errno is cleared before
 * it is called, and this tells why it then failed.
 */
static int
libelf_error(void)
{
	return (errno == ENOMEM ? ENOMEM : ENOEXEC);
}

/* Loads all headers, so that later calls for them need no memory. */
static int
read_headers(struct elf_file *file)
{
	GElf_Phdr segment;

	if (file->elf == NULL || elf_kind(file->elf) != ELF_K_ELF ||
	    gelf_getehdr(file->elf, &file->header) == NULL)
		return (libelf_error());
	file->word_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	file->big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	if (!read_sections(file))
		return (ENOMEM);
	if ((!elf_file_segment(file, 0, &segment) || file->is_damaged) &&
	    libelf_error() == ENOMEM)
		return (ENOMEM);
	return (list_code(file) ? 0 : ENOMEM);
}

/* libelf reads only whole files, so a member goes through memory. */
static bool
load_member(struct elf_file *file, const struct blob *blob)
{
	size_t before = file->bytes.offset % getpagesize();
	void *pages = !blob->is_mappable || file->bytes.size > SSIZE_MAX ?
	    MAP_FAILED :
	    mmap(NULL, before + file->bytes.size, PROT_READ | PROT_WRITE,
		MAP_PRIVATE, file->bytes.fd,
		(off_t)(file->bytes.offset - before));

	if (pages == MAP_FAILED)
		return ((file->memory = io_load(file->bytes)) != NULL);
	file->mapping = pages;
	file->memory = file->mapping + before;
	return (true);
}

int
elf_file_open(struct elf_file *file, const struct blob *blob)
{
	int error;

	*file = (struct elf_file){ 0 };
	if ((error = blob_open(blob, &file->bytes)) != 0) {
		file->bytes.fd = -1;
		return (error);
	}
	if (blob->is_member && !load_member(file, blob))
		return (errno);
	errno = 0;
	file->elf = blob->is_member ?
	    elf_memory(file->memory, file->bytes.size) :
	    elf_begin(file->bytes.fd, ELF_C_READ, NULL);
	return (read_headers(file));
}

int
elf_file_open_memory(struct elf_file *file, char *memory, size_t size)
{
	errno = 0;
	*file = (struct elf_file){ .bytes = { .fd = -1, .size = size },
		.memory = memory,
		.elf = elf_memory(memory, size) };
	return (read_headers(file));
}

void
elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->bytes.fd >= 0)
		close(file->bytes.fd);
	if (file->mapping != NULL)
		munmap(file->mapping,
		    file->memory - file->mapping + file->bytes.size);
	else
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
has_bytes(const struct elf_section *section)
{
	return (section->header.sh_type != SHT_NOBITS &&
	    section->header.sh_size > 0);
}

/* The debug sections of a group hold only types. */
const struct elf_section *
elf_file_section(const struct elf_file *file, const char *name)
{
	for (size_t i = 1; i < file->section_count; i++)
		if (has_bytes(&file->sections[i]) &&
		    (file->sections[i].header.sh_flags & SHF_GROUP) == 0 &&
		    strcmp(file->sections[i].name, name) == 0)
			return (&file->sections[i]);
	return (NULL);
}

const struct elf_section *
elf_file_section_of_type(const struct elf_file *file, uint32_t type)
{
	for (size_t i = 1; i < file->section_count; i++)
		if (has_bytes(&file->sections[i]) &&
		    file->sections[i].header.sh_type == type)
			return (&file->sections[i]);
	return (NULL);
}

bool
elf_file_table(struct elf_file *file, const struct elf_section *section,
    Elf_Data **table)
{
	errno = 0;
	*table = elf_getdata(elf_getscn(file->elf, section - file->sections),
	    NULL);
	if (*table != NULL && (*table)->d_buf != NULL)
		return (true);
	*table = NULL;
	if (libelf_error() == ENOMEM)
		return (false);
	file->is_damaged |= section->header.sh_size > 0;
	return (true);
}

static int
compare_to_code(const void *key, const void *item)
{
	const struct elf_code *code = item;
	uint64_t vaddr = *(const uint64_t *)key;

	if (vaddr < code->vaddr)
		return (-1);
	return (vaddr - code->vaddr >= code->size);
}

const struct elf_code *
elf_file_code_at(const struct elf_file *file, uint64_t vaddr)
{
	if (file->code_count == 0)
		return (NULL);
	return (bsearch(&vaddr, file->code, file->code_count,
	    sizeof(struct elf_code), compare_to_code));
}

/* Zeros after loaded bytes end the last string, and libdwarf may read them. */
#define SLACK 256

/* A section that unpacks to more may expand only by the ratio of a log. */
#define UNPACKED_FREELY (LIMIT_UNPACKED_FREELY / 16)

enum compression {
	COMPRESSION_ZLIB = 1,
	COMPRESSION_ZSTD = 2
};

void *
elf_bytes_new(uint64_t size)
{
	uint8_t *memory = size < SIZE_MAX - SLACK ?
	    host_resize_table(NULL, size + SLACK, 1) :
	    NULL;

	if (memory != NULL)
		memset(memory + size, 0, SLACK);
	return (memory);
}

static int
allocate(const struct elf_file *file, uint64_t size, struct cursor *bytes)
{
	uint8_t *memory = elf_bytes_new(size);

	if (memory == NULL)
		return (ENOMEM);
	*bytes = cursor_on(memory, size, file->big_endian);
	return (0);
}

static int
discard(struct elf_file *file, struct cursor *bytes, int error)
{
	free(bytes->at);
	*bytes = (struct cursor){ 0 };
	file->is_damaged |= error == ENOEXEC;
	return (error);
}

int
elf_file_load(struct elf_file *file, uint64_t offset, uint64_t size,
    struct cursor *bytes)
{
	*bytes = (struct cursor){ 0 };
	if (size > file->bytes.size || offset > file->bytes.size - size)
		return (discard(file, bytes, ENOEXEC));
	if (allocate(file, size, bytes) != 0)
		return (ENOMEM);
	if (file->memory != NULL)
		memcpy(bytes->at, file->memory + offset, size);
	else if (!io_read_part(file->bytes, bytes->at, size, offset))
		return (discard(file, bytes, ENOEXEC));
	return (0);
}

int
elf_file_load_at(struct elf_file *file, uint64_t vaddr, uint64_t size_max,
    struct cursor *bytes)
{
	GElf_Phdr header;

	for (int i = 0; elf_file_segment(file, i, &header); i++) {
		uint64_t into = vaddr - header.p_vaddr;

		if (header.p_type == PT_LOAD && into < header.p_filesz)
			return (elf_file_load(file, header.p_offset + into,
			    MIN(header.p_filesz - into, size_max), bytes));
	}
	*bytes = (struct cursor){ 0 };
	return (ENOENT);
}

bool
elf_may_expand(uint64_t packed, uint64_t size)
{
	return (size <= UNPACKED_FREELY ||
	    size / LIMIT_UNPACKED_RATIO <= packed);
}

static int
decompress(uint32_t type, struct cursor from, struct cursor to)
{
	if (type == COMPRESSION_ZSTD) {
		size_t size = ZSTD_decompress(to.at, to.left, from.at,
		    from.left);

		if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
			return (ENOMEM);
		return (size == to.left ? 0 : ENOEXEC);
	}
	if (type == COMPRESSION_ZLIB) {
		uLongf size = to.left;
		int result = uncompress(to.at, &size, from.at, from.left);

		if (result == Z_MEM_ERROR)
			return (ENOMEM);
		return (result == Z_OK && size == to.left ? 0 : ENOEXEC);
	}
	return (ENOEXEC);
}

/* GNU's older form is "ZLIB" and a big-endian size, in a .zdebug section. */
static int
unpack(struct elf_file *file, bool is_standard, struct cursor packed,
    struct cursor *bytes)
{
	uint32_t type = cursor_get32(&packed);
	uint64_t size;
	int error;

	*bytes = (struct cursor){ 0 };
	if (is_standard) {
		cursor_take(&packed, file->word_size - 4);
		size = cursor_get_sized(&packed, file->word_size);
		cursor_take(&packed, file->word_size);
	} else {
		type = COMPRESSION_ZLIB;
		packed.big_endian = true;
		size = cursor_get64(&packed);
	}
	if (packed.overrun || !elf_may_expand(packed.left, size))
		error = ENOEXEC;
	else if ((error = allocate(file, size, bytes)) == 0)
		error = decompress(type, packed, *bytes);
	return (error == 0 ? 0 : discard(file, bytes, error));
}

int
elf_file_contents(struct elf_file *file, const struct elf_section *section,
    struct cursor *bytes)
{
	const GElf_Shdr *header = &section->header;
	bool is_standard = (header->sh_flags & SHF_COMPRESSED) != 0;
	int error = elf_file_load(file, header->sh_offset, header->sh_size,
	    bytes);
	struct cursor packed = *bytes;

	if (error != 0 ||
	    (!is_standard &&
		strncmp(section->name, ".zdebug", strlen(".zdebug")) != 0))
		return (error);
	error = unpack(file, is_standard, packed, bytes);
	free(packed.at);
	return (error);
}

/* The relocations that DWARF needs: those that store a symbol's address. */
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

bool
elf_relocs_begin(struct elf_relocs *relocs, struct elf_file *file,
    const struct elf_section *section)
{
	const GElf_Shdr *header = &section->header;

	*relocs = (struct elf_relocs){ .have_addends = header->sh_type ==
		    SHT_RELA };
	if (header->sh_type != SHT_RELA && header->sh_type != SHT_REL)
		return (true);
	return (elf_file_table(file, section, &relocs->entries) &&
	    (header->sh_link == 0 || header->sh_link >= file->section_count ||
		elf_file_table(file, &file->sections[header->sh_link],
		    &relocs->symbols)));
}

bool
elf_relocs_next(struct elf_relocs *relocs, struct elf_reloc *next)
{
	GElf_Rela entry = { 0 };
	GElf_Rel bare;

	if (relocs->entries == NULL || relocs->next == INT_MAX)
		return (false);
	if (relocs->have_addends) {
		if (gelf_getrela(relocs->entries, relocs->next++, &entry) ==
		    NULL)
			return (false);
	} else if (gelf_getrel(relocs->entries, relocs->next++, &bare) !=
	    NULL) {
		entry = (GElf_Rela){ .r_offset = bare.r_offset,
			.r_info = bare.r_info };
	} else {
		return (false);
	}
	*next = (struct elf_reloc){ .offset = entry.r_offset,
		.type = GELF_R_TYPE(entry.r_info),
		.symbol_index = GELF_R_SYM(entry.r_info),
		.has_addend = relocs->have_addends,
		.addend = entry.r_addend };
	if (relocs->symbols != NULL && GELF_R_SYM(entry.r_info) < INT_MAX)
		gelf_getsym(relocs->symbols, (int)GELF_R_SYM(entry.r_info),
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
apply(struct elf_file *file, const struct elf_reloc *relocation,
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

bool
elf_relocate(struct elf_file *file, const struct elf_section *target,
    struct cursor contents, uint64_t bias)
{
	struct elf_relocs relocs = { 0 };
	struct elf_reloc relocation;

	for (size_t i = 0; i < file->section_count && relocs.entries == NULL;
	     i++)
		if (file->sections[i].header.sh_info ==
			(size_t)(target - file->sections) &&
		    !elf_relocs_begin(&relocs, file, &file->sections[i]))
			return (false);
	while (elf_relocs_next(&relocs, &relocation))
		apply(file, &relocation, contents, bias);
	return (true);
}
