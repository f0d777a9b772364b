/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the tables of events out of libpmc.so.5. Its pmu_events_map lists, for
 * each pattern of CPUs, a table whose entries are arrays of strings.
 */
#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "libimage/elf/elffile.h"
#include "libpmclog/support/array.h"

#include "set.h"

#define LIBPMC "/usr/lib/libpmc.so.5"

/* Far above any release's. They bound the work for a damaged file. */
#define FILE_SIZE_MAX ((uint64_t)256 << 20)
#define MAP_ENTRIES_MAX 1024
#define INDEX_MAX 65536
#define PATTERN_LENGTH_MAX 64
#define LOOK_UPS_MAX 256

/* In pointers. */
#define MAP_ENTRY_SIZE 4
#define MAP_TABLE 3

/* An entry starts with its name, and a description follows its encoding. */
static const struct entry_form {
	unsigned size, encoding;
} entry_forms[] = {
	{ .size = 15, .encoding = 2 },
	{ .size = 12, .encoding = 1 }, /* FreeBSD 12.1 */
};

/* vaddr of a pointer -> the vaddr that the run-time linker puts there */
struct pointer {
	uint64_t vaddr, target;
};

struct libpmc {
	struct elf_file file;
	struct cursor bytes; /* the whole file, with a NUL after it */
	struct pointer *pointers;
	size_t pointer_count;
	uint64_t map; /* the vaddr of pmu_events_map, or 0 */
};

struct finder {
	const struct root *root;
	struct libpmc library;
	unsigned look_ups;
};

/* The bytes of the file from a vaddr on, or none. */
static struct cursor
bytes_at(const struct libpmc *library, uint64_t vaddr)
{
	struct cursor bytes = library->bytes;
	GElf_Phdr segment;

	for (int i = 0; i < 16 && elf_file_segment(&library->file, i, &segment);
	     i++) {
		if (segment.p_type == PT_LOAD &&
		    vaddr - segment.p_vaddr < segment.p_filesz) {
			cursor_part(&bytes,
			    segment.p_offset + (vaddr - segment.p_vaddr));
			return (bytes);
		}
	}
	return ((struct cursor){ .overrun = true });
}

static uint64_t
stored_word(const struct libpmc *library, uint64_t vaddr)
{
	struct cursor bytes = bytes_at(library, vaddr);

	return (cursor_get_sized(&bytes, library->file.word_size));
}

static int
by_vaddr(const void *left, const void *right)
{
	const struct pointer *a = left, *b = right;

	return (COMPARE(a->vaddr, b->vaddr));
}

/* Pointer number `index` of the array at `vaddr`. */
static uint64_t
pointer_at(const struct libpmc *library, uint64_t vaddr, uint64_t index)
{
	size_t at;

	vaddr += index * library->file.word_size;
	BISECT(at, 0, library->pointer_count,
	    library->pointers[at].vaddr < vaddr);
	if (at < library->pointer_count && library->pointers[at].vaddr == vaddr)
		return (library->pointers[at].target);
	return (stored_word(library, vaddr));
}

/* What such a pointer leads to, or NULL. */
static const char *
string_at(const struct libpmc *library, uint64_t vaddr, uint64_t index)
{
	uint64_t target = pointer_at(library, vaddr, index);
	struct cursor bytes = bytes_at(library, target);

	return (target == 0 || bytes.overrun ? NULL : (const char *)bytes.at);
}

static bool
read_pointers(struct libpmc *library)
{
	struct elf_file *file = &library->file;
	struct elf_reloc relocation;

	for (size_t i = 0; i < file->section_count; i++) {
		struct elf_relocs all;

		if (strcmp(file->sections[i].name, ".rela.dyn") != 0 &&
		    strcmp(file->sections[i].name, ".rel.dyn") != 0)
			continue;
		if (!elf_relocs_begin(&all, file, &file->sections[i]))
			return (false);
		while (elf_relocs_next(&all, &relocation)) {
			struct pointer pointer = { .vaddr = relocation.offset,
				.target = relocation.symbol.st_value };

			pointer.target += relocation.has_addend ?
			    relocation.addend :
			    stored_word(library, relocation.offset);
			if (!ARRAY_ADD(library->pointers,
				library->pointer_count, &pointer))
				return (false);
		}
		break;
	}
	if (library->pointer_count > 0)
		qsort(library->pointers, library->pointer_count,
		    sizeof(*library->pointers), by_vaddr);
	return (true);
}

