/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads an image's code page by page, and decodes each function once. */
#include <errno.h>
#include <unistd.h>

#include "libimage/elf/elffile.h"
#include "libimage/image/names.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/support/io.h"

#include "calls.h"
#include "instruction.h"
#include "machinecode.h"

#define PAGE_BYTES ((uint64_t)32 << 10)

/* A longer function is not decoded. */
#define FUNCTION_BYTES_MAX ((uint64_t)1 << 20)

/* offset in the file / PAGE_BYTES -> its bytes */
struct page {
	uint64_t index;
	bool is_readable;
	UT_hash_handle hh;
	uint8_t bytes[PAGE_BYTES];
};

/* (start, end) -> the decoded function */
struct decoded_function {
	uint64_t start, end;
	struct function function;
	UT_hash_handle hh;
};

/* A call or jump of a module that the kernel's linker has yet to fill in. */
struct unlinked {
	uint64_t end;
	struct target target;
};

struct machine_code {
	struct elf_code *sections; /* those with bytes, by vaddr */
	size_t section_count;
	struct unlinked *unlinked; /* by end */
	size_t unlinked_count;
	struct pool strings;

	pthread_mutex_t lock; /* for the rest */
	struct page *pages;
	struct decoded_function *functions;
	const struct symbol **by_name;
};

static bool
add_unlinked(struct machine_code *code, const struct elf_file *file,
    const struct elf_section *table, const struct elf_reloc *relocation)
{
	const GElf_Sym *symbol = &relocation->symbol;
	struct unlinked unlinked = {
		.end = file->sections[table->header.sh_info].vaddr +
		    relocation->offset + 4
	};
	const char *name;

	if (GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ||
	    symbol->st_shndx >= file->section_count)
		return (true);
	if (symbol->st_shndx != SHN_UNDEF) {
		unlinked.target.kind = TARGET_VADDR;
		unlinked.target.vaddr = file->sections[symbol->st_shndx].vaddr +
		    symbol->st_value + relocation->addend + 4;
	} else if ((name = elf_strptr(file->elf,
			file->sections[table->header.sh_link].header.sh_link,
			symbol->st_name)) != NULL) {
		unlinked.target.kind = TARGET_NAME;
		unlinked.target.name = pool_keep(&code->strings,
		    strndup(name, NAME_MAX));
		if (unlinked.target.name == NULL)
			return (false);
	}
	return (ARRAY_ADD(code->unlinked, code->unlinked_count, &unlinked));
}

static int
by_end(const void *left, const void *right)
{
	const struct unlinked *a = left, *b = right;

	return (COMPARE(a->end, b->end));
}

/* Only the modules of amd64 are relocatable files. */
static bool
list_unlinked(struct machine_code *code, struct elf_file *file)
{
	if (file->header.e_type != ET_REL ||
	    file->header.e_machine != EM_X86_64)
		return (true);
	for (size_t i = 0; i < file->section_count; i++) {
		const struct elf_section *table = &file->sections[i];
		struct elf_reloc relocation;
		struct elf_relocs all;

		if (table->header.sh_info >= file->section_count ||
		    table->header.sh_link >= file->section_count ||
		    !file->sections[table->header.sh_info].is_code)
			continue;
		if (!elf_relocs_begin(&all, file, table))
			return (false);
		while (elf_relocs_next(&all, &relocation))
			if ((relocation.type == R_X86_64_PC32 ||
				relocation.type == R_X86_64_PLT32) &&
			    !add_unlinked(code, file, table, &relocation))
				return (false);
	}
	if (code->unlinked_count > 0)
		qsort(code->unlinked, code->unlinked_count,
		    sizeof(*code->unlinked), by_end);
	return (true);
}

/* A file that cannot be opened has no code. Reading its names says why. */
static bool
read_headers(struct machine_code *code, const struct pmcimage *image)
{
	struct elf_file file;
	int error = elf_file_open(&file, &image->blob);
	bool ok = error != ENOMEM;

	for (size_t i = 0; ok && error == 0 && i < file.code_count; i++)
		if (file.code[i].has_bytes)
			ok = ARRAY_ADD(code->sections, code->section_count,
			    &file.code[i]);
	ok = ok && (error != 0 || list_unlinked(code, &file));
	elf_file_close(&file);
	return (ok);
}

