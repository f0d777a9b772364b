/* SPDX-License-Identifier: BSD-2-Clause */
/* Looks up a vaddr in Go's table, the symbols, the DWARF and .eh_frame. */
#include <errno.h>
#include <string.h>

#include "libimage/elf/elfsources.h"
#include "libimage/symtab/demangle.h"

#include "names.h"

static struct names *
use(struct pmcimage *image)
{
	struct names *names = names_of(image);

	if (!image->is_used)
		image->is_used = true;
	if (names == NULL)
		errno = ENOMEM;
	return (names);
}

/* Returns the result of a DWARF lookup, and records any flaws that it met. */
static int
note_dwarf_flaws(struct pmcimage *image, const struct names *names,
    uint64_t vaddr, int result)
{
	bool is_too_new = debuginfo_may_be_too_new(names->dwarf, vaddr);
	bool is_damaged = debuginfo_is_damaged(names->dwarf), ok;

	if (!is_too_new && !is_damaged)
		return (result);
	pthread_mutex_lock(&image->lock);
	ok = (!is_too_new ||
		 image_add_flaw(image, PMCIMAGE_FLAW_DWARF_VERSION,
		     names->dwarf_file, 5)) &&
	    (!is_damaged ||
		image_add_flaw(image, PMCIMAGE_FLAW_DWARF, names->dwarf_file,
		    0));
	pthread_mutex_unlock(&image->lock);
	return (ok ? result : -1);
}

/* FreeBSD links its libraries without the symbols of their static functions. */
static int
dwarf_symbol(struct pmcimage *image, struct names *names, uint64_t vaddr,
    struct pmcimage_symbol *result)
{
	int found = 0;

	if (!elf_layout_has_code(&image->layout, vaddr))
		return (0);
	if (!names_read_dwarf(image, names))
		found = -1;
	else if (names->dwarf != NULL)
		found = note_dwarf_flaws(image, names, vaddr,
		    debuginfo_symbol(names->dwarf, vaddr, result));
	if (found < 0)
		errno = ENOMEM;
	return (found);
}

int
pmcimage_symbol_at(struct pmcimage *image, uint64_t vaddr,
    struct pmcimage_symbol *result)
{
	const struct symbol *symbol;
	struct names *names;

	if (!image_is_found(image))
		return (0);
	if ((names = use(image)) == NULL)
		return (-1);
	if ((symbol = symbols_find(&names->symbols, vaddr)) == NULL)
		return (dwarf_symbol(image, names, vaddr, result));
	*result = (struct pmcimage_symbol){ .name = symbol->name,
		.start = symbol->start,
		.end = symbol->start + symbol->size };
	return (1);
}

/*
 * A linker may fold functions with equal code into one. The inlined calls and
 * lines are then those of the function that the DWARF describes.
 */
static struct symbol *
described_alias(const struct symbols *symbols, struct symbol *symbol,
    const char *described)
{
	size_t length = symbol_parts_of(described).mangled;

	for (struct symbol *alias = symbol; alias != NULL;
	     alias = symbols_next_alias(symbols, alias))
		if (strncmp(alias->name, described, length) == 0 &&
		    symbol_parts_of(alias->name).mangled == length)
			return (alias->type == symbol->type &&
				    !symbol_is_public_name_of(symbol, alias) ?
				alias :
				symbol);
	return (symbol);
}

/*
 * Threads demangle at once, and the first result is kept. NULL means no memory.
 */
static const char *
demangled(struct pmcimage *image, struct symbols *symbols,
    struct symbol *symbol)
{
	char *name;

	if (symbol->demangled != NULL)
		return (symbol->demangled);
	name = image->info.kind == PMCIMAGE_JIT ?
	    pmcimage_demangle(symbol->name, false) :
	    function_name_of(symbol->name);
	pthread_mutex_lock(&image->lock);
	if (symbol->demangled == NULL)
		symbol->demangled = pool_keep(&symbols->strings, name);
	else
		free(name);
	pthread_mutex_unlock(&image->lock);
	return (symbol->demangled);
}

