/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the functions of an ELF file from .symtab and .dynsym. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "dynamic.h"
#include "elfsources.h"

#define SECTION_GNU_VERSYM 0x6fffffff
#define VERSION_HIDDEN 0x8000

/* Bounds the search for a version, since many names may share their bytes. */
#define VERSIONED_MAX 4096

struct symtab_reader {
	const struct elf_file *file;
	struct cursor strings;
	struct cursor versions; /* one for each symbol, or none */
	bool is_dynamic;
	uint32_t files;	 /* how many source files it has named so far */
	uint32_t source; /* of the next local symbol */
};

/*
 * Sets `*code` to the code that holds a symbol, if any does. Assembly often
 * leaves out the type, so the section tells what is code.
 */
static bool
find_code(const struct elf_file *file, const GElf_Sym *entry,
    struct elf_code *code)
{
	unsigned type = GELF_ST_TYPE(entry->st_info);
	bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
	const struct elf_section *section;
	const struct elf_code *segment;

	if ((!is_function && type != STT_NOTYPE) ||
	    entry->st_shndx == SHN_UNDEF || entry->st_shndx >= SHN_LORESERVE)
		return (false);
	if (file->section_count == 0 && is_function &&
	    (segment = elf_file_code_at(file, entry->st_value)) != NULL) {
		*code = *segment;
		return (true);
	}
	if (entry->st_shndx >= file->section_count)
		return (false);
	section = &file->sections[entry->st_shndx];
	*code = (struct elf_code){ .vaddr = section->vaddr,
		.size = section->header.sh_size };
	return (section->is_code);
}

/* A local .L label, or an ARM mapping symbol such as $d. */
static bool
is_assembler_label(const struct symbol *symbol)
{
	const char *name = symbol->name;

	if (symbol->size > 0 || symbol->visibility != SYMBOL_LOCAL)
		return (false);
	return (strncmp(name, ".L", 2) == 0 ||
	    (name[0] == '$' && name[1] != '\0' &&
		strchr("adtx", name[1]) != NULL &&
		(name[2] == '\0' || name[2] == '.')));
}

static enum visibility
visibility_of(const GElf_Sym *entry, uint16_t version)
{
	unsigned scope = GELF_ST_VISIBILITY(entry->st_other);

	if (GELF_ST_BIND(entry->st_info) == STB_LOCAL || scope == STV_HIDDEN ||
	    scope == STV_INTERNAL)
		return (SYMBOL_LOCAL);
	if ((version & VERSION_HIDDEN) != 0)
		return (SYMBOL_OBSOLETE);
	return (GELF_ST_BIND(entry->st_info) == STB_WEAK ? SYMBOL_WEAK :
							   SYMBOL_GLOBAL);
}

static enum symbol_type
type_of(const GElf_Sym *entry)
{
	if (GELF_ST_TYPE(entry->st_info) == STT_NOTYPE)
		return (SYMBOL_LABEL);
	return (GELF_ST_TYPE(entry->st_info) == STT_FUNC ? SYMBOL_FUNCTION :
							   SYMBOL_IFUNC);
}

