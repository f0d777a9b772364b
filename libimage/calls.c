/* Decodes calls backwards from their ends, for x86 and arm64. */
#include <errno.h>
#include <stdlib.h>

#include "compat/array.h"
#include "libpmclog/io.h"

#include "calls.h"
#include "elffile.h"

#define CALL_SIZE_MAX 7

/* The last bytes before an address. */
struct before {
	const struct elf_layout *layout;
	const uint8_t *end;
	size_t size;
	uint64_t vaddr;
};

static uint32_t
last_word(struct before before)
{
	struct cursor c = cursor_on(before.end - 4, 4, false);

	return (cursor_get32(&c));
}

/* In a module that is not yet linked, a call goes to its own end. */
static bool
is_near_code(const struct elf_layout *layout, uint64_t vaddr)
{
	for (size_t i = 0; i < layout->code_count; i++)
		if (vaddr >= layout->code[i].start &&
		    vaddr <= layout->code[i].end)
			return (true);
	return (false);
}

/* The length of FF /2, by its ModRM byte and the SIB byte that may follow. */
static size_t
indirect_length(const uint8_t *bytes, size_t size)
{
	unsigned mode = bytes[1] >> 6, base = bytes[1] & 7;
	size_t length = 2;

	if (bytes[0] != 0xff || (bytes[1] >> 3 & 7) != 2)
		return (0);
	if (mode == 3)
		return (length);
	if (base == 4 && size > length++)
		base = bytes[2] & 7;
	if (mode == 0)
		return (base == 5 ? length + 4 : length);
	return (mode == 1 ? length + 1 : length + 4);
}

static bool
follows_x86_call(struct before before)
{
	if (before.size >= 5 && before.end[-5] == 0xe8 &&
	    is_near_code(before.layout,
		before.vaddr + (int32_t)last_word(before)))
		return (true);
	for (size_t size = 2; size <= before.size && size <= CALL_SIZE_MAX;
	     size++)
		if (indirect_length(before.end - size, size) == size)
			return (true);
	return (false);
}

/* BL, BLR, or a BLR that authenticates its target. */
static bool
follows_arm64_call(struct before before)
{
	uint32_t instruction;

	if (before.size < 4 || before.vaddr % 4 != 0)
		return (false);
	instruction = last_word(before);
	return ((instruction & 0xfc000000) == 0x94000000 ||
	    (instruction & 0xfffffc1f) == 0xd63f0000 ||
	    (instruction & 0xfefff800) == 0xd63f0800);
}

static bool
follows_call(struct before before)
{
	return (before.layout->machine == MACHINE_X86 ?
		follows_x86_call(before) :
		follows_arm64_call(before));
}

bool
calls_are_known(const struct elf_layout *layout)
{
	return (layout->machine == MACHINE_X86 ||
	    (layout->machine == MACHINE_ARM && layout->word_size == 8));
}

/* An address between the sections of code is false too. */
static bool
is_false_return(const struct elf_file *file, const struct elf_layout *layout,
    uint64_t vaddr)
{
	const struct code *code = elf_file_code_at(file, vaddr - 1);
	uint8_t bytes[CALL_SIZE_MAX];
	uint64_t into;
	size_t size;

	if (code == NULL)
		return (file->code_count > 0 && file->code[0].has_bytes);
	into = vaddr - code->vaddr;
	size = LEAST(into, CALL_SIZE_MAX);
	return (code->has_bytes &&
	    io_read_part(file->bytes, bytes, size,
		code->offset + into - size) &&
	    !follows_call((struct before){ layout, bytes + size, size,
		vaddr }));
}

size_t
pmcimage_false_returns(struct pmcimage *image, const uint64_t *vaddrs,
    size_t count)
{
	struct elf_file file;
	size_t found = 0;

	if (image->is_logged_build || !calls_are_known(&image->layout))
		return (0);
	if (elf_file_open(&file, &image->blob) == 0)
		for (size_t i = 0; i < count; i++)
			found += is_false_return(&file, &image->layout,
			    vaddrs[i]);
	elf_file_close(&file);
	return (found);
}

bool
calls_list(struct pmcimage *image, bool (*take)(void *, uint64_t),
    void *context)
{
	struct elf_file file;
	bool ok = elf_file_open(&file, &image->blob) != ENOMEM;
	uint64_t done = 0;

	image->is_used = true;
	for (size_t i = 0; ok && i < file.code_count; i++) {
		const struct code *code = &file.code[i];
		struct cursor bytes;

		if (!code->has_bytes || code->vaddr < done)
			continue;
		ok = elf_file_load(&file, code->offset, code->size, &bytes) !=
		    ENOMEM;
		for (size_t at = 1; ok && at <= bytes.left; at++)
			if (follows_call((struct before){ &image->layout,
				bytes.at + at, at, code->vaddr + at }))
				ok = take(context, code->vaddr + at);
		free(bytes.at);
		done = code->vaddr + code->size;
	}
	elf_file_close(&file);
	return (ok);
}
