/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps the lists of directories. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"

#include "filecache.h"
#include "search.h"

static const struct root host = { .name = "" };

static int
add(struct search_dirs *dirs, const struct root *root, const char *directory)
{
	struct search_dir *all = array_room(dirs->all, dirs->count,
	    sizeof(*all));

	if (all == NULL)
		return (ENOMEM);
	dirs->all = all;
	all[dirs->count] = (struct search_dir){ .root = root,
		.directory = path_without_slash(directory) };
	if (all[dirs->count].directory == NULL)
		return (ENOMEM);
	dirs->count++;
	return (0);
}

int
search_dirs_add(struct search_dirs *dirs, const char *directory)
{
	int error = root_check_directory(NULL, directory);

	return (error != 0 ? error : add(dirs, NULL, directory));
}

static int
add_as_root(struct search *search, struct search_dirs *dirs, const char *path)
{
	struct root *root = malloc(sizeof(*root));
	int error;

	if (root == NULL)
		return (ENOMEM);
	error = root_open(root, path, search->tarball_copies);
	root->is_from_user = dirs == &search->all_roots;
	if (error == 0 && (error = add(&search->own, root, "")) == 0)
		return (add(dirs, root, ""));
	root_release(root);
	free(root);
	return (error);
}

int
search_add_cache(struct search *search)
{
	char *directory = cache_directory();

	if (directory == NULL)
		return (ENOMEM);
	if (cache_is_private(directory))
		search->cache = directory;
	else
		free(directory);
	return (0);
}

/* They have a directory of their own, so that they evict no sampled file. */
int
search_keep_tarballs(struct search *search)
{
	char *cache = cache_directory(), *copies = NULL;
	bool ok = cache != NULL &&
	    (cache[0] == '\0' || asprintf(&copies, "%s/tarballs", cache) >= 0);

	free(cache);
	if (!ok)
		return (ENOMEM);
	free(search->tarball_copies);
	search->tarball_copies = copies;
	return (0);
}

int
search_add_root(struct search *search, const char *path)
{
	struct search_dirs *all = &search->all_roots;
	const struct root *root;
	bool is_for_debugging;
	int error;

	if (all->count == 0 && (error = add(all, &host, "")) != 0)
		return (error);
	if ((error = add_as_root(search, all, path)) != 0)
		return (error);
	root = all->all[all->count - 1].root;
	all->all[all->count - 2].root = root;
	all->all[all->count - 1].root = &host;
	if ((error = root_has_only_debug_files(root, &is_for_debugging)) != 0)
		return (error);
	return (add(is_for_debugging ? &search->debug_dirs : &search->roots,
	    root, ""));
}

static const struct root *
root_with(const struct search *search, const char *directory)
{
	struct search_dirs roots = search_given_roots(search);

	for (size_t i = 0; i < roots.count && directory[0] == '/'; i++)
		if (root_check_directory(roots.all[i].root, directory) == 0)
			return (roots.all[i].root);
	return (NULL);
}

int
search_add_kernel_dir(struct search *search, const char *directory)
{
	const struct root *root = root_with(search, directory);

	if (root != NULL)
		return (add(&search->kernel_dirs, root, directory));
	return (search_dirs_add(&search->kernel_dirs, directory));
}

/* A jail's tree that is in no root is a root itself, so no path leaves it. */
int
search_map_path(struct search *search, const char *from, const char *to)
{
	struct search_dirs *mapped = &search->mapped;
	struct search_dirs roots = search_given_roots(search);
	char *prefix = path_without_slash(from);
	size_t first = mapped->count;
	int error = prefix == NULL ? ENOMEM : 0;

	for (size_t i = 0; i < roots.count && error == 0; i++)
		if (to[0] == '/' &&
		    root_check_directory(roots.all[i].root, to) == 0)
			error = add(mapped, roots.all[i].root, to);
	if (error == 0 && mapped->count == first)
		error = add_as_root(search, mapped, to);
	for (size_t i = first; prefix != NULL && i < mapped->count; i++)
		if ((mapped->all[i].from = strdup(prefix)) == NULL)
			error = ENOMEM;
	free(prefix);
	return (error);
}

int
jail_roots_add(struct jail_roots *roots, int32_t pid, const char *path)
{
	struct jail_root root = { .pid = pid, .path = path_tidy(path) };

	if (root.path != NULL && ARRAY_ADD(roots->all, roots->count, &root))
		return (0);
	free(root.path);
	return (ENOMEM);
}

const char *
jail_roots_find(const struct jail_roots *roots, int32_t pid)
{
	for (size_t i = 0; i < roots->count; i++)
		if (roots->all[i].pid == pid)
			return (roots->all[i].path);
	return (NULL);
}

void
jail_roots_release(struct jail_roots *roots)
{
	for (size_t i = 0; i < roots->count; i++)
		free(roots->all[i].path);
	free(roots->all);
}

bool
search_maps(const struct search *search, const char *path)
{
	for (size_t i = 0; i < search->mapped.count; i++)
		if (path_under(path, search->mapped.all[i].from) != NULL)
			return (true);
	return (false);
}

/* A tree of this machine stands for a jail at that same path. */
int
search_add_jail(struct search *search, int32_t pid, const char *directory)
{
	char path[PATH_MAX];
	int error;

	if (root_with(search, directory) != NULL ||
	    search_maps(search, directory))
		return (jail_roots_add(&search->jails, pid, directory));
	if (realpath(directory, path) == NULL)
		return (errno);
	if (strcmp(path, "/") != 0 &&
	    (error = search_map_path(search, path, directory)) != 0)
		return (error);
	return (jail_roots_add(&search->jails, pid, path));
}

const char *
path_within_root(const struct root *root, const char *path)
{
	for (const char *name = root->name; name != NULL;
	     name = strchr(name + 1, '/')) {
		const char *rest;

		if (name[0] == '\0' || path[0] != '/')
			break;
		rest = path_under(name[0] == '/' ? path : path + 1, name);
		if (rest != NULL && strchr(name + 1, '/') != NULL)
			return (rest);
	}
	return (NULL);
}

struct search_dirs
search_roots(const struct search *search, bool host_may_serve)
{
	static const struct search_dir spot = { .root = &host,
		.directory = "" };

	if (search->roots.count > 0 || !host_may_serve)
		return (search->roots);
	return ((struct search_dirs){ .all = (struct search_dir *)&spot,
	    .count = 1 });
}

struct search_dirs
search_debug_roots(const struct search *search, bool host_may_serve)
{
	struct search_dirs roots = search->all_roots;

	if (roots.count == 0)
		return (search_roots(search, host_may_serve));
	roots.count -= search->roots.count > 0 || !host_may_serve;
	return (roots);
}

static void
release_spots(struct search_dirs *dirs)
{
	for (size_t i = 0; i < dirs->count; i++) {
		free(dirs->all[i].directory);
		free(dirs->all[i].from);
	}
	free(dirs->all);
}

void
search_release(struct search *search)
{
	for (size_t i = 0; i < search->own.count; i++) {
		root_release((struct root *)search->own.all[i].root);
		free((struct root *)search->own.all[i].root);
	}
	release_spots(&search->own);
	release_spots(&search->roots);
	release_spots(&search->all_roots);
	release_spots(&search->kernel_dirs);
	release_spots(&search->mapped);
	release_spots(&search->debug_dirs);
	release_spots(&search->jit_dirs);
	jail_roots_release(&search->jails);
	downloader_release(&search->downloader);
	free(search->cache);
	free(search->tarball_copies);
}
