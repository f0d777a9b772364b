/*
 * Names the stubs of a PLT. Linkers order them as they like, so each is decoded
 * to its GOT slot, and named by the relocation that fills that.
 */
#include <errno.h>
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "elfrelocs.h"
#include "elfsources.h"
#include "stubs.h"

/* With a longer name a stub stays unnamed, since each needs a copy. */
#define NAME_LENGTH_MAX 16384

static const char *const plt_sections[] = { ".plt", ".plt.sec", ".plt.got",
	".iplt" };

struct plt {
	struct elf_file *file;
	struct symbols *symbols;
	struct symbols ifuncs; /* by the address of their resolvers */
	struct symbols slots;  /* by their own; a name may be empty */
	struct cursor strings; /* of .dynsym */
};

static const struct spans no_functions;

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

/* The slot of a local ifunc has no symbol, but the resolver's address. */
static const char *
target_of(const struct plt *plt, const struct relocation *relocation)
{
	size_t name = relocation->symbol.st_name;
	const struct symbol *ifunc;

	if (name > 0 && name < plt->strings.left)
		return ((const char *)plt->strings.at + name);
	ifunc = symbols_find(&plt->ifuncs, relocation->addend);
	return (ifunc == NULL ? "" : ifunc->name);
}

static bool
add_slots(struct plt *plt, const struct section *section)
{
	struct relocations all = relocations_of(plt->file, section);
	bool is_for_stubs = strstr(section->name, "plt") != NULL;
	struct relocation relocation;

	while (relocations_next(&all, &relocation)) {
		struct symbol slot = { .name = target_of(plt, &relocation),
			.start = relocation.offset,
			.size = 1 };

		if ((is_for_stubs || slot.name[0] != '\0') &&
		    !symbols_add(&plt->slots, slot))
			return (false);
	}
	return (true);
}

static bool
list_slots(struct plt *plt)
{
	static const char *const names[] = { ".rela.plt", ".rel.plt",
		".rela.iplt", ".rel.iplt", ".rela.dyn", ".rel.dyn" };
	const struct section *section = elf_file_section_of_type(plt->file,
	    SHT_DYNSYM);

	if (section != NULL &&
	    !elf_read_strings(plt->file, section, plt->symbols, &plt->strings))
		return (false);
	for (size_t i = 0; i < nitems(names); i++)
		if ((section = elf_file_section(plt->file, names[i])) != NULL &&
		    !add_slots(plt, section))
			return (false);
	return (symbols_finish(&plt->slots, &no_functions));
}

static uint64_t
got_of(const struct elf_file *file)
{
	const struct section *got = elf_file_section(file, ".got.plt");

	if (got == NULL)
		got = elf_file_section(file, ".got");
	return (got == NULL ? 0 : got->vaddr);
}

/* Lists each stub with its slot's name, reaching to the end of the section. */
static bool
find_stubs(const struct plt *plt, struct cursor code, uint64_t vaddr,
    struct symbols *stubs)
{
	struct stub_site site = { .machine = plt->file->header.e_machine,
		.vaddr = vaddr,
		.got = got_of(plt->file) };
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

static bool
add_stub(struct symbols *symbols, struct symbol stub)
{
	char *name;

	if (stub.name[0] == '\0' ||
	    strnlen(stub.name, NAME_LENGTH_MAX) == NAME_LENGTH_MAX)
		return (true);
	if (asprintf(&name, "%s@plt", stub.name) < 0)
		return (false);
	stub.name = pool_keep(&symbols->strings, name);
	return (stub.name != NULL && symbols_add(symbols, stub));
}

/* The stubs of a section are equally long. */
static bool
add_stubs(struct symbols *symbols, const struct symbols *stubs)
{
	uint64_t pitch = STUB_SIZE_MAX;

	for (size_t i = 1; i < stubs->count; i++)
		if (stubs->all[i].start - stubs->all[i - 1].start < pitch)
			pitch = stubs->all[i].start - stubs->all[i - 1].start;
	for (size_t i = 0; i < stubs->count; i++) {
		struct symbol stub = stubs->all[i];

		stub.size = MIN(stub.size, pitch);
		if (!add_stub(symbols, stub))
			return (false);
	}
	return (true);
}

static bool
read_section(const struct plt *plt, const struct section *section)
{
	struct symbols stubs = { 0 };
	struct cursor code;
	int error = elf_file_contents(plt->file, section, &code);
	bool ok = error != ENOMEM &&
	    find_stubs(plt, code, section->vaddr, &stubs) &&
	    add_stubs(plt->symbols, &stubs);

	symbols_release(&stubs);
	free(code.at);
	return (ok);
}

bool
elf_read_plt(struct elf_file *file, struct symbols *symbols)
{
	struct plt plt = { .file = file, .symbols = symbols };
	bool ok = true, has_slots = false;

	for (size_t i = 0; ok && i < nitems(plt_sections); i++) {
		const struct section *section = elf_file_section(file,
		    plt_sections[i]);

		if (section == NULL || !section->is_code)
			continue;
		if (!has_slots)
			ok = has_slots = list_ifuncs(&plt) && list_slots(&plt);
		ok = ok && read_section(&plt, section);
	}
	symbols_release(&plt.ifuncs);
	symbols_release(&plt.slots);
	return (ok);
}
