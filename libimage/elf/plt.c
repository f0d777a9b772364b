/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Names the stubs of a PLT, as lld, GNU ld, gold and mold write them. Their
 * order varies, so each is decoded to find its GOT slot, and named by that
 * slot's relocation.
 */
#include <errno.h>
#include <stdio.h>

#include "dynamic.h"
#include "elfsources.h"

#define STUB_ALIGNMENT 4
#define STUB_SIZE_USUAL 16
#define STUB_SIZE_MAX 32
#define ARM64_BTI_C 0xd503245f

/* A stub with a longer name stays unnamed, since each name is copied. */
#define NAME_LENGTH_MAX 16384

static const char *const plt_sections[] = { ".plt", ".plt.sec", ".plt.got",
	".iplt", ".glink" };

struct plt {
	struct elf_file *file;
	struct symbols *symbols;
	struct symbols ifuncs; /* by the address of their resolvers */
	struct symbols slots;  /* GOT slots; a name may be empty */
	struct cursor strings; /* of .dynsym */
	uint64_t got;
};

struct stub_site {
	uint16_t machine; /* e_machine */
	uint64_t vaddr;
	uint64_t got; /* which i386 keeps in a register */
};

static const struct spans no_functions;

/* Steps over these bytes if they come next. */
static bool
skip_bytes(struct cursor *c, const char *bytes)
{
	size_t size = strlen(bytes);

	if (c->left < size || memcmp(c->at, bytes, size) != 0)
		return (false);
	return (cursor_take(c, size) != NULL);
}

/* A jump through the slot, or for a retpoline a load from it. */
static uint64_t
amd64_slot(struct cursor *c, struct stub_site site)
{
	const uint8_t *start = c->at;
	int32_t distance;

	skip_bytes(c, "\xf3\x0f\x1e\xfa"); /* endbr64 */
	if (skip_bytes(c, "\x41\xbb"))	   /* mov $index, %r11d */
		cursor_get32(c);
	skip_bytes(c, "\xf2"); /* bnd */
	if (!skip_bytes(c, "\xff\x25") && !skip_bytes(c, "\x4c\x8b\x1d"))
		return (0);
	distance = (int32_t)cursor_get32(c);
	return (site.vaddr + (c->at - start) + distance);
}

static uint64_t
i386_slot(struct cursor *c, struct stub_site site)
{
	skip_bytes(c, "\xf3\x0f\x1e\xfb"); /* endbr32 */
	if (skip_bytes(c, "\xb9"))	   /* mov $index, %ecx */
		cursor_get32(c);
	if (skip_bytes(c, "\xff\x25") || skip_bytes(c, "\x50\xa1"))
		return (cursor_get32(c));
	if (skip_bytes(c, "\xff\xa3") || skip_bytes(c, "\x50\x8b\x83"))
		return ((uint32_t)(site.got + cursor_get32(c)));
	return (0);
}

/* adrp x16, page; ldr x17, [x16, offset] */
static uint64_t
arm64_slot(struct cursor *c, struct stub_site site)
{
	uint64_t adrp = cursor_get32(c), ldr, pages;

	if (adrp == ARM64_BTI_C) {
		adrp = cursor_get32(c);
		site.vaddr += 4;
	}
	ldr = cursor_get32(c);
	if ((adrp & 0x9f00001f) != 0x90000010 ||
	    (ldr & 0xffc003ff) != 0xf9400211)
		return (0);
	pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
	pages -= (pages & 0x100000) << 1; /* the sign */
	return ((((site.vaddr >> 12) + pages) << 12) + 8 * (ldr >> 10 & 0xfff));
}

static uint32_t
arm_immediate(uint32_t instruction)
{
	uint64_t byte = instruction & 0xff;

	return ((byte << 32 | byte) >> 2 * (instruction >> 8 & 0xf));
}

/* After ldr ip, [pc, 4]: add ip, ip, pc; ldr pc, [ip]; the distance. */
static uint64_t
arm_far_slot(struct cursor *c, struct stub_site site)
{
	if (cursor_get32(c) != 0xe08cc00f)
		return (0);
	if (cursor_get32(c) != 0xe59cf000)
		return (0);
	return ((uint32_t)(site.vaddr + 12 + cursor_get32(c)));
}

/* add ip, pc, a; add ip, ip, b; perhaps once more; ldr pc, [ip, c]! */
static uint64_t
arm_slot(struct cursor *c, struct stub_site site)
{
	uint32_t next = cursor_get32(c);
	uint32_t slot = site.vaddr + 8 + arm_immediate(next);

	if (next == 0xe59fc004)
		return (arm_far_slot(c, site));
	if ((next & 0xfffff000) != 0xe28fc000)
		return (0);
	while (((next = cursor_get32(c)) & 0xfffff000) == 0xe28cc000)
		slot += arm_immediate(next);
	return ((next & 0xfffff000) == 0xe5bcf000 ? slot + (next & 0xfff) : 0);
}

