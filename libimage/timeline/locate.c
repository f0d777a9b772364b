/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns the addresses of a chain into places, through a view. */
#include <errno.h>
#include <string.h>

#include "libimage/image/names.h"

#include "view.h"

/*
 * Where FreeBSD's signal trampoline on amd64 resumes, within its page: after
 * the handler, and after sigreturn(2).
 */
#define AFTER_HANDLER 0x2d3
#define AFTER_SIGRETURN 0x2e3

/* How far past rtld's code its data may end. */
#define RTLD_DATA_REACH ((uint64_t)256 << 10)

/* The reach of a missing file is a guess, so JIT code outranks it. */
static const struct mapping *
user_mapping(struct pmcimage_view view, uint64_t pc)
{
	const struct mapping *mapping = space_find(view.user, pc), *jit;

	if (view.jit == NULL ||
	    (mapping != NULL && image_is_found(mapping->image)))
		return (mapping);
	return ((jit = space_find(view.jit, pc)) != NULL ? jit : mapping);
}

static bool
may_have_thumb(const struct mapping *mapping)
{
	return (mapping->image->layout.word_size == 4 &&
	    mapping->image->layout.machine == MACHINE_ARM);
}

/*
 * A return address into Thumb code is odd, so one less is not yet in its call.
 */
static struct pmcimage_place
place_in(const struct mapping *mapping, uint64_t pc, bool is_return)
{
	if (mapping == NULL)
		return ((struct pmcimage_place){ .image = NULL,
		    .vaddr = pc,
		    .is_return = is_return });
	if (is_return && pc % 2 == 0 && may_have_thumb(mapping) &&
	    pc > mapping->start)
		pc--;
	return ((struct pmcimage_place){ .image = mapping->image,
	    .vaddr = pc - mapping->bias,
	    .is_return = is_return });
}

struct pmcimage_place
pmcimage_locate(struct pmcimage_view view, uint64_t pc)
{
	const struct mapping *mapping;

	pc = without_signature(view, pc);
	if ((mapping = space_find(view.kernel, pc)) == NULL)
		mapping = user_mapping(view, pc);
	return (place_in(mapping, pc, false));
}

/* Most callers lie in their callee's mapping. Returns how many in a row do. */
static size_t
locate_callers_in(const struct mapping *mapping, struct pmcimage_view view,
    unsigned caller_offset, const pmclog_word *pcs, size_t depth,
    struct pmcimage_place *places)
{
	const struct mapping known = *mapping;
	size_t count = 0;

	if (may_have_thumb(mapping))
		return (0);
	for (; count < depth; count++) {
		uint64_t pc = without_signature(view, pcs[count]) +
		    caller_offset - 1;

		if (pc < known.start || pc >= known.end)
			break;
		places[count] = (struct pmcimage_place){ .image = known.image,
			.vaddr = pc - known.bias,
			.is_return = true };
	}
	return (count);
}

/* With ASLR off. The page has no code but the trampoline. */
static bool
is_on_shared_page(const struct chain_conventions *conventions, uint64_t pc)
{
	uint64_t page = pc & ~(uint64_t)(SMALL_PAGE - 1);

	if (conventions->machine == MACHINE_ARM)
		return (page == 0xfffffffff000);
	if (conventions->machine == MACHINE_POWERPC)
		return (false);
	if (conventions->word_size == 4)
		return (conventions->machine == MACHINE_X86 &&
		    page == 0xffbff000);
	return (page == 0x7ffffffff000 || page == 0xfffffffffff000);
}

/*
 * ASLR moves the shared page, and no record says where to. So the address must
 * be one of the trampoline's two, with known code on both sides of it, in a
 * process that has no JIT code.
 */
static bool
is_moved_sigtramp(struct pmcimage_view view, const pmclog_word *pcs,
    const struct pmcimage_place *places, size_t depth, size_t i)
{
	const struct chain_conventions *conventions = view_conventions(view);

	return (conventions->word_size == 8 &&
	    (conventions->machine == MACHINE_X86 ||
		conventions->machine == MACHINE_OTHER) &&
	    view.jit == NULL && i > 0 && i + 1 < depth &&
	    places[i - 1].image != NULL && places[i + 1].image != NULL &&
	    !is_high(pcs[i]) &&
	    pcs[i] % SMALL_PAGE ==
		(places[i].is_return ? AFTER_HANDLER : AFTER_SIGRETURN));
}

static void
name_sigtramps(struct pmcimage_view view, const pmclog_word *pcs, size_t depth,
    struct pmcimage_place *places)
{
	const struct chain_conventions *conventions = view_conventions(view);

	for (size_t i = 0; i < depth; i++)
		if (places[i].image == NULL &&
		    (is_on_shared_page(conventions, places[i].vaddr) ||
			is_moved_sigtramp(view, pcs, places, depth, i)))
			places[i] = (struct pmcimage_place){
				.image = conventions->sigtramp
			};
}

