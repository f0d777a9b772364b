/* SPDX-License-Identifier: BSD-2-Clause */
/* Follows the entries of the dynamic segment to its tables. */
#include <errno.h>

#include "dynamic.h"

#define TAG_GNU_HASH 0x6ffffef5
#define TAG_VERSYM 0x6ffffff0

struct dynamic_reader {
	struct elf_file *file;
	struct pool *pool;
	struct cursor entries;
	bool out_of_memory;
};

/* Returns 0 if there is no such entry. */
static uint64_t
value_of(const struct dynamic_reader *reader, uint64_t wanted)
{
	unsigned word_size = reader->file->word_size;
	struct cursor c = reader->entries;
	uint64_t tag;

	while ((tag = cursor_get_sized(&c, word_size)) != DT_NULL) {
		uint64_t value = cursor_get_sized(&c, word_size);

		if (tag == wanted)
			return (value);
	}
	return (0);
}

static struct cursor
load(struct dynamic_reader *reader, uint64_t vaddr, uint64_t size_max)
{
	struct cursor bytes = { 0 };
	int error = vaddr == 0 ?
	    ENOENT :
	    elf_file_load_at(reader->file, vaddr, size_max, &bytes);

	if (error == 0 && pool_keep(reader->pool, bytes.at) != NULL)
		return (bytes);
	reader->out_of_memory |= error == 0 || error == ENOMEM;
	return ((struct cursor){ 0 });
}

/* The last chain starts at the greatest bucket, and ends with an odd hash. */
static uint64_t
count_in_gnu_hash(struct cursor c, unsigned word_size)
{
	uint32_t buckets = cursor_get32(&c), first_hashed = cursor_get32(&c);
	uint64_t filter_words = cursor_get32(&c), last = 0;

	cursor_part(&c, 4 + filter_words * word_size);
	for (uint32_t i = 0; i < buckets && !c.overrun; i++) {
		uint32_t start = cursor_get32(&c);

		last = MAX(last, start);
	}
	if (last < first_hashed)
		return (0);
	cursor_part(&c, 4 * (last - first_hashed));
	while (cursor_get32(&c) % 2 == 0 && !c.overrun)
		last++;
	return (c.overrun ? 0 : last + 1);
}

/* Only the hash tables tell how many symbols there are. */
static uint64_t
count_hashed(struct dynamic_reader *reader)
{
	struct cursor c = load(reader, value_of(reader, DT_HASH), 8);
	uint64_t vaddr = value_of(reader, TAG_GNU_HASH), count;

	if (c.left == 8) {
		cursor_get32(&c); /* the number of buckets */
		return (cursor_get32(&c));
	}
	if (vaddr == 0)
		return (0);
	reader->out_of_memory |= elf_file_load_at(reader->file, vaddr,
				     UINT64_MAX, &c) == ENOMEM;
	count = count_in_gnu_hash(c, reader->file->word_size);
	free(c.at);
	return (count);
}

static unsigned
symbol_size(const struct elf_file *file)
{
	return (file->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
}

/* Imports are not hashed, so the PLT may refer to symbols past that count. */
static uint64_t
count_imported(const struct elf_dynamic *dynamic)
{
	struct elf_reloc reloc;
	uint64_t count = 0;

	for (uint64_t i = 0; elf_dynamic_plt_reloc(dynamic, i, &reloc); i++)
		count = MAX(count, reloc.symbol_index + 1);
	return (count);
}

bool
elf_dynamic_read(struct elf_dynamic *dynamic, struct elf_file *file,
    struct pool *pool)
{
	struct dynamic_reader reader = { .file = file, .pool = pool };
	GElf_Phdr header = { 0 };
	uint64_t hashed, imported;

	*dynamic = (struct elf_dynamic){ .file = file };
	for (int i = 0; header.p_type != PT_DYNAMIC; i++)
		if (!elf_file_segment(file, i, &header))
			return (true);
	reader.entries = load(&reader, header.p_vaddr, header.p_filesz);
	dynamic->got = value_of(&reader, DT_PLTGOT);
	dynamic->have_addends = value_of(&reader, DT_PLTREL) == DT_RELA;
	dynamic->plt_relocs = load(&reader, value_of(&reader, DT_JMPREL),
	    value_of(&reader, DT_PLTRELSZ));
	hashed = count_hashed(&reader);
	imported = count_imported(dynamic);
	dynamic->symbols = load(&reader, value_of(&reader, DT_SYMTAB),
	    MAX(hashed, imported) * symbol_size(file));
	dynamic->versions = load(&reader, value_of(&reader, TAG_VERSYM),
	    2 * MAX(hashed, imported));
	dynamic->strings = load(&reader, value_of(&reader, DT_STRTAB),
	    value_of(&reader, DT_STRSZ));
	return (!reader.out_of_memory);
}

bool
elf_dynamic_symbol(const struct elf_dynamic *dynamic, uint64_t index,
    GElf_Sym *symbol)
{
	bool is_wide = dynamic->file->word_size == 8;
	struct cursor c = dynamic->symbols;

	cursor_part(&c, index * symbol_size(dynamic->file));
	*symbol = (GElf_Sym){ .st_name = cursor_get32(&c) };
	if (!is_wide) {
		symbol->st_value = cursor_get32(&c);
		symbol->st_size = cursor_get32(&c);
	}
	symbol->st_info = cursor_get8(&c);
	symbol->st_other = cursor_get8(&c);
	symbol->st_shndx = cursor_get16(&c);
	if (is_wide) {
		symbol->st_value = cursor_get64(&c);
		symbol->st_size = cursor_get64(&c);
	}
	if (c.overrun)
		*symbol = (GElf_Sym){ 0 };
	return (!c.overrun);
}

bool
elf_dynamic_plt_reloc(const struct elf_dynamic *dynamic, uint64_t index,
    struct elf_reloc *reloc)
{
	unsigned word_size = dynamic->file->word_size;
	struct cursor c = dynamic->plt_relocs;
	uint64_t info;

	cursor_part(&c, index * word_size * (dynamic->have_addends ? 3 : 2));
	*reloc = (struct elf_reloc){ .offset = cursor_get_sized(&c, word_size),
		.has_addend = dynamic->have_addends };
	info = cursor_get_sized(&c, word_size);
	reloc->type = word_size == 8 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info);
	reloc->symbol_index = word_size == 8 ? ELF64_R_SYM(info) :
					       ELF32_R_SYM(info);
	if (dynamic->have_addends)
		reloc->addend = cursor_get_sized(&c, word_size);
	elf_dynamic_symbol(dynamic, reloc->symbol_index, &reloc->symbol);
	return (!c.overrun);
}