static struct machine_code *
new_code(const struct pmcimage *image)
{
	struct machine_code *code = calloc(1, sizeof(*code));

	if (code == NULL || pthread_mutex_init(&code->lock, NULL) != 0) {
		free(code);
		return (NULL);
	}
	if (read_headers(code, image))
		return (code);
	machine_code_free(code);
	return (NULL);
}

/* NULL if the image has none. */
static struct machine_code *
code_of(struct pmcimage *image, bool *out_of_memory)
{
	if (!image_is_found(image) || image->blob.name == NULL ||
	    !calls_are_known(&image->layout))
		return (NULL);
	if (image->code == NULL) {
		pthread_mutex_lock(&image->lock);
		image->free_code = machine_code_free;
		if (image->code == NULL)
			image->code = new_code(image);
		pthread_mutex_unlock(&image->lock);
	}
	*out_of_memory |= image->code == NULL;
	return (image->code != NULL && image->code->section_count > 0 ?
		image->code :
		NULL);
}

bool
machine_code_exists(struct pmcimage *image, bool *out_of_memory)
{
	return (code_of(image, out_of_memory) != NULL);
}

static const struct elf_code *
section_at(const struct machine_code *code, uint64_t vaddr)
{
	const struct elf_code *section;
	size_t after;

	BISECT(after, 0, code->section_count,
	    code->sections[after].vaddr <= vaddr);
	if (after == 0)
		return (NULL);
	section = &code->sections[after - 1];
	return (vaddr - section->vaddr < section->size ? section : NULL);
}

/* The caller holds the lock. NULL means out of memory. */
static const struct page *
page_at(struct machine_code *code, const struct blob *blob, uint64_t index)
{
	uint64_t offset = index * PAGE_BYTES;
	struct pmclog_bytes file;
	struct page *page;

	HASH_FIND(hh, code->pages, &index, sizeof(index), page);
	if (page != NULL || (page = calloc(1, sizeof(*page))) == NULL)
		return (page);
	page->index = index;
	if (blob_open(blob, &file) == 0) {
		page->is_readable = io_read_part(file, page->bytes,
		    MIN(PAGE_BYTES, file.size - offset), offset);
		close(file.fd);
	}
	HASH_ADD(hh, code->pages, index, sizeof(index), page);
	if (HASH_ADDED(page))
		return (page);
	free(page);
	return (NULL);
}

/* Reads bytes that lie within one section. */
static bool
read_code(struct pmcimage *image, uint64_t vaddr, uint8_t *bytes, size_t size,
    bool *out_of_memory)
{
	const struct elf_code *section = section_at(image->code, vaddr);
	uint64_t file_size = image->blob.bytes.size, offset;

	if (section == NULL || size > section->size - (vaddr - section->vaddr))
		return (false);
	offset = section->offset + (vaddr - section->vaddr);
	if (offset > file_size || size > file_size - offset)
		return (false);
	for (size_t done = 0, part; done < size; done += part) {
		size_t within = (offset + done) % PAGE_BYTES;
		const struct page *page;

		pthread_mutex_lock(&image->code->lock);
		page = page_at(image->code, &image->blob,
		    (offset + done) / PAGE_BYTES);
		pthread_mutex_unlock(&image->code->lock);
		*out_of_memory |= page == NULL;
		if (page == NULL || !page->is_readable)
			return (false);
		part = MIN(size - done, PAGE_BYTES - within);
		memcpy(bytes + done, page->bytes + within, part);
	}
	return (true);
}

/*
 * A call with an offset of 0 is filled in when it is loaded: in a module, or
 * for an ifunc in the kernel.
 */
