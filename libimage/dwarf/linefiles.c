/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the lists of directories and files, as DWARF 4 and 5 each have them. */
#include <errno.h>
#include <stdio.h>

#include "compat/dwarfshim.h"
#include "libpmclog/support/array.h"

#include "linefiles.h"

/* It counts from 1, and ends with an empty name. */
static bool
read_old_list(struct line_list *list, struct cursor *c, bool of_files)
{
	struct line_file file = { 0 };

	do {
		if (!ARRAY_ADD(list->all, list->count, &file))
			return (false);
		file.name = cursor_get_string(c);
		if (of_files && file.name[0] != '\0') {
			file.directory = cursor_get_leb(c, false);
			cursor_get_leb(c, false); /* its time and its size */
			cursor_get_leb(c, false);
		}
	} while (file.name[0] != '\0' && !c->overrun);
	return (true);
}

static const char *
string_at(struct cursor strings, uint64_t offset)
{
	return (offset < strings.left ? (const char *)strings.at + offset :
					NULL);
}

/* A file with no checksum has zeros, if others in its list have one. */
static const uint8_t *
get_md5(struct cursor *c)
{
	static const uint8_t none[16];
	const uint8_t *md5 = cursor_take(c, sizeof(none));

	return (md5 == NULL || memcmp(md5, none, sizeof(none)) == 0 ? NULL :
								      md5);
}

/*
 * Gives a string, a number or an MD5. Marks the cursor if the form is unknown.
 */
static struct line_file
get_value(struct line_header *header, const struct line_strings *strings,
    uint64_t form)
{
	struct cursor *c = &header->files;
	struct line_file value = { 0 };

	if (form == DW_FORM_string)
		value.name = cursor_get_string(c);
	else if (form == DW_FORM_line_strp || form == DW_FORM_strp)
		value.name = string_at(form == DW_FORM_strp ? strings->common :
							      strings->own,
		    cursor_get_sized(c, header->offset_size));
	else if (form == DW_FORM_udata)
		value.directory = cursor_get_leb(c, false);
	else if (form == DW_FORM_data1 || form == DW_FORM_data2)
		value.directory = cursor_get_sized(c,
		    form == DW_FORM_data1 ? 1 : 2);
	else if (form == DW_FORM_data4 || form == DW_FORM_data8)
		value.directory = cursor_get_sized(c,
		    form == DW_FORM_data4 ? 4 : 8);
	else if (form == DW_FORM_data16)
		value.md5 = get_md5(c);
	else if (form == DW_FORM_block)
		cursor_part(c, cursor_get_leb(c, false));
	else
		c->overrun = true;
	return (value);
}

/* It counts from 0, and starts with the content and the form of each column. */
static bool
read_list(struct line_list *list, struct line_header *header,
    const struct line_strings *strings)
{
	struct cursor *c = &header->files;
	unsigned columns = cursor_get8(c);
	struct cursor heads = *c;

	for (unsigned i = 0; i < 2 * columns; i++)
		cursor_get_leb(c, false);
	for (uint64_t count = cursor_get_leb(c, false);
	     count > 0 && columns > 0 && !c->overrun; count--) {
		struct line_file file = { 0 }, value;
		struct cursor head = heads;

		for (unsigned i = 0; i < columns; i++) {
			uint64_t content = cursor_get_leb(&head, false);

			value = get_value(header, strings,
			    cursor_get_leb(&head, false));
			if (content == DW_LNCT_path)
				file.name = value.name;
			else if (content == DW_LNCT_directory_index)
				file.directory = value.directory;
			else if (content == DW_LNCT_MD5)
				file.md5 = value.md5;
		}
		if (!ARRAY_ADD(list->all, list->count, &file))
			return (false);
	}
	return (true);
}

int
line_files_read(struct line_files *files, struct cursor table,
    const struct line_strings *strings, const char *home)
{
	struct line_header header;
	bool ok;

	if (!line_header_read(&header, table))
		return (ENOEXEC);
	if (header.version >= 5)
		ok = read_list(&files->directories, &header, strings) &&
		    read_list(&files->files, &header, strings);
	else
		ok = read_old_list(&files->directories, &header.files, false) &&
		    read_old_list(&files->files, &header.files, true);
	files->home = home;
	if (ok && !header.files.overrun)
		return (0);
	line_files_release(files);
	return (ok ? ENOEXEC : ENOMEM);
}

/* Directory 0 is the compiler's own. */
static char *
joined(const struct line_files *files, const struct line_file *file)
{
	const char *directory = files->directories.all[file->directory].name;
	const char *home = files->home;
	char *path;

	if (file->name[0] == '/')
		home = directory = NULL;
	if (directory != NULL && (file->directory == 0 || directory[0] == '/'))
		home = NULL;
	if (directory != NULL && directory[0] == '\0')
		directory = NULL;
	if (asprintf(&path, "%s%s%s%s%s", home == NULL ? "" : home,
		home == NULL ? "" : "/", directory == NULL ? "" : directory,
		directory == NULL ? "" : "/", file->name) < 0)
		return (NULL);
	return (path);
}

bool
line_files_path(struct line_files *files, uint64_t number, const char **path)
{
	struct line_file *file;

	*path = NULL;
	if (number >= files->files.count)
		return (true);
	file = &files->files.all[number];
	if (file->name == NULL || file->directory >= files->directories.count)
		return (true);
	if (file->path == NULL)
		file->path = joined(files, file);
	return ((*path = file->path) != NULL);
}

void
line_files_release(struct line_files *files)
{
	for (size_t i = 0; i < files->files.count; i++)
		free(files->files.all[i].path);
	free(files->files.all);
	free(files->directories.all);
	*files = (struct line_files){ .directories = { 0 } };
}
