/* SPDX-License-Identifier: BSD-2-Clause */
/* Works out the bias of each image from its record and its ELF headers. */
#include <string.h>

#include "libpmclog/support/path.h"

#include "placement.h"
#include "rtld.h"

/* How far from its start an image of unknown length is taken to reach. */
#define REACH ((uint64_t)256 << 20)

static uint64_t
page_start(uint64_t address, uint64_t page_size)
{
	return (address & ~(page_size - 1));
}

/* An image at start, which is all there is to say unless it is found. */
static struct placement
place_at(struct pmcimage *image, uint64_t start)
{
	return ((struct placement){ .image = image,
	    .bias = start,
	    .page_size = SMALL_PAGE,
	    .start = start,
	    .reach = REACH });
}

static const struct elf_layout *
layout_of_placed(const struct placement *placement)
{
	if (placement->image == NULL || !image_is_found(placement->image))
		return (NULL);
	return (&placement->image->layout);
}

/*
 * A file that cannot have this bias gives no names. Returns false then, and
 * leaves the image that the search finds next.
 */
static bool
set_bias(const struct bias_context *context, struct placement *placement,
    bool fits, uint64_t bias)
{
	const struct elf_layout *layout = &placement->image->layout;
	enum pmcimage_status mismatch = PMCIMAGE_WRONG_BUILD;

	if (layout->word_size == 4 && placement->start > UINT32_MAX) {
		mismatch = PMCIMAGE_WRONG_MACHINE;
	} else if (fits && bias % SMALL_PAGE == 0 &&
	    layout->linkage != LINKED_RELOCATABLE &&
	    (layout->linkage == LINKED_MOVABLE || bias == 0)) {
		placement->bias = bias;
		return (true);
	}
	placement->image = context_mismatch(context, placement->image,
	    mismatch);
	return (false);
}

/* Where the kernel puts a PIE when ASLR is off, or 0 if that is not known. */
static uint64_t
fixed_pie_bias(const struct elf_layout *layout)
{
	if (layout->lowest != 0)
		return (0);
	if (layout->machine == MACHINE_X86)
		return (layout->word_size == 8 ? 0x1021000 : I386_OLD_PIE_BIAS);
	if (layout->machine == MACHINE_ARM && layout->word_size == 8)
		return (0x100000);
	return (layout->machine == MACHINE_POWERPC ? 0x1010000 : 0);
}

/* Returns false for a PIE whose place nothing tells. */
static bool
place_program(const struct bias_context *context,
    const struct pmclog_record *exec, uint64_t inferred_bias,
    struct exec_placement *result)
{
	struct placement *program = &result->all[0];
	const struct elf_layout *layout;
	uint64_t bias;

	*program = place_at(context_process_image(context, exec->pid,
				exec->text),
	    exec->dynaddr);
	if (exec->dynaddr == 0) {
		program->start = SMALL_PAGE;
		program->reach = PROGRAM_REACH - SMALL_PAGE;
	}
	do {
		if ((layout = layout_of_placed(program)) == NULL)
			return (true);
		bias = exec->dynaddr;
		if (exec->format.abi < 10 && layout->interpreter == NULL) {
			bias = exec->entryaddr - layout->entry;
		} else if (exec->format.abi < 10 &&
		    layout->linkage == LINKED_MOVABLE) {
			result->unlogged = program->image;
			bias = inferred_bias != 0 ? inferred_bias :
						    fixed_pie_bias(layout);
			if (bias == 0)
				return (false);
		}
	} while (!set_bias(context, program, bias + layout->lowest != 0, bias));
	return (true);
}

/* A jail may be a Linux system as a whole. */
static struct pmcimage *
rtld_image(const struct bias_context *context, const struct pmclog_record *exec,
    const char *path)
{
	struct path_root root = jails_root_of(&context->jails, exec->pid);
	char tree[PATH_MAX];

	if (root.path == NULL && !root.is_unknown &&
	    rtld_emulation_tree(tree, exec->text, path))
		root.path = tree;
	return (context_image_under(context, root, path));
}