/*
 * If a stub starts at `code`, moves past its jump and returns the vaddr of its
 * GOT slot. Otherwise returns 0. Instructions are always little-endian.
 */
static uint64_t
stub_slot(struct cursor *code, struct stub_site site)
{
	struct cursor c = cursor_on(code->at, MIN(code->left, STUB_SIZE_MAX),
	    false);
	uint64_t slot = 0;

	if (site.machine == EM_X86_64)
		slot = amd64_slot(&c, site);
	else if (site.machine == EM_386)
		slot = i386_slot(&c, site);
	else if (site.machine == EM_AARCH64)
		slot = arm64_slot(&c, site);
	else if (site.machine == EM_ARM)
		slot = arm_slot(&c, site);
	if (c.overrun || slot == 0)
		return (0);
	cursor_take(code, c.at - code->at);
	return (slot);
}

static bool
list_ifuncs(struct plt *plt)
{
	for (size_t i = 0; i < plt->symbols->count; i++) {
		struct symbol symbol = plt->symbols->all[i];

		symbol.size = 1;
		if (symbol.type == SYMBOL_IFUNC &&
		    !symbols_add(&plt->ifuncs, symbol))
			return (false);
	}
	return (symbols_finish(&plt->ifuncs, &no_functions));
}

/*
 * The slot of a local ifunc has no symbol, but the resolver's address: as the
 * addend, or else in the slot. Returns NULL if out of memory.
 */
static const char *
target_of(const struct plt *plt, const struct elf_reloc *relocation,
    bool may_be_ifunc)
{
	unsigned word_size = plt->file->word_size;
	size_t name = relocation->symbol.st_name;
	uint64_t resolver = relocation->addend;
	const struct symbol *ifunc;
	struct cursor slot, c;

	if (name > 0 && name < plt->strings.left)
		return ((const char *)plt->strings.at + name);
	if (!may_be_ifunc || plt->ifuncs.count == 0)
		return ("");
	if (!relocation->has_addend) {
		if (elf_file_load_at(plt->file, relocation->offset, word_size,
			&slot) == ENOMEM)
			return (NULL);
		c = slot;
		resolver = cursor_get_sized(&c, word_size);
		free(slot.at);
	}
	if (plt->file->header.e_machine == EM_ARM)
		resolver &= ~(uint64_t)1;
	ifunc = symbols_find(&plt->ifuncs, resolver);
	return (ifunc == NULL ? "" : ifunc->name);
}

/* An indirect relocation's type, on each machine whose stubs are decoded. */
static bool
is_irelative(const struct elf_file *file, const struct elf_reloc *relocation)
{
	static const struct {
		uint16_t machine, type;
	} types[] = { { EM_X86_64, 37 }, { EM_386, 42 }, { EM_AARCH64, 1032 },
		{ EM_ARM, 160 } };

	for (size_t i = 0; i < nitems(types); i++)
		if (types[i].machine == file->header.e_machine)
			return (types[i].type == relocation->type);
	return (false);
}

/* A slot with no name still shows where its stub starts. */
static bool
add_slot(struct plt *plt, const struct elf_reloc *relocation)
{
	bool is_ifunc = is_irelative(plt->file, relocation);
	struct symbol slot = { .name = target_of(plt, relocation, is_ifunc),
		.start = relocation->offset,
		.size = 1 };

	return (slot.name != NULL &&
	    ((!is_ifunc && slot.name[0] == '\0') ||
		symbols_add(&plt->slots, slot)));
}

static bool
add_slots(struct plt *plt, const struct elf_section *section)
{
	struct elf_relocs relocs;
	struct elf_reloc relocation;
	bool ok = elf_relocs_begin(&relocs, plt->file, section);

	while (ok && elf_relocs_next(&relocs, &relocation))
		ok = add_slot(plt, &relocation);
	return (ok);
}

static bool
list_slots(struct plt *plt)
{
	static const char *const names[] = { ".rela.plt", ".rel.plt",
		".rela.iplt", ".rel.iplt", ".rela.dyn", ".rel.dyn" };
	const struct elf_section *section = elf_file_section(plt->file,
	    ".got.plt");

	if (section != NULL ||
	    (section = elf_file_section(plt->file, ".got")) != NULL)
		plt->got = section->vaddr;
	section = elf_file_section_of_type(plt->file, SHT_DYNSYM);
	if (section != NULL &&
	    !elf_read_strings(plt->file, section, plt->symbols, &plt->strings))
		return (false);
	for (size_t i = 0; i < nitems(names); i++)
		if ((section = elf_file_section(plt->file, names[i])) != NULL &&
		    !add_slots(plt, section))
			return (false);
	return (symbols_finish(&plt->slots, &no_functions));
}