static struct target
target_of(const struct pmcimage *image, const struct instruction *instruction,
    uint64_t end)
{
	const struct machine_code *code = image->code;
	uint64_t origin = image->layout.machine == MACHINE_X86 ? end : end - 4;
	size_t at;

	if (instruction->is_indirect)
		return ((struct target){ .kind = TARGET_INDIRECT });
	if (instruction->target != origin)
		return ((struct target){ .kind = TARGET_VADDR,
		    .vaddr = instruction->target });
	BISECT(at, 0, code->unlinked_count, code->unlinked[at].end < end);
	if (at < code->unlinked_count && code->unlinked[at].end == end)
		return (code->unlinked[at].target);
	return ((struct target){ .kind = TARGET_INDIRECT });
}

/* An address between the sections of code follows no call either. */
enum call_verdict
machine_code_call_before(struct pmcimage *image, uint64_t vaddr,
    struct target *target, bool *out_of_memory)
{
	struct machine_code *code = code_of(image, out_of_memory);
	uint8_t bytes[CALL_SIZE_MAX];
	const struct elf_code *section;
	struct instruction call;
	size_t size;

	if (code == NULL)
		return (CALL_UNKNOWN);
	if ((section = section_at(code, vaddr - 1)) == NULL)
		return (CALL_ABSENT);
	size = MIN(vaddr - section->vaddr, CALL_SIZE_MAX);
	if (!read_code(image, vaddr - size, bytes, size, out_of_memory))
		return (CALL_UNKNOWN);
	if (!calls_decode_before(&image->layout, bytes + size, size, vaddr,
		&call))
		return (CALL_ABSENT);
	*target = target_of(image, &call, vaddr);
	return (CALL_PRESENT);
}

size_t
pmcimage_false_returns(struct pmcimage *image, const uint64_t *vaddrs,
    size_t count)
{
	struct target target;
	bool out_of_memory = false;
	size_t found = 0;

	for (size_t i = 0; i < count && !image->is_logged_build; i++)
		found += machine_code_call_before(image, vaddrs[i], &target,
			     &out_of_memory) == CALL_ABSENT;
	return (found);
}

/* NULL if the image has no code. */
static const struct names *
names_of_code(struct pmcimage *image, bool *out_of_memory)
{
	const struct names *names;

	if (code_of(image, out_of_memory) == NULL)
		return (NULL);
	*out_of_memory |= (names = names_of(image)) == NULL;
	return (names);
}

struct function_bounds
machine_code_bounds(struct pmcimage *image, uint64_t vaddr, bool *out_of_memory)
{
	const struct names *names = names_of_code(image, out_of_memory);
	const struct symbol *symbol;
	const struct span *span;

	if (names != NULL &&
	    (symbol = symbols_find(&names->symbols, vaddr)) != NULL &&
	    symbol->type != SYMBOL_SECTION)
		return ((struct function_bounds){ .start = symbol->start,
		    .end = symbol->start + symbol->size,
		    .entry = symbol->hot_part != NULL ?
			symbol->hot_part->start :
			symbol->start,
		    .symbol = symbol });
	if (names != NULL &&
	    (span = spans_find(&names->functions, vaddr)) != NULL)
		return ((struct function_bounds){ .start = span->start,
		    .end = span->end,
		    .entry = span->start });
	return ((struct function_bounds){ .start = vaddr,
	    .end = vaddr,
	    .entry = vaddr });
}

/* What a walk through a function has seen of the frame pointer. */
enum frame_state {
	FRAME_AT_ENTRY,
	FRAME_SAVED,
	FRAME_SET,
	FRAME_RESTORED, /* until the next return or jump */
	FRAME_NONE
};

static enum frame_state
state_after(enum frame_state state, enum instruction_kind kind)
{
	bool ends_block = kind == INSTRUCTION_STOP || kind == INSTRUCTION_JUMP;

	if (state == FRAME_SET)
		return (kind == INSTRUCTION_RESTORE_FP ? FRAME_RESTORED :
							 state);
	if (state == FRAME_RESTORED)
		return (ends_block ? FRAME_SET : state);
	if (state == FRAME_AT_ENTRY && kind == INSTRUCTION_SAVE_FP)
		return (FRAME_SAVED);
	if (state == FRAME_SAVED && kind == INSTRUCTION_SET_FP)
		return (FRAME_SET);
	return (kind == INSTRUCTION_OTHER || kind == INSTRUCTION_PADDING ?
		state :
		FRAME_NONE);
}

