/* Reads notes and .gnu_debuglink. */

#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"

#include "elfnotes.h"

/* The notes that matter come first, and are small. */
#define NOTES_MAX 1024

#define NOTE_GNU_BUILD_ID 3
#define NOTE_FREEBSD_ABI 1

static struct cursor
start_of(const struct elf_file *file, uint64_t offset, uint64_t size,
    uint8_t buffer[NOTES_MAX])
{
	size = MIN(size, NOTES_MAX);
	return (cursor_on(buffer,
	    io_read_part(file->bytes, buffer, size, offset) ? size : 0,
	    file->big_endian));
}

/* A field, which is padded to a multiple of four bytes. */
static struct cursor
field(struct cursor *c, uint32_t size)
{
	struct cursor part = cursor_part(c, size);
	size_t pad = -size % 4;

	cursor_take(c, MIN(pad, c->left));
	return (part);
}

static void
take_notes(struct elf_notes *notes, const struct elf_file *file,
    uint64_t offset, uint64_t size)
{
	uint8_t buffer[NOTES_MAX];
	struct cursor c = start_of(file, offset, size, buffer);

	while (c.left > 0) {
		uint32_t owner_size = cursor_get32(&c);
		uint32_t value_size = cursor_get32(&c), type = cursor_get32(&c);
		struct cursor name = field(&c, owner_size);
		struct cursor value = field(&c, value_size);
		const char *owner = cursor_get_string(&name);

		if (c.overrun)
			return;
		if (strcmp(owner, "FreeBSD") == 0 && type == NOTE_FREEBSD_ABI)
			notes->for_freebsd = true;
		if (strcmp(owner, "GNU") == 0 && type == NOTE_GNU_BUILD_ID &&
		    notes->build_id[0] == '\0')
			build_id_spell(notes->build_id, value.at, value.left);
	}
}

/* A module has no segments, and a debug file's may point at anything. */
struct elf_notes
elf_read_notes(const struct elf_file *file)
{
	struct elf_notes notes = { .build_id = "" };
	GElf_Phdr segment;

	for (size_t i = 0; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;

		if (header->sh_type == SHT_NOTE)
			take_notes(&notes, file, header->sh_offset,
			    header->sh_size);
	}
	for (int i = 0;
	     file->section_count == 0 && elf_file_segment(file, i, &segment);
	     i++)
		if (segment.p_type == PT_NOTE)
			take_notes(&notes, file, segment.p_offset,
			    segment.p_filesz);
	return (notes);
}

struct debug_link
elf_read_debug_link(const struct elf_file *file)
{
	const struct section *section = elf_file_section(file,
	    ".gnu_debuglink");
	struct debug_link link = { .name = "" };
	uint8_t buffer[NOTES_MAX];
	const char *name;
	struct cursor c;

	if (section == NULL)
		return (link);
	c = start_of(file, section->header.sh_offset, section->header.sh_size,
	    buffer);
	name = cursor_get_string(&c);
	cursor_take(&c, 3 - strlen(name) % 4);
	link.crc = cursor_get32(&c);
	if (!c.overrun && strlen(name) <= NAME_MAX && strchr(name, '/') == NULL)
		memcpy(link.name, name, strlen(name) + 1);
	return (link);
}
