/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads an image's sources of names. A file that has gone bad costs only its
 * own names, and leaves a flaw.
 */
#include <errno.h>

#include "libimage/elf/elfsources.h"

#include "debugfile.h"
#include "linked.h"
#include "names.h"

/* The entry of a trampoline may cover an instruction of padding before it. */
#define PADDING_MAX 4

/* An image's own file, and its debug file. Either may have failed to open. */
struct files {
	struct elf_file own, debug;
};

static bool
note_failure(struct pmcimage *image, const struct blob *blob, int error)
{
	if (error == 0 || error == ENOMEM)
		return (error == 0);
	return (image_add_flaw(image,
	    error == ENOEXEC || error == EXDEV ? PMCIMAGE_FLAW_ELF :
						 PMCIMAGE_FLAW_UNREADABLE,
	    blob->name, error));
}

static bool
open_own(struct files *files, struct pmcimage *image)
{
	int error = 0;

	files->own = files->debug = (struct elf_file){ .bytes.fd = -1 };
	if (image->blob.name != NULL &&
	    (error = elf_file_open(&files->own, &image->blob)) != 0)
		elf_file_close(&files->own);
	return (note_failure(image, &image->blob, error));
}

static bool
open_debug(struct files *files, struct pmcimage *image)
{
	int error = 0;

	if (files->own.elf != NULL && image->debug.name != NULL &&
	    (error = debug_file_open(&files->debug, &image->debug,
		 &files->own)) != 0)
		elf_file_close(&files->debug);
	return (note_failure(image, &image->debug, error));
}

static bool
close_files(struct files *files, struct pmcimage *image)
{
	bool ok = note_failure(image, &image->blob,
		      files->own.is_damaged ? ENOEXEC : 0) &&
	    note_failure(image, &image->debug,
		files->debug.is_damaged ? ENOEXEC : 0);

	elf_file_close(&files->own);
	elf_file_close(&files->debug);
	return (ok);
}

static bool
needs_debug_file(const struct pmcimage *image, const struct elf_file *own)
{
	return (image->debug.name == NULL &&
	    (!debuginfo_is_in(own) ||
		elf_file_section_of_type(own, SHT_SYMTAB) == NULL));
}

/* A program that is not stripped has the same functions as symbols. */
static bool
read_go(struct pmcimage *image, struct names *names, struct elf_file *own)
{
	int error = go_table_read(own, &names->go);

	if (elf_file_section_of_type(own, SHT_SYMTAB) != NULL)
		return (error != ENOMEM);
	if (error == ENOTSUP)
		return (image_add_flaw(image, PMCIMAGE_FLAW_GO_TABLE,
		    image->blob.name, 0));
	return (error == 0 &&
	    (names->go == NULL ||
		go_table_add_symbols(names->go, &names->symbols)));
}

static bool
read_elf(struct pmcimage *image, struct names *names)
{
	struct symbols *symbols = &names->symbols;
	struct files files;
	bool ok = open_own(&files, image);

	if (ok && files.own.elf != NULL)
		ok = (!needs_debug_file(image, &files.own) ||
			 debug_file_find_or_download(image, &files.own)) &&
		    open_debug(&files, image) &&
		    elf_read_eh_frame(&files.own, &names->functions) &&
		    elf_read_symbols(&files.own, symbols) &&
		    elf_read_symbols(&files.debug, symbols) &&
		    (elf_file_section_of_type(&files.debug, SHT_SYMTAB) !=
			    NULL ||
			elf_read_minidebug(&files.own, symbols)) &&
		    read_go(image, names, &files.own) &&
		    elf_read_plt(&files.own, symbols);
	return (close_files(&files, image) && ok);
}

static struct names *
read_names(struct pmcimage *image)
{
	struct names *names = calloc(1, sizeof(*names));

	if (names != NULL &&
	    (image->info.kind == PMCIMAGE_JIT ?
		    jit_code_read(&names->jit, image, &names->symbols) :
		    read_elf(image, names)) &&
	    symbols_finish(&names->symbols, &names->functions))
		return (names);
	names_free(names);
	return (NULL);
}

