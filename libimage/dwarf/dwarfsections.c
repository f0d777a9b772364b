/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Loads the sections of DWARF. The two large ones stay in the file if they can
 * be used as they are. They are not mapped, since a file that shrank would then
 * kill the program.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "libpmclog/support/io.h"

#include "dwarfdata.h"

/* A smaller section is not worth a descriptor. */
#define DEFERRED_MIN ((uint64_t)1 << 20)

const char *
dwarf_section_name(enum dwarf_section section)
{
	static const char *const names[SECTIONS] = {
		[SECTION_INFO] = ".debug_info",
		[SECTION_ABBREV] = ".debug_abbrev",
		[SECTION_STR_OFFSETS] = ".debug_str_offsets",
		[SECTION_STR] = ".debug_str",
		[SECTION_RNGLISTS] = ".debug_rnglists",
		[SECTION_LINE_STR] = ".debug_line_str",
		[SECTION_ADDR] = ".debug_addr",
		[SECTION_RANGES] = ".debug_ranges",
		[SECTION_LINE] = ".debug_line",
	};

	return (names[section]);
}

/*
 * With -fdebug-types-section, a .dwo file of gcc has a section of this name for
 * each type, before that of the code.
 */
static const struct elf_section *
last_split_info(const struct elf_file *file, const struct elf_section *first)
{
	const struct elf_section *last = &file->sections[file->section_count];

	while (--last > first && strcmp(last->name, first->name) != 0)
		continue;
	return (last);
}

const struct elf_section *
dwarf_find_section(const struct elf_file *file, const char *name)
{
	const struct elf_section *section = elf_file_section(file, name);
	char old_name[32];

	snprintf(old_name, sizeof(old_name), ".z%s", name + 1);
	if (section == NULL)
		section = elf_file_section(file, old_name);
	if (section != NULL && strcmp(name, ".debug_info.dwo") == 0)
		section = last_split_info(file, section);
	return (section);
}

struct cursor
dwarf_load_section(struct debuginfo *info, struct elf_file *file,
    const char *name)
{
	const struct elf_section *section = dwarf_find_section(file, name);
	struct cursor bytes = { 0 };
	int error;

	if (section == NULL)
		return (bytes);
	error = elf_file_contents(file, section, &bytes);
	if (error == ENOMEM)
		info->out_of_memory = true;
	if (error != 0 ||
	    dwarf_got(info, pool_keep(&info->pool, bytes.at)) == NULL)
		return ((struct cursor){ 0 });
	if (file->header.e_type == ET_REL &&
	    !elf_relocate(file, section, bytes, info->bias))
		info->out_of_memory = true;
	return (bytes);
}

/* A copy of `fd`, or -1 if half of the process's descriptors are in use. */
static int
spare_descriptor(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (copy < getdtablesize() / 2)
		return (copy);
	close(copy);
	return (-1);
}

static void
defer(struct deferred_sections *deferred, const struct elf_file *file,
    enum dwarf_section index)
{
	const struct elf_section *section = elf_file_section(file,
	    dwarf_section_name(index));

	if (section == NULL || section->header.sh_size < DEFERRED_MIN ||
	    (section->header.sh_flags & SHF_COMPRESSED) != 0 ||
	    section->header.sh_size > file->bytes.size ||
	    section->header.sh_offset >
		file->bytes.size - section->header.sh_size)
		return;
	if (deferred->fd < 0 &&
	    (deferred->fd = spare_descriptor(file->bytes.fd)) < 0)
		return;
	deferred->all[index] = (struct pmclog_bytes){ .fd = deferred->fd,
		.offset = file->bytes.offset + section->header.sh_offset,
		.size = section->header.sh_size };
}

void
dwarf_defer_sections(struct debuginfo *info, struct elf_file *file)
{
	struct stat status;

	if (file->header.e_type == ET_REL ||
	    fstat(file->bytes.fd, &status) != 0)
		return;
	info->deferred.modified = status.st_mtim;
	defer(&info->deferred, file, SECTION_INFO);
	defer(&info->deferred, file, SECTION_LINE);
}

void
dwarf_load_sections(struct debuginfo *info, struct elf_file *file,
    const char *suffix, struct cursor sections[SECTIONS])
{
	bool is_split = suffix[0] != '\0';
	char name[32];

	for (int i = 0; i < SECTIONS; i++) {
		snprintf(name, sizeof(name), "%s%s", dwarf_section_name(i),
		    suffix);
		sections[i] = (is_split ? i > SECTION_RNGLISTS :
					  info->deferred.all[i].size > 0) ?
		    (struct cursor){ .big_endian = file->big_endian } :
		    dwarf_load_section(info, file, name);
	}
}

static bool
is_deferred(const struct dwarf_file *file, enum dwarf_section section)
{
	return (file == file->info->own &&
	    file->info->deferred.all[section].size > 0);
}

uint64_t
dwarf_section_size(const struct dwarf_file *file, enum dwarf_section section)
{
	return (is_deferred(file, section) ?
		file->info->deferred.all[section].size :
		file->sections[section].left);
}

/* A file that has been written to would give the names of another build. */
static bool
is_unchanged(const struct deferred_sections *deferred)
{
	struct stat status;

	return (fstat(deferred->fd, &status) == 0 &&
	    status.st_mtim.tv_sec == deferred->modified.tv_sec &&
	    status.st_mtim.tv_nsec == deferred->modified.tv_nsec);
}

struct cursor
dwarf_section_part(const struct dwarf_file *file, enum dwarf_section section,
    uint64_t offset, uint64_t size, void **copy)
{
	const struct deferred_sections *deferred = &file->info->deferred;
	uint64_t whole = dwarf_section_size(file, section);
	struct cursor bytes = file->sections[section];

	*copy = NULL;
	offset = MIN(offset, whole);
	size = MIN(size, whole - offset);
	if (!is_deferred(file, section)) {
		cursor_part(&bytes, offset);
		return (cursor_part(&bytes, size));
	}
	if ((*copy = dwarf_got(file->info, elf_bytes_new(size))) == NULL)
		return (bytes);
	if (io_read_part(deferred->all[section], *copy, size, offset) &&
	    is_unchanged(deferred))
		return (cursor_on(*copy, size, bytes.big_endian));
	file->info->is_damaged = true;
	return (bytes);
}
