/*
 * Works out from its sections where the code of a debug file lay. FreeBSD's
 * debug files have no program headers, and other systems' have wrong offsets.
 */
#include <errno.h>

#include "libpmclog/support/array.h"

#include "debuglayout.h"

#define FREEBSD_RTLD "/libexec/ld-elf.so.1"

/* No bytes of any file match it, so a mapping cannot be placed by its offset.
 */
#define NO_OFFSET UINT64_MAX

static uint64_t
page_start(uint64_t vaddr)
{
	return (vaddr - vaddr % SMALL_PAGE);
}

static bool
is_in_memory(const struct section *section)
{
	return ((section->header.sh_flags & (SHF_ALLOC | SHF_TLS)) ==
		SHF_ALLOC &&
	    section->header.sh_size > 0);
}

/* The section that ends last before `vaddr`, or NULL. */
static const struct section *
section_before(const struct elf_file *file, uint64_t vaddr)
{
	const struct section *before = NULL;

	for (size_t i = 0; i < file->section_count; i++) {
		const struct section *section = &file->sections[i];

		if (is_in_memory(section) && section->vaddr < vaddr &&
		    (before == NULL || section->vaddr > before->vaddr))
			before = section;
	}
	return (before);
}

/*
 * A map-in gives the first page of the code's segment. That has only code if a
 * gap precedes the code, and otherwise also the constant data before it. Where
 * the data just happens to end at a page, nothing tells.
 */
static bool
find_segment_start(const struct elf_file *file, const struct elf_layout *layout,
    uint64_t *start)
{
	const struct code *code = &file->code[0];
	const struct section *before = section_before(file, code->vaddr);

	*start = code->vaddr;
	if (before == NULL || layout->linkage == LINKED_FIXED ||
	    before->vaddr + before->header.sh_size +
		    MAX(code->section->header.sh_addralign, 1) <=
		code->vaddr)
		return (true);
	*start = layout->lowest;
	return (code->vaddr % SMALL_PAGE != 0 &&
	    (before->header.sh_flags & SHF_WRITE) == 0);
}

static int
guess_segments(const struct elf_file *file, struct elf_layout *layout)
{
	const struct code *last = &file->code[file->code_count - 1];
	struct segment code = { .end = last->vaddr + last->size };

	layout->lowest = UINT64_MAX;
	for (size_t i = 0; i < file->section_count; i++)
		if (is_in_memory(&file->sections[i]))
			layout->lowest = MIN(layout->lowest,
			    page_start(file->sections[i].vaddr));
	if (!find_segment_start(file, layout, &code.start))
		return (ENOEXEC);
	/* Where one of several segments starts is not known either. */
	for (size_t i = 1;
	     layout->linkage != LINKED_FIXED && i < file->code_count; i++)
		if (file->code[i].vaddr >= file->code[i - 1].vaddr +
			file->code[i - 1].size + SMALL_PAGE)
			return (ENOEXEC);
	return (elf_layout_add_code(layout, code));
}

/* Only the length of its path is left, which tells FreeBSD's from Linux's. */
static int
guess_interpreter(const struct elf_file *file, struct elf_layout *layout)
{
	for (size_t i = 0; i < file->section_count; i++) {
		if (strcmp(file->sections[i].name, ".interp") != 0)
			continue;
		free(layout->interpreter);
		layout->interpreter = strdup(file->sections[i].header.sh_size ==
			    sizeof(FREEBSD_RTLD) ?
			FREEBSD_RTLD :
			"");
		return (layout->interpreter == NULL ? ENOMEM : 0);
	}
	return (0);
}

int
debug_layout_complete(const struct elf_file *file, struct elf_layout *layout)
{
	int error = layout->code_count > 0 ? 0 : guess_segments(file, layout);

	for (size_t i = 0; i < layout->code_count; i++)
		layout->code[i].offset = NO_OFFSET;
	return (error != 0 ? error : guess_interpreter(file, layout));
}
