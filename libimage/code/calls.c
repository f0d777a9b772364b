/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes calls backwards from their ends, for x86 and arm64. */
#include <errno.h>
#include <stdlib.h>

#include "libimage/elf/elffile.h"

#include "calls.h"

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
x86_call_before(const struct elf_layout *layout, const uint8_t *end,
    size_t size, uint64_t vaddr, struct instruction *call)
{
	*call = (struct instruction){ .kind = INSTRUCTION_CALL, .size = 5 };
	if (size >= call->size && end[-5] == 0xe8) {
		struct cursor offset = cursor_on(end - 4, 4, false);

		call->target = vaddr + (int32_t)cursor_get32(&offset);
		if (is_near_code(layout, call->target))
			return (true);
	}
	call->is_indirect = true;
	for (call->size = 2; call->size <= size && call->size <= CALL_SIZE_MAX;
	     call->size++)
		if (indirect_length(end - call->size, call->size) == call->size)
			return (true);
	return (false);
}

bool
calls_decode_before(const struct elf_layout *layout, const uint8_t *end,
    size_t size, uint64_t vaddr, struct instruction *call)
{
	if (layout->machine == MACHINE_X86)
		return (x86_call_before(layout, end, size, vaddr, call));
	return (size >= 4 && vaddr % 4 == 0 &&
	    instruction_decode(layout, end - 4, 4, vaddr - 4, call) &&
	    call->kind == INSTRUCTION_CALL);
}

bool
calls_are_known(const struct elf_layout *layout)
{
	return (layout->machine == MACHINE_X86 ||
	    (layout->machine == MACHINE_ARM && layout->word_size == 8));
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
		const struct elf_code *code = &file.code[i];
		struct instruction call;
		struct cursor bytes;

		if (!code->has_bytes || code->vaddr < done)
			continue;
		ok = elf_file_load(&file, code->offset, code->size, &bytes) !=
		    ENOMEM;
		for (size_t at = 1; ok && at <= bytes.left; at++)
			if (calls_decode_before(&image->layout, bytes.at + at,
				at, code->vaddr + at, &call))
				ok = take(context, code->vaddr + at);
		free(bytes.at);
		done = code->vaddr + code->size;
	}
	elf_file_close(&file);
	return (ok);
}
