/* Reads the bytes of a section, and decompresses them. */
#include <errno.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "libpmclog/support/bounds.h"
#include "libpmclog/support/io.h"

#include "elffile.h"

/* The zeros after the end. They end a last string, and libdwarf reads on. */
#define SLACK 256

/* Past this many bytes, a section may grow only as much as a log. */
#define UNPACKED_FREELY (LIMIT_UNPACKED_FREELY / 16)

enum compression {
	COMPRESSION_ZLIB = 1,
	COMPRESSION_ZSTD = 2
};

static int
allocate(const struct elf_file *file, uint64_t size, struct cursor *bytes)
{
	uint8_t *memory = size < SIZE_MAX - SLACK ? malloc(size + SLACK) : NULL;

	if (memory == NULL)
		return (ENOMEM);
	memset(memory + size, 0, SLACK);
	*bytes = cursor_on(memory, size, file->big_endian);
	return (0);
}

static int
give_up(struct elf_file *file, struct cursor *bytes, int error)
{
	free(bytes->at);
	*bytes = (struct cursor){ 0 };
	file->is_damaged = true;
	return (error);
}

int
elf_file_load(struct elf_file *file, uint64_t offset, uint64_t size,
    struct cursor *bytes)
{
	*bytes = (struct cursor){ 0 };
	if (size > file->bytes.size)
		return (give_up(file, bytes, ENOEXEC));
	if (allocate(file, size, bytes) != 0)
		return (ENOMEM);
	if (!io_read_part(file->bytes, bytes->at, size, offset))
		return (give_up(file, bytes, ENOEXEC));
	return (0);
}

static bool
decompress(uint32_t type, struct cursor from, struct cursor to)
{
	uLongf size = to.left;

	if (type == COMPRESSION_ZSTD)
		return (ZSTD_decompress(to.at, to.left, from.at, from.left) ==
		    to.left);
	return (type == COMPRESSION_ZLIB &&
	    uncompress(to.at, &size, from.at, from.left) == Z_OK &&
	    size == to.left);
}

/* GNU's older form is "ZLIB" and a big-endian size, in a .zdebug section. */
static int
unpack(struct elf_file *file, bool is_standard, struct cursor packed,
    struct cursor *bytes)
{
	uint32_t type = cursor_get32(&packed);
	uint64_t size;

	*bytes = (struct cursor){ 0 };
	if (is_standard) {
		cursor_take(&packed, file->word_size - 4);
		size = cursor_get_sized(&packed, file->word_size);
		cursor_take(&packed, file->word_size);
	} else {
		type = COMPRESSION_ZLIB;
		packed.big_endian = true;
		size = cursor_get64(&packed);
	}
	if (packed.overrun ||
	    (size > UNPACKED_FREELY &&
		size / LIMIT_UNPACKED_RATIO > packed.left) ||
	    allocate(file, size, bytes) != 0 ||
	    !decompress(type, packed, *bytes))
		return (give_up(file, bytes, ENOEXEC));
	return (0);
}

int
elf_file_contents(struct elf_file *file, const struct section *section,
    struct cursor *bytes)
{
	const GElf_Shdr *header = &section->header;
	bool is_standard = (header->sh_flags & SHF_COMPRESSED) != 0;
	int error = elf_file_load(file, header->sh_offset, header->sh_size,
	    bytes);
	struct cursor packed = *bytes;

	if (error != 0 ||
	    (!is_standard &&
		strncmp(section->name, ".zdebug", strlen(".zdebug")) != 0))
		return (error);
	error = unpack(file, is_standard, packed, bytes);
	free(packed.at);
	return (error);
}