static bool
add_exit(struct function *function, struct function_bounds bounds,
    struct function_exit exit)
{
	if (!exit.is_call && exit.target.kind == TARGET_VADDR &&
	    exit.target.vaddr >= bounds.start && exit.target.vaddr < bounds.end)
		return (true);
	return (ARRAY_ADD(function->exits, function->exit_count, &exit));
}

static bool
has_target(enum instruction_kind kind)
{
	return (kind == INSTRUCTION_CALL || kind == INSTRUCTION_JUMP ||
	    kind == INSTRUCTION_BRANCH);
}

/* Replaces the function's code, in its bytes, by the flags. */
static bool
walk(const struct pmcimage *image, struct function *function,
    struct function_bounds bounds, bool *out_of_memory)
{
	enum instruction_kind last = INSTRUCTION_PADDING;
	enum frame_state state = FRAME_AT_ENTRY;
	struct instruction next;

	for (uint64_t vaddr = bounds.start; vaddr < bounds.end;) {
		uint8_t *bytes = function->bytes + (vaddr - bounds.start);

		if (!instruction_decode(&image->layout, bytes,
			bounds.end - vaddr, vaddr, &next))
			return (false);
		memset(bytes, state == FRAME_SET ? BYTE_HAS_FRAME : 0,
		    next.size);
		bytes[0] |= BYTE_STARTS_INSTRUCTION;
		vaddr += next.size;
		state = state_after(state, next.kind);
		function->has_frame |= state == FRAME_SET;
		function->is_trampoline |= last == INSTRUCTION_PADDING &&
		    next.kind == INSTRUCTION_JUMP && next.is_indirect;
		last = next.kind == INSTRUCTION_PADDING ? last : next.kind;
		if (has_target(next.kind))
			*out_of_memory |= !add_exit(function, bounds,
			    (struct function_exit){ .end = vaddr,
				.is_call = next.kind == INSTRUCTION_CALL,
				.target = target_of(image, &next, vaddr) });
	}
	/* Assembly may run on into the next function. */
	if (last != INSTRUCTION_STOP && last != INSTRUCTION_JUMP &&
	    last != INSTRUCTION_CALL)
		*out_of_memory |= !add_exit(function, bounds,
		    (struct function_exit){ .end = bounds.end,
			.target.kind = TARGET_INDIRECT });
	return (true);
}

static void
release_function(struct function *function)
{
	free(function->exits);
	free(function->bytes);
	*function = (struct function){ .is_decoded = false };
}

/* One that holds another is left out, so no byte is decoded many times. */
static void
decode(struct pmcimage *image, struct function *function,
    struct function_bounds bounds, bool *out_of_memory)
{
	const struct names *names = image->names;
	uint64_t size = bounds.end - bounds.start;

	if (size > FUNCTION_BYTES_MAX ||
	    spans_next_start(&names->symbols.spans, bounds.start) <
		bounds.end ||
	    (bounds.symbol == NULL &&
		spans_next_start(&names->functions, bounds.start) < bounds.end))
		return;
	*out_of_memory |= (function->bytes = malloc(size)) == NULL;
	function->is_decoded = function->bytes != NULL &&
	    read_code(image, bounds.start, function->bytes, size,
		out_of_memory) &&
	    walk(image, function, bounds, out_of_memory);
	if (!function->is_decoded)
		release_function(function);
}

static void
free_decoded(struct decoded_function *decoded)
{
	release_function(&decoded->function);
	free(decoded);
}

/*
 * Returns the function with these bounds. If there is none, it adds `new`,
 * unless that is NULL. Otherwise it returns NULL.
 */
static struct decoded_function *
find_or_add(struct machine_code *code, struct function_bounds bounds,
    struct decoded_function *new)
{
	const uint64_t key[2] = { bounds.start, bounds.end };
	struct decoded_function *found;