/* The symbol is what the linker kept, so it outranks the DWARF's name. */
static bool
take_symbol(struct pmcimage_frame *frame, struct symbol *symbol,
    struct pmcimage *image, struct symbols *symbols)
{
	if (symbol->hot_part != NULL && image->info.kind != PMCIMAGE_JIT)
		symbol = (struct symbol *)symbol->hot_part;
	if (frame->symbol != NULL)
		symbol = described_alias(symbols, symbol, frame->symbol);
	frame->name = demangled(image, symbols, symbol);
	frame->symbol = symbol->name;
	frame->start =
	    (symbol->original != NULL ? symbol->original : symbol)->start;
	return (frame->name != NULL);
}

static int
dwarf_frames(struct pmcimage *image, struct names *names, uint64_t vaddr,
    unsigned flags, struct pmcimage_frame *frames)
{
	if (!names_read_dwarf(image, names))
		return (-1);
	if (names->dwarf == NULL)
		return (0);
	return (note_dwarf_flaws(image, names, vaddr,
	    debuginfo_frames(names->dwarf, vaddr, flags, frames)));
}

static int
find_frames(struct pmcimage *image, struct names *names, uint64_t vaddr,
    unsigned flags, struct pmcimage_frame *frames)
{
	struct symbol *symbol = symbols_find(&names->symbols, vaddr);
	const struct span *function;
	int count = 0;

	if (names->go != NULL &&
	    (count = go_table_frames(names->go, vaddr, flags, frames)) > 0)
		return (count);
	if ((flags != 0 || symbol == NULL) &&
	    (count = dwarf_frames(image, names, vaddr, flags, frames)) < 0)
		return (-1);
	if (count == 0)
		frames[count++] = (struct pmcimage_frame){ 0 };
	if (symbol != NULL)
		return (take_symbol(frames, symbol, image, &names->symbols) ?
			count :
			-1);
	if (frames[0].name != NULL)
		return (count);
	function = spans_find(&names->functions, vaddr);
	if (function == NULL && frames[0].position.file == NULL)
		return (0);
	frames[0].start = function == NULL ? PMCIMAGE_NO_START :
					     function->start;
	if (function != NULL && function->item == FUNCTION_IS_SIGNAL_FRAME)
		frames[0].name = frames[0].symbol = "[sigtramp]";
	return (count);
}

/* The byte before a trampoline is padding, unless a function has it. */
static int
frames_at(struct pmcimage *image, uint64_t vaddr, bool is_return,
    unsigned flags, struct pmcimage_frame *frames)
{
	struct names *names;
	int count;

	if (!image_is_found(image))
		return (0);
	if ((names = use(image)) == NULL)
		return (-1);
	if (image->info.kind == PMCIMAGE_USER &&
	    (is_return || symbols_find(&names->symbols, vaddr) == NULL))
		vaddr += names_has_trampoline_at(names, vaddr + 1);
	count = find_frames(image, names, vaddr, flags, frames);
	if (count < 0)
		errno = ENOMEM;
	return (count);
}

int
pmcimage_frames_at(struct pmcimage *image, uint64_t vaddr, unsigned flags,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX])
{
	return (frames_at(image, vaddr, false, flags, frames));
}

int
image_frames_at_place(struct pmcimage_place place, unsigned flags,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX])
{
	return (frames_at(place.image, place.vaddr, place.is_return, flags,
	    frames));
}

int
pmcimage_source_at(struct pmcimage *image, uint64_t vaddr, const char *file,
    struct pmcimage_source *source)
{
	struct names *names;
	int found = 0;

	*source = (struct pmcimage_source){ .lines = NULL };
	if (!image_is_found(image))
		return (0);
	if ((names = use(image)) == NULL)
		return (-1);
	if (!names_read_dwarf(image, names))
		found = -1;
	else if (names->dwarf != NULL)
		found = debuginfo_source(names->dwarf, vaddr, file, source);
	if (found < 0) {
		free(source->lines);
		*source = (struct pmcimage_source){ .lines = NULL };
		errno = ENOMEM;
	}
	return (found);
}