/* Only stubs jump through these slots, so all the code can be searched. */
static bool
list_slots_without_sections(struct plt *plt)
{
	struct elf_dynamic dynamic;
	struct elf_reloc relocation;
	bool ok = elf_dynamic_read(&dynamic, plt->file, &plt->symbols->strings);

	plt->strings = dynamic.strings;
	plt->got = dynamic.got;
	for (uint64_t i = 0;
	     ok && elf_dynamic_plt_reloc(&dynamic, i, &relocation); i++)
		ok = add_slot(plt, &relocation);
	return (ok && symbols_finish(&plt->slots, &no_functions));
}

/* Lists each stub with its slot's name, reaching to the end of the section. */
static bool
find_stubs(const struct plt *plt, struct cursor code, uint64_t vaddr,
    struct symbols *stubs)
{
	struct stub_site site = { .machine = plt->file->header.e_machine,
		.vaddr = vaddr,
		.got = plt->got };
	uint64_t end = vaddr + code.left;

	while (code.left >= STUB_ALIGNMENT) {
		struct cursor rest = code;
		uint64_t address = stub_slot(&rest, site);
		const struct symbol *slot = address == 0 ?
		    NULL :
		    symbols_find(&plt->slots, address);
		size_t step = STUB_ALIGNMENT;

		if (slot != NULL) {
			step = (code.left - rest.left) / step * step;
			if (!symbols_add(stubs,
				(struct symbol){ .name = slot->name,
				    .start = site.vaddr,
				    .size = end - site.vaddr }))
				return (false);
		}
		cursor_take(&code, step);
		site.vaddr += step;
	}
	return (true);
}

/* The stubs of a section are equally long, and at most `stride`. */
static bool
add_stubs(struct symbols *symbols, const struct symbols *stubs, uint64_t stride)
{
	for (size_t i = 1; i < stubs->count; i++)
		if (stubs->all[i].start - stubs->all[i - 1].start < stride)
			stride = stubs->all[i].start - stubs->all[i - 1].start;
	for (size_t i = 0; i < stubs->count; i++) {
		struct symbol stub = stubs->all[i];
		char *name;

		if (stub.name[0] == '\0' ||
		    strnlen(stub.name, NAME_LENGTH_MAX) == NAME_LENGTH_MAX)
			continue;
		if (asprintf(&name, "%s@plt", stub.name) < 0)
			return (false);
		stub.name = pool_keep(&symbols->strings, name);
		stub.size = MIN(stub.size, stride);
		if (stub.name == NULL || !symbols_add(symbols, stub))
			return (false);
	}
	return (true);
}

static bool
read_stubs(const struct plt *plt, const struct elf_code *code)
{
	uint64_t padding = -code->vaddr % STUB_ALIGNMENT;
	struct symbols stubs = { 0 };
	struct cursor bytes = { 0 };
	bool ok = code->size <= padding ||
	    elf_file_load(plt->file, code->offset + padding,
		code->size - padding, &bytes) != ENOMEM;

	ok = ok && find_stubs(plt, bytes, code->vaddr + padding, &stubs) &&
	    add_stubs(plt->symbols, &stubs,
		code->section == NULL && stubs.count == 1 ? STUB_SIZE_USUAL :
							    STUB_SIZE_MAX);
	symbols_release(&stubs);
	free(bytes.at);
	return (ok);
}

/* The name of the section, if it is one of a PLT. */
static const char *
plt_name_of(const struct elf_section *section)
{
	for (size_t i = 0; i < nitems(plt_sections); i++)
		if (strcmp(section->name, plt_sections[i]) == 0)
			return (plt_sections[i]);
	return (NULL);
}

static bool
read_code(struct plt *plt, const struct elf_code *code, bool *has_slots)
{
	struct symbol rest = { .start = code->vaddr,
		.size = code->size,
		.visibility = SYMBOL_LOCAL,
		.type = SYMBOL_SECTION };

	if (code->section != NULL) {
		if ((rest.name = plt_name_of(code->section)) == NULL)
			return (true);
		if (!symbols_add(plt->symbols, rest))
			return (false);
	}
	if (!code->has_bytes)
		return (true);
	if (!*has_slots &&
	    !(*has_slots = list_ifuncs(plt) &&
		    (code->section == NULL ? list_slots_without_sections(plt) :
					     list_slots(plt))))
		return (false);
	return (plt->slots.count == 0 || read_stubs(plt, code));
}

bool
elf_read_plt(struct elf_file *file, struct symbols *symbols)
{
	struct plt plt = { .file = file, .symbols = symbols };
	bool ok = true, has_slots = false;

	for (size_t i = 0; ok && i < file->code_count; i++)
		ok = read_code(&plt, &file->code[i], &has_slots);
	symbols_release(&plt.ifuncs);
	symbols_release(&plt.slots);
	return (ok);
}
