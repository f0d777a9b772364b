/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Offers files to the reader of DWARF, which checks their ids. A reference may
 * hold any path, so it is looked up under the roots, as a logged path is.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"

#include "debugfile.h"
#include "linked.h"

struct link_search {
	struct pmcimage *image;
	const struct dwarf_link *link;
	dwarf_accept_function *accept;
	void *context; /* for accept */
	char *refused; /* the first file that was */
	bool is_found, out_of_memory;
};

bool
linked_file_add(struct pmcimage *image, const char *name, struct blob *blob)
{
	struct linked_file file = { .name = strdup(name), .blob = *blob };

	*blob = (struct blob){ 0 };
	if (file.name != NULL &&
	    ARRAY_ADD(image->linked, image->linked_count, &file))
		return (true);
	free(file.name);
	blob_release(&file.blob);
	return (false);
}

static bool
is_over(const struct link_search *search)
{
	return (search->is_found || search->out_of_memory);
}

static void
offer(struct link_search *search, const struct blob *blob)
{
	struct elf_file file;
	int error = elf_file_open(&file, blob);

	search->is_found = error == 0 && search->accept(search->context, &file);
	search->out_of_memory |= error == ENOMEM;
	if (search->is_found && file.is_damaged &&
	    !image_add_flaw(search->image, PMCIMAGE_FLAW_ELF, blob->name,
		ENOEXEC))
		search->out_of_memory = true;
	if (!search->is_found && search->refused == NULL &&
	    (search->refused = strdup(blob->name)) == NULL)
		search->out_of_memory = true;
	elf_file_close(&file);
}

__attribute__((format(printf, 3, 4))) static void
try_path(struct link_search *search, const struct root *root,
    const char *format, ...)
{
	char path[PATH_MAX + 1]; /* so that a cut one is still too long */
	struct blob blob;
	va_list arguments;
	int error;

	if (is_over(search))
		return;
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	error = root_find(root, path, &blob);
	search->out_of_memory |= error == ENOMEM;
	if (error == 0)
		offer(search, &blob);
	if (search->is_found &&
	    !linked_file_add(search->image, search->link->name, &blob))
		search->out_of_memory = true;
	blob_release(&blob);
}

static void
try_packed(struct link_search *search)
{
	const struct pmcimage *image = search->image;

	for (size_t i = 0; i < image->linked_count && !is_over(search); i++)
		if (strcmp(image->linked[i].name, search->link->name) == 0)
			offer(search, &image->linked[i].blob);
}

/* Near the file at `path`: the image's own, or its debug file. */
static void
try_near(struct link_search *search, const struct root *root, const char *path)
{
	const char *name = search->link->name;
	int directory = (int)(path_name(path) - path);

	if (search->link->kind == DWARF_LINK_PACKAGE) {
		try_path(search, root, "%s%s", path, name);
		try_path(search, root, "%.*s%s%s", directory, path,
		    path_name(search->image->home), name);
		return;
	}
	if (name[0] != '/')
		try_path(search, root, "%.*s%s", directory, path, name);
	try_path(search, root, "%.*s%s", directory, path, path_name(name));
}

static void
try_near_blob(struct link_search *search, const struct root *root,
    const struct blob *blob)
{
	if (blob->name == NULL || (root == NULL && blob->is_member))
		return;
	try_near(search, root,
	    blob->name + (root == NULL ? 0 : strlen(root->name)));
}

/* A directory that mirrors the recording machine's /usr/lib/debug. */
static void
try_debug_tree(struct link_search *search, const struct root *root,
    const char *top)
{
	const struct dwarf_link *link = search->link;
	const char *home = search->image->home, *id = link->build_id;
	const char *rest = path_under(link->name, SYSTEM_DEBUG_DIR);

	if (link->kind == DWARF_LINK_PACKAGE) {
		try_path(search, root, "%s%s%s", top, home, link->name);
		try_path(search, root, "%s/%s%s", top, path_name(home),
		    link->name);
		return;
	}
	if (strlen(id) > 2)
		try_path(search, root, "%s/.build-id/%.2s/%s.debug", top, id,
		    id + 2);
	try_path(search, root, "%s/%s", top, rest != NULL ? rest : link->name);
	try_path(search, root, "%s/%s", top, path_name(link->name));
}

static void
try_root(struct link_search *search, const struct root *root)
{
	const struct dwarf_link *link = search->link;

	if (link->name[0] == '/')
		try_path(search, root, "%s", link->name);
	else if (link->directory != NULL)
		try_path(search, root, "%s/%s", link->directory, link->name);
	try_near(search, root, search->image->home);
	try_debug_tree(search, root, SYSTEM_DEBUG_DIR);
}

static void
try_download(struct link_search *search)
{
	char *path;

	if (is_over(search))
		return;
	search->out_of_memory = !image_download(search->image,
	    DOWNLOAD_DEBUG_FILE, search->link->build_id, &path);
	if (path != NULL)
		try_path(search, NULL, "%s", path);
	free(path);
}

static void
try_everywhere(struct link_search *search)
{
	const struct pmcimage *image = search->image;
	struct search_dirs given = image->search->debug_dirs;
	struct search_dirs roots = search_debug_roots(image->search,
	    !image->is_packed);

	if (image->is_packed)
		try_packed(search);
	try_near_blob(search, image->debug_root, &image->debug);
	try_near_blob(search, image->root, &image->blob);
	for (size_t i = 0; i < given.count; i++)
		try_debug_tree(search, given.all[i].root,
		    given.all[i].directory);
	for (size_t i = 0; i < roots.count; i++)
		try_root(search, roots.all[i].root);
	try_download(search);
}

/* Most programs have no package, and then the search goes on to each unit. */
static bool
find(void *image, const struct dwarf_link *link, dwarf_accept_function *accept,
    void *context)
{
	struct link_search search = { .image = image,
		.link = link,
		.accept = accept,
		.context = context };
	bool ok;

	try_everywhere(&search);
	ok = !search.out_of_memory;
	if (ok && !search.is_found && link->kind != DWARF_LINK_PACKAGE)
		ok = search.refused != NULL ?
		    image_add_flaw(image, PMCIMAGE_FLAW_LINKED_WRONG,
			search.refused, 0) :
		    image_add_flaw(image, PMCIMAGE_FLAW_LINKED_ABSENT,
			link->name, 0);
	free(search.refused);
	return (ok);
}

struct dwarf_finder
linked_file_finder(struct pmcimage *image)
{
	return ((struct dwarf_finder){ .find = find,
	    .context = image,
	    .lock = &image->lock });
}
