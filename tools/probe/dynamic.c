/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads hash tables and relocations, where the loader has mapped them. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "dynamic.h"

#if UINTPTR_MAX > UINT32_MAX
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

/* 0 if there is no such entry. */
static uintptr_t
value_of(const struct object *object, long tag)
{
	for (size_t i = 0; i < object->header_count; i++) {
		if (object->headers[i].p_type != PT_DYNAMIC)
			continue;
		for (const ElfW(Dyn) *entry =
			 at_address(object->bias + object->headers[i].p_vaddr);
		     entry->d_tag != DT_NULL; entry++)
			if (entry->d_tag == tag)
				return (entry->d_un.d_val);
	}
	return (0);
}

/* Some loaders add the bias in place, and some do not. */
static void *
table_of(const struct object *object, long tag)
{
	uintptr_t value = value_of(object, tag);

	if (value != 0 && object_segment(object, PT_LOAD, value) == NULL)
		value += object->bias;
	return (at_address(value));
}

static bool
exports(const struct object *object, const ElfW(Sym) *symbol, const char *name)
{
	const char *strings = table_of(object, DT_STRTAB);

	return (symbol->st_shndx != SHN_UNDEF &&
	    ELF32_ST_TYPE(symbol->st_info) == STT_FUNC &&
	    strcmp(strings + symbol->st_name, name) == 0);
}

/* It has four words, a Bloom filter, the buckets, and the chains. */
static ElfW(Sym) *
find_by_gnu_hash(const struct object *object, const uint32_t *table,
    const char *name)
{
	const uint32_t *buckets = table + 4 +
	    table[2] * (sizeof(uintptr_t) / 4);
	uint32_t hash = 5381, link = 0;

	for (const char *at = name; *at != '\0'; at++)
		hash = hash * 33 + (unsigned char)*at;
	for (uint32_t i = buckets[hash % table[0]]; i != 0 && (link & 1) == 0;
	     i++) {
		ElfW(Sym) *symbols;

		link = buckets[table[0] + i - table[1]];
		if ((link ^ hash) > 1)
			continue;
		symbols = table_of(object, DT_SYMTAB);
		if (exports(object, &symbols[i], name))
			return (&symbols[i]);
	}
	return (NULL);
}

static ElfW(Sym) *
find_by_old_hash(const struct object *object, const uint32_t *table,
    const char *name)
{
	ElfW(Sym) *symbols = table_of(object, DT_SYMTAB);
	uint32_t hash = 0;

	for (const char *at = name; *at != '\0'; at++) {
		hash = (hash << 4) + (unsigned char)*at;
		hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
	}
	for (uint32_t i = table[2 + hash % table[0]]; i != 0;
	     i = table[2 + table[0] + i])
		if (exports(object, &symbols[i], name))
			return (&symbols[i]);
	return (NULL);
}

ElfW(Sym) *
dynamic_function(const struct object *object, const char *name)
{
	const uint32_t *table = table_of(object, DT_GNU_HASH);

	if (table != NULL)
		return (table[0] == 0 ? NULL :
					find_by_gnu_hash(object, table, name));
	table = table_of(object, DT_HASH);
	return (table == NULL || table[0] == 0 ?
		NULL :
		find_by_old_hash(object, table, name));
}

struct relocations {
	long table, size; /* tags */
	long
	    relative; /* that of the count of first ones with no symbol, or 0 */
	bool has_addends;
};

static void
visit_relocations(const struct object *object, struct relocations tags,
    void (*visit)(const struct object *, uintptr_t *))
{
	size_t step = tags.has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
	size_t size = value_of(object, tags.size);
	const char *table = table_of(object, tags.table);

	for (size_t at = value_of(object, tags.relative) * step;
	     table != NULL && at + step <= size; at += step) {
		const ElfW(Rel) *relocation = (const void *)(table + at);
		uintptr_t slot = object->bias + relocation->r_offset;
		const ElfW(Phdr) *segment;

		if (SYMBOL_OF(relocation->r_info) != 0 &&
		    slot % sizeof(slot) == 0 &&
		    (segment = object_segment(object, PT_LOAD, slot)) != NULL &&
		    (segment->p_flags & PF_W) != 0)
			visit(object, at_address(slot));
	}
}

void
dynamic_slots(const struct object *object,
    void (*visit)(const struct object *, uintptr_t *))
{
	const struct relocations all[] = {
		{ DT_RELA, DT_RELASZ, DT_RELACOUNT, true },
		{ DT_REL, DT_RELSZ, DT_RELCOUNT, false },
		{ DT_JMPREL, DT_PLTRELSZ, 0,
		    value_of(object, DT_PLTREL) == DT_RELA },
	};

	for (size_t i = 0; i < nitems(all); i++)
		visit_relocations(object, all[i], visit);
}