struct placement
place_noted_rtld(const struct bias_context *context,
    const struct pmclog_note *note)
{
	struct placement rtld = place_at(context_process_image(context,
					     note->pid, note->text),
	    note->bias);

	while (layout_of_placed(&rtld) != NULL &&
	    !set_bias(context, &rtld, true, note->bias))
		continue;
	return (rtld);
}

struct exec_placement
place_exec(const struct bias_context *context, const struct pmclog_record *exec,
    uint64_t inferred_bias)
{
	struct exec_placement result = { 0 };
	const struct elf_layout *layout;
	struct placement *rtld;
	const char *path;

	result.count = place_program(context, exec, inferred_bias, &result);
	/* pmclog-record logs the rtld by itself, under its true path. */
	if (context->part->system[0] != '\0' || context->part->is_annotated ||
	    (path = rtld_path(exec, layout_of_placed(&result.all[0]))) == NULL)
		return (result);
	rtld = &result.all[result.count++];
	*rtld = place_at(rtld_image(context, exec, path),
	    page_start(exec->baseaddr | exec->entryaddr, SMALL_PAGE));
	while ((layout = layout_of_placed(rtld)) != NULL &&
	    !set_bias(context, rtld, true,
		exec->format.abi >= 10 ? exec->baseaddr :
					 exec->entryaddr - layout->entry))
		continue;
	return (result);
}

/* The field is a pad in most logs, so it counts only where it is plausible. */
static uint64_t
page_size_of(const struct bias_context *context,
    const struct pmclog_record *map_in)
{
	if (map_in->page_shift < 12 || map_in->page_shift > 16 ||
	    pmclog_cpu_family(context->part->cputype) == PMCLOG_FAMILY_X86 ||
	    map_in->start % ((uint64_t)1 << map_in->page_shift) != 0)
		return (SMALL_PAGE);
	return ((uint64_t)1 << map_in->page_shift);
}

/* Whether vaddr is on the first page of an executable segment, or on any. */
static bool
is_code_page(const struct elf_layout *layout, uint64_t page_size,
    uint64_t vaddr, bool first_only)
{
	for (size_t i = 0; i < layout->code_count; i++) {
		uint64_t first = page_start(layout->code[i].start, page_size);

		if (vaddr == first ||
		    (!first_only && vaddr > first &&
			vaddr < layout->code[i].end))
			return (true);
	}
	return (false);
}

/* Returns false as set_bias() does. */
static bool
place_user_code(const struct bias_context *context, struct placement *placement,
    const struct pmcimage_space *space)
{
	const struct elf_layout *layout = &placement->image->layout;
	uint64_t start = placement->start, page_size = placement->page_size;
	const struct mapping *known = space_find(space, start);

	if (layout->linkage == LINKED_FIXED)
		return (set_bias(context, placement,
		    is_code_page(layout, page_size, start, false), 0));
	if (known == NULL || known->image != placement->image ||
	    !is_code_page(layout, page_size, start - known->bias, true))
		return (set_bias(context, placement, true,
		    start - page_start(layout->code[0].start, page_size)));
	placement->bias = known->bias; /* a segment of the same copy */
	return (true);
}

/* A process's files are listed again for each counter that is attached. */
static bool
has_file_at(const struct pmcimage_space *space, uint64_t pc, const char *path)
{
	const struct mapping *known = space_find(space, pc);

	return (known != NULL && known->image != NULL &&
	    !known->image->is_jailed &&
	    strcmp(known->image->info.path, path) == 0);
}

/*
 * In a jail, what a process maps has a path under the jail's root, but what is
 * listed of it from outside has the host's.
 */
