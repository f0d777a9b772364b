/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps the images, so that each is searched for only once. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "compat/host.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/support/path.h"

#include "set.h"

struct entry {
	struct pmcimage image;
	UT_hash_handle hh;
	char key[]; /* an archive's digest, a struct image_constraints, two
		       strings */
};

/* An archive in which some image has its files. */
struct kept_archive {
	int fd;
	dev_t device;
	ino_t inode;
};

struct pmcimage_set {
	struct search search;
	struct entry *entries;
	struct pmcimage markers[MARKERS];
	struct kept_archive *archives;
	size_t archive_count;
	pthread_mutex_t lock;
};

static bool
add_markers(struct pmcimage_set *set)
{
	static const char *const names[MARKERS] = {
		[MARKER_SIGTRAMP] = "[sigtramp]",
		[MARKER_EXECVE] = "[execve]",
		[MARKER_CUT] = "[cut]",
	};

	for (size_t i = 0; i < MARKERS; i++)
		if (!image_init(&set->markers[i], names[i], "",
			(struct image_constraints){ .is_noted = true },
			&set->search) ||
		    !noted_make_marker(&set->markers[i]))
			return (false);
	return (true);
}

struct pmcimage *
set_marker(struct pmcimage_set *set, enum marker marker)
{
	return (&set->markers[marker]);
}

struct pmcimage_set *
pmcimage_set_new(void)
{
	struct pmcimage_set *set;

	if (!elf_start()) {
		errno = ENOTSUP;
		return (NULL);
	}
	if ((set = calloc(1, sizeof(*set))) == NULL)
		return (NULL);
	if ((errno = pthread_mutex_init(&set->lock, NULL)) != 0) {
		free(set);
		return (NULL);
	}
	downloader_init(&set->search.downloader);
	if (add_markers(set) && search_add_cache(&set->search) == 0)
		return (set);
	pmcimage_set_free(set);
	errno = ENOMEM;
	return (NULL);
}

static void
free_entry(struct entry *entry)
{
	image_release(&entry->image);
	free(entry);
}

void
pmcimage_set_free(struct pmcimage_set *set)
{
	if (set == NULL)
		return;
	HASH_RELEASE(set->entries, free_entry);
	for (size_t i = 0; i < MARKERS; i++)
		image_release(&set->markers[i]);
	search_release(&set->search);
	for (size_t i = 0; i < set->archive_count; i++)
		close(set->archives[i].fd);
	free(set->archives);
	pthread_mutex_destroy(&set->lock);
	free(set);
}

static int
result_of(int error)
{
	if (error == 0)
		return (0);
	errno = error;
	return (-1);
}

int
pmcimage_set_add_root(struct pmcimage_set *set, const char *path)
{
	return (result_of(search_add_root(&set->search, path)));
}

int
pmcimage_set_add_kernel_dir(struct pmcimage_set *set, const char *directory)
{
	return (result_of(search_add_kernel_dir(&set->search, directory)));
}

int
pmcimage_set_map_path(struct pmcimage_set *set, const char *from,
    const char *to)
{
	return (result_of(search_map_path(&set->search, from, to)));
}

int
pmcimage_set_add_jail(struct pmcimage_set *set, int32_t pid,
    const char *directory)
{
	return (result_of(search_add_jail(&set->search, pid, directory)));
}

/* Returns 0 or an errno value. A symbolic link is ENOENT. */
static int
find_hard_link(const struct root *root, const char *path, struct blob *blob)
{
	int error = root_find(root, path, blob);

	if (error == 0 && strcmp(path_name(blob->name), path_name(path)) != 0)
		return (ENOENT);
	return (error);
}

bool
pmcimage_set_are_links(struct pmcimage_set *set, const char *path,
    const char *other)
{
	struct search_dirs roots = search_roots(&set->search, HOST_IS_FREEBSD);
	bool are_links = false;
	int error = 0;

	for (size_t i = 0; i < roots.count && !are_links && error != ENOMEM;
	     i++) {
		struct blob first = { 0 }, second = { 0 };

		if ((error = find_hard_link(roots.all[i].root, path, &first)) ==
		    0)
			error = find_hard_link(roots.all[i].root, other,
			    &second);
		are_links = error == 0 && blob_equals(&first, &second);
		blob_release(&first);
		blob_release(&second);
	}
	errno = error == ENOMEM ? ENOMEM : 0;
	return (are_links);
}

int
pmcimage_set_add_debug_dir(struct pmcimage_set *set, const char *directory)
{
	return (result_of(search_dirs_add(&set->search.debug_dirs, directory)));
}

int
pmcimage_set_add_jit_dir(struct pmcimage_set *set, const char *directory)
{
	return (result_of(search_dirs_add(&set->search.jit_dirs, directory)));
}

int
pmcimage_set_keep_tarballs(struct pmcimage_set *set)
{
	return (result_of(search_keep_tarballs(&set->search)));
}

void
pmcimage_set_trust_files(struct pmcimage_set *set)
{
	set->search.trusts_files = true;
}

const struct search *
set_search(const struct pmcimage_set *set)
{
	return (&set->search);
}

