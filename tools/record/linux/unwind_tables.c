/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A table is read into memory when a stack first needs it, and its file is
 * closed, so that a rebuild cannot change it and its disk can be unmounted.
 */
#include <unistd.h>

#include "libimage/elf/elffile.h"
#include "libpmclog/support/array.h"

#include "kernel_symbols.h"
#include "unwind_tables.h"

/* Past this, all is forgotten and read again. docs/limits.md states it. */
#define BYTES_MAX ((size_t)256 << 20)

/* About what libdw and the tables here take for each. */
#define FILE_BYTES 32768
#define RULE_BYTES 640

/* No binary has this id. */
#define VDSO_ID 0

struct unwind_table {
	uint64_t id;
	struct elf_file file;
	Dwarf_CFI *cfi; /* or NULL */
	UT_hash_handle hh;
};

static void
free_table(struct unwind_table *table)
{
	dwarf_cfi_end(table->cfi);
	elf_file_close(&table->file);
	free(table);
}

/* Without section headers, libdw reads up to the end of the file. */
static size_t
size_in_memory(const struct elf_file *file)
{
	const struct elf_section *frames = elf_file_section(file, ".eh_frame");

	return (frames != NULL ?
		frames->header.sh_size + frames->header.sh_size / 4 :
		file->bytes.size);
}

static void
load(struct unwind_table *table, int32_t pid, const struct region *region)
{
	struct elf_file *file = &table->file;

	if (!(region->is_vdso ? vdso_open(file) :
				binary_open(region->binary, pid, region->start,
				    region->end, file)))
		return;
	if (file->header.e_machine == EM_X86_64 && file->word_size == 8)
		table->cfi = dwarf_getcfi_elf(file->elf);
	if (file->bytes.fd >= 0) {
		elf_cntl(file->elf, ELF_C_FDDONE);
		close(file->bytes.fd);
		file->bytes.fd = -1;
	}
}

/* NULL if out of memory. */
static struct unwind_table *
table_of(struct unwind_tables *tables, uint64_t id, int32_t pid,
    const struct region *region)
{
	struct unwind_table *table;

	HASH_FIND(hh, tables->files, &id, sizeof(id), table);
	if (table != NULL || (table = calloc(1, sizeof(*table))) == NULL)
		return (table);
	table->id = id;
	load(table, pid, region);
	HASH_ADD(hh, tables->files, id, sizeof(id), table);
	if (!HASH_ADDED(table)) {
		free_table(table);
		return (NULL);
	}
	tables->bytes += FILE_BYTES +
	    (table->cfi == NULL ?
		    0 :
		    MIN(size_in_memory(&table->file), BYTES_MAX / 4));
	return (table);
}

/* lld and mold write no rules for the stubs that they make. */
static bool
is_in_plt(const struct elf_file *file, uint64_t vaddr)
{
	const struct elf_code *code = elf_file_code_at(file, vaddr);

	return (code != NULL && code->section != NULL &&
	    (strncmp(code->section->name, ".plt", strlen(".plt")) == 0 ||
		strcmp(code->section->name, ".iplt") == 0));
}

/* The vdso is linked at 0. */
static struct frame_rule
rule_at(const struct unwind_table *table, const struct region *region,
    uint64_t offset)
{
	struct frame_rule rule = { .frame = NULL };
	uint64_t vaddr = offset;

	if (!region->is_vdso) {
		const struct elf_segment *code =
		    elf_layout_code_in(&region->binary->layout, offset, 1);

		if (code == NULL)
			return (rule);
		vaddr += code->start - code->offset;
	}
	rule = frame_rule_find(table->cfi, vaddr);
	rule.is_stub = rule.frame == NULL && is_in_plt(&table->file, vaddr);
	return (rule);
}

const struct frame_rule *
unwind_tables_find(struct unwind_tables *tables, int32_t pid,
    const struct region *region, uint64_t pc)
{
	static const struct frame_rule none = { .frame = NULL };
	uint64_t key[] = { region->binary != NULL ? region->binary->id :
						    VDSO_ID,
		pc - region->origin };
	struct unwind_table *table;
	struct frame_rule *rules;
	uint32_t row;

	if (region_is_anonymous(region))
		return (&none);
	if ((row = table_find(&tables->addresses, key, sizeof(key))) !=
	    TABLE_NO_ROW)
		return (&tables->rules[row]);
	if (tables->bytes > BYTES_MAX)
		unwind_tables_release(tables);
	if ((rules = array_room(tables->rules, tables->addresses.row_count,
		 sizeof(*rules))) != NULL)
		tables->rules = rules;
	if (rules == NULL ||
	    (table = table_of(tables, key[0], pid, region)) == NULL ||
	    (row = table_add(&tables->addresses, key, sizeof(key), 0)) ==
		TABLE_NO_ROW) {
		tables->out_of_memory = true;
		return (&none);
	}
	rules[row] = rule_at(table, region, key[1]);
	tables->bytes += RULE_BYTES;
	return (&rules[row]);
}

void
unwind_tables_release(struct unwind_tables *tables)
{
	for (uint32_t row = 0; row < tables->addresses.row_count; row++)
		free(tables->rules[row].frame);
	free(tables->rules);
	table_release(&tables->addresses);
	HASH_RELEASE(tables->files, free_table);
	*tables = (struct unwind_tables){
		.out_of_memory = tables->out_of_memory
	};
}
