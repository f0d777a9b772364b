/* SPDX-License-Identifier: BSD-2-Clause */
/* Tries the archive, kernel directories, mapped paths, roots and the cache. */
#include <stdio.h>
#include <string.h>

#include "libpmclog/support/path.h"

#include "debugfile.h"
#include "find.h"

/* One more than a path may have, so that a cut one is still too long. */
typedef char long_path[PATH_MAX + 1];

static bool
try_spot(struct pmcimage *image, struct image_constraints wanted,
    const struct search_dir *spot, const char *rest)
{
	long_path path;

	snprintf(path, sizeof(path), "%s%s%s", spot->directory,
	    rest[0] == '/' ? "" : "/", rest);
	return (image_try(image, wanted, spot->root, path));
}

static bool
try_spots(struct pmcimage *image, struct image_constraints wanted,
    struct search_dirs dirs, const char *path)
{
	for (size_t i = 0; i < dirs.count; i++) {
		const struct search_dir *spot = &dirs.all[i];
		const char *rest = spot->from == NULL ?
		    path :
		    path_under(path, spot->from);

		if (rest != NULL && !try_spot(image, wanted, spot, rest))
			return (false);
	}
	return (true);
}

static bool
try_jail_trees(struct pmcimage *image, struct image_constraints wanted,
    const char *path)
{
	struct search_dirs roots = image->search->roots;

	for (size_t i = 0; i < roots.count; i++) {
		const char *rest = path_within_root(roots.all[i].root, path);

		if (rest != NULL &&
		    !try_spot(image, wanted, &roots.all[i], rest))
			return (false);
	}
	return (true);
}

static bool
try_path(struct pmcimage *image, const struct image_request *request,
    const char *directory)
{
	const struct search *search = image->search;
	long_path path;

	snprintf(path, sizeof(path), "%s%s%s", directory,
	    directory[0] == '\0' ? "" : "/", request->path);
	return (try_spots(image, request->wanted, search->mapped, path) &&
	    debug_file_find_before_host(image, request, path) &&
	    try_spots(image, request->wanted,
		search_roots(search, request->catalog == NULL), path) &&
	    try_jail_trees(image, request->wanted, path));
}

/* The roots are the host's, so only a mapped path can say where it lies. */
static bool
try_jailed(struct pmcimage *image, const struct image_request *request)
{
	if (!try_spots(image, request->wanted, image->search->mapped,
		request->path))
		return (false);
	if (image->info.status == PMCIMAGE_NOT_FOUND)
		image->info.status = PMCIMAGE_UNKNOWN_ROOT;
	return (true);
}

bool
find_image(struct pmcimage *image, const struct image_request *request)
{
	const struct search *search = image->search;
	struct image_constraints wanted = request->wanted;
	const char *path = request->path;

	if (wanted.is_noted)
		return (noted_give(image, request->noted));
	if (path[0] == '\0' || strcmp(path, "unknown") == 0) {
		image->info.status = PMCIMAGE_NO_PATH;
		return (true);
	}
	if (request->catalog != NULL &&
	    !catalog_try(request->catalog, image, wanted))
		return (false);
	if (wanted.is_jailed)
		return (try_jailed(image, request));
	if (wanted.is_jit && path[0] != '/')
		return (try_spots(image, wanted, search->jit_dirs, path));
	if (wanted.in_kernel &&
	    !try_spots(image, wanted, search->kernel_dirs, image->info.name))
		return (false);
	if (!try_path(image, request, request->directory))
		return (false);
	return ((request->directory[0] == '\0' ||
		    try_path(image, request, "/boot/modules")) &&
	    image_try_cache(image) &&
	    image_try_download(image, DOWNLOAD_EXECUTABLE) &&
	    debug_file_find_alone(image, request) &&
	    image_try_download(image, DOWNLOAD_DEBUG_FILE));
}

bool
may_find_jit_file(const struct search *search, const struct catalog *catalog,
    const char *name)
{
	struct stat status;
	long_path path;

	for (size_t i = 0; i < search->jit_dirs.count; i++) {
		snprintf(path, sizeof(path), "%s/%s",
		    search->jit_dirs.all[i].directory, name);
		if (stat(path, &status) == 0)
			return (true);
	}
	return (catalog != NULL && catalog_has_jit_file(catalog, name));
}