	pthread_mutex_lock(&code->lock);
	/* NOLINTNEXTLINE(clang-analyzer-core.*): it cannot split a word */
	HASH_FIND(hh, code->functions, key, sizeof(key), found);
	if (found == NULL && new != NULL) {
		HASH_ADD(hh, code->functions, start, sizeof(key), new);
		found = HASH_ADDED(new) ? new : NULL;
	}
	pthread_mutex_unlock(&code->lock);
	return (found);
}

/*
 * Threads decode at once, and the first result is kept. NULL means no memory.
 */
static struct decoded_function *
add_decoded(struct pmcimage *image, struct function_bounds bounds)
{
	struct decoded_function *new = calloc(1, sizeof(*new)), *kept;
	bool out_of_memory = false;

	if (new == NULL)
		return (NULL);
	new->start = bounds.start;
	new->end = bounds.end;
	decode(image, &new->function, bounds, &out_of_memory);
	kept = out_of_memory ? NULL : find_or_add(image->code, bounds, new);
	if (kept != new)
		free_decoded(new);
	return (kept);
}

const struct function *
machine_code_function(struct pmcimage *image, struct function_bounds bounds,
    bool *out_of_memory)
{
	static const struct function unknown;
	struct decoded_function *decoded;

	if (bounds.start == bounds.end)
		return (&unknown);
	if ((decoded = find_or_add(image->code, bounds, NULL)) == NULL)
		decoded = add_decoded(image, bounds);
	*out_of_memory |= decoded == NULL;
	return (decoded == NULL ? &unknown : &decoded->function);
}

bool
machine_code_has_frame(struct pmcimage *image, uint64_t vaddr,
    bool *out_of_memory)
{
	struct function_bounds bounds = machine_code_bounds(image, vaddr,
	    out_of_memory);
	const struct function *function = machine_code_function(image, bounds,
	    out_of_memory);

	return (function->is_decoded &&
	    (function->bytes[vaddr - bounds.start] & BYTE_HAS_FRAME) != 0);
}

static int
by_name(const void *left, const void *right)
{
	const struct symbol *a = *(const struct symbol *const *)left;
	const struct symbol *b = *(const struct symbol *const *)right;
	int order = strcmp(a->name, b->name);

	if (order == 0)
		order = COMPARE(a->visibility, b->visibility);
	return (order != 0 ? order : COMPARE(a, b));
}

/* NULL means out of memory. */
static const struct symbol **
sorted_symbols(struct machine_code *code, const struct symbols *symbols)
{
	const struct symbol **all;

	pthread_mutex_lock(&code->lock);
	if ((all = code->by_name) == NULL &&
	    (all = array_new(symbols->count, sizeof(void *))) != NULL) {
		for (size_t i = 0; i < symbols->count; i++)
			all[i] = &symbols->all[i];
		qsort(all, symbols->count, sizeof(void *), by_name);
		code->by_name = all;
	}
	pthread_mutex_unlock(&code->lock);
	return (all);
}

static int
compare_name(const struct symbol *symbol, const char *name, size_t length)
{
	int order = strncmp(symbol->name, name, length);

	return (order != 0 ? order : symbol->name[length] != '\0');
}

size_t
machine_code_symbols(struct pmcimage *image, const char *name, size_t length,
    const struct symbol *const **symbols, bool *out_of_memory)
{
	const struct names *names = names_of_code(image, out_of_memory);
	const struct symbol **all;
	size_t first, end;

	if (names == NULL)
		return (0);
	if ((all = sorted_symbols(image->code, &names->symbols)) == NULL) {
		*out_of_memory = true;
		return (0);
	}
	BISECT(first, 0, names->symbols.count,
	    compare_name(all[first], name, length) < 0);
	BISECT(end, first, names->symbols.count,
	    compare_name(all[end], name, length) == 0);
	*symbols = all + first;
	return (end - first);
}

void
machine_code_free(struct machine_code *code)
{
	if (code == NULL)
		return;
	HASH_RELEASE(code->pages, free);
	HASH_RELEASE(code->functions, free_decoded);
	pool_release(&code->strings);
	pthread_mutex_destroy(&code->lock);
	free(code->sections);
	free(code->unlinked);
	free(code->by_name);
	free(code);
}