/* Makes a member of an archive last as long as the set. Needs the lock. */
static bool
keep_archive(struct pmcimage_set *set, struct blob *blob,
    const struct catalog *catalog)
{
	struct kept_archive kept;
	struct stat status;

	if (catalog == NULL || !blob->is_member ||
	    blob->bytes.fd != catalog->fd)
		return (true);
	if (fstat(catalog->fd, &status) != 0)
		return (false);
	for (size_t i = set->archive_count; i-- > 0;) {
		kept = set->archives[i];
		if (kept.device == status.st_dev &&
		    kept.inode == status.st_ino) {
			blob->bytes.fd = kept.fd;
			return (true);
		}
	}
	kept = (struct kept_archive){ .fd = fcntl(catalog->fd, F_DUPFD_CLOEXEC,
					  0),
		.device = status.st_dev,
		.inode = status.st_ino };
	if (kept.fd < 0)
		return (false);
	blob->bytes.fd = kept.fd;
	if (ARRAY_ADD(set->archives, set->archive_count, &kept))
		return (true);
	close(kept.fd);
	return (false);
}

static bool
keep_files(struct pmcimage_set *set, struct pmcimage *image,
    const struct catalog *catalog)
{
	for (size_t i = 0; i < image->linked_count; i++)
		if (!keep_archive(set, &image->linked[i].blob, catalog))
			return (false);
	return (keep_archive(set, &image->blob, catalog) &&
	    keep_archive(set, &image->debug, catalog));
}

/* Takes the entry, whose key is set: it joins the table or is freed. */
static struct entry *
find_or_add(struct pmcimage_set *set, struct entry *entry, size_t key_size,
    const struct image_request *request)
{
	const char *path = entry->key + sizeof(uint64_t) +
	    sizeof(struct image_constraints);
	struct entry *known;

	HASH_FIND(hh, set->entries, entry->key, key_size, known);
	if (known == NULL &&
	    image_init(&entry->image, path, path + strlen(path) + 1,
		request->wanted, &set->search) &&
	    find_image(&entry->image, request) &&
	    keep_files(set, &entry->image, request->catalog)) {
		entry->image.is_logged_build |= request->wanted.build_id[0] !=
			'\0' &&
		    entry->image.build_id[0] != '\0';
		HASH_ADD_KEYPTR(hh, set->entries, entry->key, key_size, entry);
		if (HASH_ADDED(entry))
			return (entry);
	}
	free_entry(entry);
	return (known);
}

struct pmcimage *
set_image(struct pmcimage_set *set, const struct image_request *request)
{
	uint64_t archive = request->catalog == NULL ?
	    0 :
	    catalog_digest(request->catalog, request->path);
	size_t head = sizeof(archive) + sizeof(struct image_constraints);
	size_t key_size = head + strlen(request->path) +
	    strlen(request->directory) + 2;
	struct entry *entry = calloc(1, sizeof(*entry) + key_size);

	if (entry == NULL)
		return (NULL);
	memcpy(entry->key, &archive, sizeof(archive));
	memcpy(entry->key + sizeof(archive), &request->wanted,
	    sizeof(struct image_constraints));
	stpcpy(stpcpy(entry->key + head, request->path) + 1,
	    request->directory);
	pthread_mutex_lock(&set->lock);
	entry = find_or_add(set, entry, key_size, request);
	pthread_mutex_unlock(&set->lock);
	if (entry == NULL) {
		errno = ENOMEM;
		return (NULL);
	}
	return (&entry->image);
}

struct pmcimage *
pmcimage_open(struct pmcimage_set *set, const char *path)
{
	char cwd_path[PATH_MAX];

	if (set->search.roots.count == 0 && path[0] != '/' &&
	    realpath(path, cwd_path) != NULL)
		path = cwd_path;
	return (set_image(set,
	    &(struct image_request){ .path = path, .directory = "" }));
}

struct pmcimage *
pmcimage_next(struct pmcimage_set *set, const struct pmcimage *image)
{
	struct entry *next;

	pthread_mutex_lock(&set->lock);
	next = image == NULL ? set->entries :
			       ((const struct entry *)image)->hh.next;
	pthread_mutex_unlock(&set->lock);
	return (next == NULL ? NULL : &next->image);
}

static void
visit_blob(const struct blob *blob, void (*visit)(const char *))
{
	if (blob->name != NULL && !blob->is_member)
		visit(blob->name);
}

void
set_visit_used_files(struct pmcimage_set *set, void (*visit)(const char *))
{
	struct search_dirs roots = set_search(set)->own;

	for (size_t i = 0; i < roots.count; i++)
		if (roots.all[i].root->tarball != NULL)
			visit(roots.all[i].root->name);
	for (struct pmcimage *image = NULL;
	     (image = pmcimage_next(set, image)) != NULL;) {
		if (!image->is_used)
			continue;
		pthread_mutex_lock(&image->lock);
		visit_blob(&image->blob, visit);
		visit_blob(&image->debug, visit);
		for (size_t i = 0; i < image->linked_count; i++)
			visit_blob(&image->linked[i].blob, visit);
		pthread_mutex_unlock(&image->lock);
	}
}