static bool
find_map(struct elf_file *file, uint64_t *map)
{
	const struct elf_section *section = elf_file_section_of_type(file,
	    SHT_DYNSYM);
	Elf_Data *table = NULL;
	GElf_Sym symbol;

	if (section != NULL && !elf_file_table(file, section, &table))
		return (false);
	for (int i = 0; table != NULL && gelf_getsym(table, i, &symbol) != NULL;
	     i++) {
		const char *name = elf_strptr(file->elf,
		    section->header.sh_link, symbol.st_name);

		if (name != NULL && strcmp(name, "pmu_events_map") == 0) {
			*map = symbol.st_value;
			break;
		}
	}
	return (true);
}

/* A file that is missing or damaged has no map. Returns 0 or ENOMEM. */
static int
library_open(struct libpmc *library, const struct root *root)
{
	struct elf_file *file = &library->file;
	struct blob blob;
	int error = root_find(root, LIBPMC, &blob);

	if (error == 0 && blob.bytes.size <= FILE_SIZE_MAX &&
	    (error = elf_file_open(file, &blob)) == 0 &&
	    (error = elf_file_load(file, 0, blob.bytes.size,
		 &library->bytes)) == 0) {
		if (!find_map(file, &library->map) || !read_pointers(library))
			error = ENOMEM;
	}
	blob_release(&blob);
	return (error == ENOMEM ? ENOMEM : 0);
}

/*
 * A pattern may leave out the stepping. Counts, back references and doubled
 * repeats are refused, since they can make a match take any time.
 */
static bool
matches(const char *pattern, const char *cpuid)
{
	regmatch_t match;
	regex_t regex;
	bool is_match;

	if (strnlen(pattern, PATTERN_LENGTH_MAX + 1) > PATTERN_LENGTH_MAX ||
	    strpbrk(pattern, "{\\") != NULL || strstr(pattern, "++") != NULL ||
	    regcomp(&regex, pattern, REG_EXTENDED) != 0)
		return (false);
	is_match = regexec(&regex, cpuid, 1, &match, 0) == 0 &&
	    match.rm_so == 0 &&
	    (cpuid[match.rm_eo] == '\0' || cpuid[match.rm_eo] == '-');
	regfree(&regex);
	return (is_match);
}

/* The vaddr of a CPU's table, or 0. */
static uint64_t
table_for(const struct libpmc *library, const char *cpuid)
{
	const char *pattern;

	for (uint64_t i = 0; library->map != 0 && i < MAP_ENTRIES_MAX &&
	     (pattern = string_at(library, library->map, i * MAP_ENTRY_SIZE)) !=
		 NULL;
	     i++)
		if (matches(pattern, cpuid))
			return (pointer_at(library, library->map,
			    i * MAP_ENTRY_SIZE + MAP_TABLE));
	return (0);
}

/* NULL past the table's end, and if its entries have another form. */
static const char *
name_in(const struct libpmc *library, uint64_t table, struct entry_form form,
    uint64_t index)
{
	const char *encoding;

	for (uint64_t at = 0; at < index * form.size; at += form.size)
		if (pointer_at(library, table, at) == 0 &&
		    pointer_at(library, table, at + form.encoding) == 0 &&
		    pointer_at(library, table, at + form.encoding + 1) == 0)
			return (NULL);
	encoding = string_at(library, table, index * form.size + form.encoding);
	if (encoding == NULL || strstr(encoding, "event=") == NULL)
		return (NULL);
	return (string_at(library, table, index * form.size));
}

static int
find_name(void *context, const char *cpuid, uint32_t index,
    char name[PMCLOG_NAME_MAX + 1])
{
	struct finder *finder = context;
	const char *found = NULL;
	uint64_t table;

	if (finder->look_ups++ == 0 &&
	    (errno = library_open(&finder->library, finder->root)) != 0)
		return (-1);
	if (finder->look_ups > LOOK_UPS_MAX || index > INDEX_MAX ||
	    (table = table_for(&finder->library, cpuid)) == 0)
		return (0);
	for (size_t i = 0; found == NULL && i < nitems(entry_forms); i++)
		found = name_in(&finder->library, table, entry_forms[i], index);
	return (found != NULL && found[0] != '\0' &&
	    snprintf(name, PMCLOG_NAME_MAX + 1, "%s", found) <=
		PMCLOG_NAME_MAX);
}

int
pmcimage_set_name_events(struct pmcimage_set *set, struct pmclog_file *log)
{
	struct search_dirs roots = set_search(set)->roots;
	int result = 0;

	for (size_t i = 0; result == 0 && i < roots.count; i++) {
		struct finder finder = { .root = roots.all[i].root,
			.library.file.bytes.fd = -1 };

		result = pmclog_file_find_event_names(log, find_name, &finder);
		elf_file_close(&finder.library.file);
		free(finder.library.bytes.at);
		free(finder.library.pointers);
	}
	if (result != 0)
		errno = ENOMEM;
	return (result);
}