/*
 * A return address may be the first byte of the next function, so a caller is
 * looked up one byte before it. The first user frame beneath the kernel's is no
 * caller: it is where the program was stopped, often at a function's first
 * byte. Returns whether every address lies in an image.
 */
static bool
locate_all(struct pmcimage_view view, unsigned kernel_caller_offset,
    const pmclog_word *pcs, size_t depth, struct pmcimage_place *places)
{
	bool was_in_kernel = false, is_complete = true;

	for (size_t i = 0; i < depth; i++) {
		uint64_t pc = without_signature(view, pcs[i]);
		unsigned offset = is_high(pc) ? kernel_caller_offset : 0;
		bool is_return = i > 0 && pc > 0;
		const struct mapping *mapping;
		bool in_kernel;

		pc += is_return ? offset : 0;
		mapping = space_find(view.kernel, pc - is_return);
		in_kernel = mapping != NULL ||
		    (view.kernel != NULL && is_high(pc));
		if (!in_kernel) {
			is_return &= !was_in_kernel;
			mapping = user_mapping(view, pc - is_return);
			if (mapping != NULL)
				view.kernel = NULL;
		}
		places[i] = place_in(mapping, pc - is_return, is_return);
		was_in_kernel = in_kernel;
		is_complete &= mapping != NULL;
		if (mapping != NULL && (in_kernel || view.jit == NULL))
			i += locate_callers_in(mapping, view, offset,
			    pcs + i + 1, depth - i - 1, places + i + 1);
	}
	return (is_complete);
}

bool
view_locate_chain(struct pmcimage_view view, const pmclog_word *pcs,
    size_t depth, struct pmcimage_place *places)
{
	const struct chain_conventions *conventions = view_conventions(view);
	bool is_complete = locate_all(view,
	    conventions == NULL ? 0 : conventions->caller_offset, pcs, depth,
	    places);

	if (conventions == NULL || depth == 0)
		return (is_complete);
	if (!conventions->is_hwpmc) {
		if (depth == 1 || pcs[depth - 1] != PMCLOG_PC_CUT)
			return (is_complete);
		places[depth - 1] = (struct pmcimage_place){
			.image = conventions->cut
		};
		return (false);
	}
	if (!is_complete)
		name_sigtramps(view, pcs, depth, places);
	if ((view.flags & VIEW_IN_EXECVE) != 0 &&
	    !is_in_kernel(view, pcs[depth - 1]))
		places[depth - 1] = (struct pmcimage_place){
			.image = conventions->execve
		};
	return (is_complete && (view.flags & VIEW_IN_EXECVE) == 0);
}

void
pmcimage_locate_chain(struct pmcimage_view view, const pmclog_word *pcs,
    size_t depth, struct pmcimage_place *places)
{
	view_locate_chain(view, pcs, depth, places);
}

/* A library's entry point may be any function, so only a program's counts. */
static bool
is_in_entry_function(struct pmcimage_place place, const struct names *names)
{
	const struct elf_layout *layout = &place.image->layout;
	const struct symbol *symbol = symbols_find(&names->symbols,
	    place.vaddr);
	const struct span *function;

	if (layout->linkage != LINKED_FIXED && layout->interpreter == NULL &&
	    (symbol == NULL || strcmp(symbol->name, "_start") != 0))
		return (false);
	if (symbol != NULL)
		return (symbol->start == layout->entry);
	function = spans_find(&names->functions, place.vaddr);
	return (function != NULL && function->start == layout->entry);
}

static bool
is_in_rtld_data(struct pmcimage_view view, struct pmcimage_place place)
{
	const struct mapping *below;

	if (place.image != NULL || place.vaddr < RTLD_DATA_REACH)
		return (false);
	below = space_overlap(view.user, place.vaddr - RTLD_DATA_REACH,
	    place.vaddr);
	return (below != NULL &&
	    strncmp(below->image->info.name, "ld-elf", strlen("ld-elf")) == 0);
}

/*
 * FreeBSD's rtld leaves a pointer to its own data where the return address of
 * a program's entry point would be. Without the program, that pointer tells.
 */
size_t
pmcimage_stack_depth(struct pmcimage_view view,
    const struct pmcimage_place *places, size_t depth)
{
	struct pmcimage_place above, below;
	const struct names *names;

	if (depth < 2)
		return (depth);
	above = places[depth - 1];
	below = places[depth - 2];
	if (!above.is_return || below.image == NULL ||
	    (above.image != NULL && image_is_found(above.image)))
		return (depth);
	if (!image_is_found(below.image))
		return (depth - is_in_rtld_data(view, above));
	if (below.image->info.kind != PMCIMAGE_USER ||
	    below.image->layout.entry == 0 ||
	    below.vaddr < below.image->layout.entry)
		return (depth);
	if ((names = names_of(below.image)) == NULL) {
		errno = ENOMEM;
		return (0);
	}
	return (depth - is_in_entry_function(below, names));
}
