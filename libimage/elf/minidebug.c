/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the symbols of .gnu_debugdata. That is a small ELF file in xz form,
 * with the functions that .dynsym lacks.
 */
#include <errno.h>
#include <lzma.h>

#include "elfsources.h"

#define FIRST_SIZE ((size_t)64 << 10)

/* Enough for the dictionary of xz -9. */
#define DECODER_MEMORY_MAX ((uint64_t)128 << 20)

/* Returns 0, ENOEXEC or ENOMEM. The caller frees `*bytes` either way. */
static int
unpack(struct cursor packed, char **bytes, size_t *size)
{
	lzma_stream stream = { .next_in = packed.at, .avail_in = packed.left };
	lzma_ret result = lzma_stream_decoder(&stream, DECODER_MEMORY_MAX, 0);

	for (size_t room = FIRST_SIZE;
	     result == LZMA_OK && elf_may_expand(packed.left, stream.total_out);
	     room *= 2) {
		char *larger = realloc(*bytes, room);

		if (larger == NULL) {
			result = LZMA_MEM_ERROR;
			break;
		}
		*bytes = larger;
		stream.next_out = (uint8_t *)larger + stream.total_out;
		stream.avail_out = room - stream.total_out;
		do
			result = lzma_code(&stream, LZMA_FINISH);
		while (result == LZMA_OK && stream.avail_out > 0);
	}
	*size = stream.total_out;
	lzma_end(&stream);
	if (result == LZMA_STREAM_END)
		return (0);
	return (result == LZMA_MEM_ERROR ? ENOMEM : ENOEXEC);
}

/* Stripping may leave behind the section of an earlier build. */
static bool
has_same_code(const struct elf_file *inner, const struct elf_file *file)
{
	for (size_t i = 0; i < inner->code_count; i++) {
		const struct elf_code *code = elf_file_code_at(file,
		    inner->code[i].vaddr);

		if (code == NULL || code->vaddr != inner->code[i].vaddr ||
		    code->size != inner->code[i].size)
			return (false);
	}
	return (true);
}

bool
elf_read_minidebug(struct elf_file *file, struct symbols *symbols)
{
	const struct elf_section *section = elf_file_section(file,
	    ".gnu_debugdata");
	struct elf_file inner = { .bytes.fd = -1 };
	struct cursor packed;
	size_t size;
	int error;

	if (section == NULL)
		return (true);
	if ((error = elf_file_contents(file, section, &packed)) == 0 &&
	    (error = unpack(packed, &inner.memory, &size)) == 0)
		error = elf_file_open_memory(&inner, inner.memory, size);
	if (error == 0 && !has_same_code(&inner, file))
		error = ENOEXEC;
	if (error == 0 && !elf_read_symbols(&inner, symbols))
		error = ENOMEM;
	file->is_damaged |= error == ENOEXEC || inner.is_damaged;
	elf_file_close(&inner);
	free(packed.at);
	return (error != ENOMEM);
}