static struct pmcimage *
mapped_image(const struct bias_context *context,
    const struct pmclog_record *map_in, const struct pmcimage_space *space)
{
	struct path_root root = jails_root_of(&context->jails, map_in->pid);
	bool in_kernel = map_in->pid == PMCLOG_KERNEL_PID;
	const char *path = map_in->text;
	struct pmcimage *image;

	if (!in_kernel && context->part->is_annotated)
		return (context_process_image(context, map_in->pid, path));
	if (in_kernel || (root.path == NULL && !root.is_unknown) ||
	    (root.path != NULL && path_under(path, root.path) != NULL) ||
	    (root.may_be_listed && root.is_given) ||
	    has_file_at(space, map_in->start, path))
		return (context_image(context, path, in_kernel));
	image = context_image_under(context, root, path);
	if (root.may_be_listed && image != NULL &&
	    image->info.status == PMCIMAGE_NOT_FOUND)
		return (context_image(context, path, false));
	return (image);
}

struct placement
place_map_in(const struct bias_context *context,
    const struct pmclog_record *map_in, const struct pmcimage_space *space)
{
	bool in_kernel = map_in->pid == PMCLOG_KERNEL_PID;
	struct placement placement = place_at(mapped_image(context, map_in,
						  space),
	    map_in->start);
	const struct elf_layout *layout = layout_of_placed(&placement);

	/* The kernel's images need not start on a page. */
	placement.page_size = in_kernel ? 1 : page_size_of(context, map_in);
	while (!in_kernel && layout != NULL &&
	    !place_user_code(context, &placement, space))
		layout = layout_of_placed(&placement);
	if (!in_kernel || layout == NULL)
		return (placement);
	if (layout->linkage == LINKED_FIXED)
		placement.bias = 0;
	else
		placement.bias = map_in->start - layout->lowest;
	/* A PowerPC kernel logs its symbol `begin`, within its first page. */
	if (layout->machine == MACHINE_POWERPC &&
	    placement.image->info.kind == PMCIMAGE_KERNEL)
		placement.bias = page_start(placement.bias, SMALL_PAGE);
	return (placement);
}

struct mapping
place_noted(const struct bias_context *context, const struct pmclog_note *note)
{
	struct mapping mapping = { .start = note->start,
		.end = note->end,
		.bias = note->start - note->offset,
		.image = context_noted_image(context, note) };

	while (mapping.image != NULL && image_is_found(mapping.image) &&
	    !mapping.image->info.is_noted) {
		const struct elf_segment *code =
		    elf_layout_code_in(&mapping.image->layout, note->offset,
			note->end - note->start);

		if (code != NULL) {
			mapping.bias = segment_bias(code, note->start,
			    note->offset);
			break;
		}
		mapping.image = context_mismatch(context, mapping.image,
		    PMCIMAGE_WRONG_BUILD);
	}
	return (mapping);
}

bool
placement_mapping(const struct placement *placement, size_t index,
    struct mapping *mapping)
{
	const struct elf_layout *layout = layout_of_placed(placement);
	uint64_t start = placement->start, size = placement->reach;

	if (index >= (layout == NULL ? 1 : layout->code_count))
		return (false);
	if (layout != NULL) {
		start = page_start(layout->code[index].start,
		    placement->page_size);
		size = layout->code[index].end - start;
		start += placement->bias;
	}
	*mapping = (struct mapping){ .start = start,
		.end = size > UINT64_MAX - start ? UINT64_MAX : start + size,
		.bias = placement->bias,
		.image = placement->image };
	return (true);
}

const struct pmcimage_space *
placement_apply(struct arena *arena, const struct pmcimage_space *space,
    const struct placement *placement)
{
	struct mapping mapping;

	if (placement->image == NULL) {
		arena->out_of_memory = true;
		return (space);
	}
	for (size_t i = 0; placement_mapping(placement, i, &mapping); i++) {
		const struct mapping *next;

		if (!image_is_found(mapping.image)) {
			/* It ends where the next mapping starts. */
			next = space_find(space, mapping.start);
			if (next != NULL && next->image == mapping.image &&
			    next->bias == mapping.bias)
				break;
			if (next != NULL)
				space = space_unmap(arena, space, mapping.start,
				    next->end);
			next = space_overlap(space, mapping.start, mapping.end);
			if (next != NULL)
				mapping.end = next->start;
		}
		space = space_map(arena, space, mapping);
	}
	return (space);
}