/* .symtab has read@@FBSD_1.0 for the current version, and @ for an old one. */
static bool
drop_version(struct symbol *symbol, struct pool *strings)
{
	static const char version[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
				      "abcdefghijklmnopqrstuvwxyz0123456789._";
	size_t length = strnlen(symbol->name, VERSIONED_MAX);
	const char *at = memchr(symbol->name, '@', length), *rest;

	if (at == NULL || at == symbol->name || length == VERSIONED_MAX ||
	    symbol->visibility == SYMBOL_LOCAL)
		return (true);
	rest = at + (at[1] == '@' ? 2 : 1);
	if (rest[strspn(rest, version)] != '\0')
		return (true);
	if (at[1] != '@')
		symbol->visibility = SYMBOL_OBSOLETE;
	symbol->name = pool_keep(strings,
	    strndup(symbol->name, at - symbol->name));
	return (symbol->name != NULL);
}

/* mold has symbols for its stubs, as in read$plt and read$pltgot. */
static bool
respell_stub(struct symbol *symbol, struct pool *strings)
{
	size_t length = strnlen(symbol->name, VERSIONED_MAX);
	char *name;

	if (symbol->visibility != SYMBOL_LOCAL || length == VERSIONED_MAX)
		return (true);
	while (length > 0 && symbol->name[length] != '$')
		length--;
	if (strcmp(symbol->name + length, "$plt") != 0 &&
	    strcmp(symbol->name + length, "$pltgot") != 0)
		return (true);
	if (asprintf(&name, "%.*s@plt", (int)length, symbol->name) < 0)
		return (false);
	return ((symbol->name = pool_keep(strings, name)) != NULL);
}

/* GNU ld lists the hidden functions of all files under a file with no name. */
static void
follow_source(struct symtab_reader *table, const GElf_Sym *entry)
{
	if (GELF_ST_TYPE(entry->st_info) == STT_FILE)
		table->source = entry->st_name == 0 ? 0 : ++table->files;
}

static bool
add_symbol(struct symtab_reader *table, const GElf_Sym *entry,
    struct symbols *symbols)
{
	const GElf_Ehdr *header = &table->file->header;
	struct symbol symbol = { .start = entry->st_value,
		.size = entry->st_size,
		.visibility = visibility_of(entry,
		    cursor_get16(&table->versions)),
		.type = type_of(entry),
		.is_dynamic = table->is_dynamic };
	struct elf_code code;

	follow_source(table, entry);
	if (!find_code(table->file, entry, &code) ||
	    entry->st_name >= table->strings.left)
		return (true);
	symbol.name = (const char *)table->strings.at + entry->st_name;
	symbol.limit = code.vaddr + code.size;
	if (GELF_ST_BIND(entry->st_info) == STB_LOCAL)
		symbol.source = table->source;
	if (header->e_type == ET_REL)
		symbol.start += code.vaddr;
	symbol.is_thumb = header->e_machine == EM_ARM && symbol.start % 2 != 0;
	symbol.start -= symbol.is_thumb;
	if (symbol.name[0] == '\0' || is_assembler_label(&symbol) ||
	    symbol.start < code.vaddr)
		return (true);
	return (drop_version(&symbol, &symbols->strings) &&
	    respell_stub(&symbol, &symbols->strings) &&
	    symbols_add(symbols, symbol));
}

static bool
keep_contents(struct elf_file *file, const struct elf_section *section,
    struct symbols *symbols, struct cursor *bytes)
{
	int error = elf_file_contents(file, section, bytes);

	if (error != 0)
		return (error != ENOMEM);
	return (pool_keep(&symbols->strings, bytes->at) != NULL);
}

bool
elf_read_strings(struct elf_file *file, const struct elf_section *table,
    struct symbols *symbols, struct cursor *strings)
{
	size_t index = table->header.sh_link;

	*strings = (struct cursor){ 0 };
	if (index < file->section_count &&
	    file->sections[index].header.sh_type == SHT_STRTAB)
		return (keep_contents(file, &file->sections[index], symbols,
		    strings));
	file->is_damaged = true;
	return (true);
}

static bool
read_table(struct elf_file *file, uint32_t type, struct symbols *symbols)
{
	const struct elf_section *section = elf_file_section_of_type(file,
	    type);
	const struct elf_section *versions = elf_file_section_of_type(file,
	    SECTION_GNU_VERSYM);
	struct symtab_reader table = { .file = file,
		.is_dynamic = type == SHT_DYNSYM,
		.files = 1,
		.source = 1 };
	Elf_Data *entries = NULL;
	GElf_Sym entry;
	bool ok;

	if (section != NULL && !elf_file_table(file, section, &entries))
		return (false);
	if (entries == NULL)
		return (true);
	ok = elf_read_strings(file, section, symbols, &table.strings);
	if (ok && table.is_dynamic && versions != NULL)
		ok = keep_contents(file, versions, symbols, &table.versions);
	for (int i = 0;
	     ok && i < INT_MAX && gelf_getsym(entries, i, &entry) != NULL; i++)
		ok = add_symbol(&table, &entry, symbols);
	return (ok);
}

static bool
read_dynamic_segment(struct elf_file *file, struct symbols *symbols)
{
	struct elf_dynamic dynamic;
	bool ok = elf_dynamic_read(&dynamic, file, &symbols->strings);
	struct symtab_reader table = { .file = file,
		.strings = dynamic.strings,
		.versions = dynamic.versions,
		.is_dynamic = true };
	GElf_Sym entry;

	for (uint64_t i = 0; ok && elf_dynamic_symbol(&dynamic, i, &entry); i++)
		ok = add_symbol(&table, &entry, symbols);
	return (ok);
}

bool
elf_read_symbols(struct elf_file *file, struct symbols *symbols)
{
	if (file->section_count == 0)
		return (read_dynamic_segment(file, symbols));
	return (read_table(file, SHT_SYMTAB, symbols) &&
	    read_table(file, SHT_DYNSYM, symbols));
}