struct names *
names_of(struct pmcimage *image)
{
	if (image->names == NULL) {
		pthread_mutex_lock(&image->lock);
		if (image->names == NULL)
			image->names = read_names(image);
		pthread_mutex_unlock(&image->lock);
	}
	return (image->names);
}

/* A debug file that was refused has a flaw of its own. */
static bool
note_absent_debug_file(struct pmcimage *image, const struct elf_file *own)
{
	struct debug_link link = elf_read_debug_link(own);

	for (int kind = PMCIMAGE_FLAW_DEBUG_BUILD_ID;
	     kind <= PMCIMAGE_FLAW_DEBUG_DAMAGED; kind++)
		if (image->flaws[kind].file != NULL)
			return (true);
	return (link.name[0] == '\0' || image->debug.name != NULL ||
	    image_add_flaw(image, PMCIMAGE_FLAW_DEBUG_ABSENT, link.name, 0));
}

static bool
read_dwarf(struct pmcimage *image, struct names *names)
{
	struct files files;
	bool ok = open_own(&files, image), is_own = debuginfo_is_in(&files.own);

	ok = ok && (is_own || open_debug(&files, image));
	if (ok && (is_own || debuginfo_is_in(&files.debug))) {
		names->dwarf_file = is_own ? image->blob.name :
					     image->debug.name;
		names->dwarf = debuginfo_open(is_own ? &files.own :
						       &files.debug,
		    &names->functions, linked_file_finder(image));
		ok = names->dwarf != NULL;
	} else if (ok) {
		ok = note_absent_debug_file(image, &files.own);
	}
	names->has_read_dwarf = ok;
	return (close_files(&files, image) && ok);
}

bool
names_read_dwarf(struct pmcimage *image, struct names *names)
{
	bool ok;

	if (names->has_read_dwarf || image->info.kind == PMCIMAGE_JIT)
		return (true);
	pthread_mutex_lock(&image->lock);
	ok = names->has_read_dwarf || read_dwarf(image, names);
	pthread_mutex_unlock(&image->lock);
	return (ok);
}

bool
names_find_linked_files(struct pmcimage *image)
{
	struct names *names;
	struct files files;
	bool ok, may_have_links;

	if (image->info.kind == PMCIMAGE_JIT)
		return (true);
	if ((names = names_of(image)) == NULL)
		return (false);
	pthread_mutex_lock(&image->lock);
	ok = open_own(&files, image) && open_debug(&files, image);
	may_have_links = debuginfo_may_have_links(&files.own) ||
	    debuginfo_may_have_links(&files.debug);
	ok = close_files(&files, image) && ok;
	pthread_mutex_unlock(&image->lock);
	if (ok && may_have_links)
		ok = names_read_dwarf(image, names) &&
		    (names->dwarf == NULL ||
			debuginfo_follow_links(names->dwarf));
	return (ok);
}

/* Some C libraries have no unwinding data for theirs. */
bool
names_has_trampoline_at(const struct names *names, uint64_t vaddr)
{
	static const char *const known[] = { "__restore_rt", "__restore",
		"__kernel_rt_sigreturn", "__kernel_sigreturn",
		"__default_rt_sa_restorer", "__default_sa_restorer" };
	const struct span *function = spans_find(&names->functions, vaddr);
	const struct symbol *symbol;

	if (function != NULL && function->item == FUNCTION_IS_SIGNAL_FRAME)
		return (vaddr - function->start <= PADDING_MAX);
	symbol = symbols_find(&names->symbols, vaddr);
	for (size_t i = 0;
	     symbol != NULL && symbol->start == vaddr && i < nitems(known); i++)
		if (strcmp(symbol->name, known[i]) == 0)
			return (true);
	return (false);
}

void
names_free(struct names *names)
{
	if (names == NULL)
		return;
	symbols_release(&names->symbols);
	spans_release(&names->functions);
	jit_code_release(&names->jit);
	go_table_free(names->go);
	debuginfo_free(names->dwarf);
	free(names);
}
