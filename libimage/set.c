/* Knows where to seek an image, and seeks each only once. */
#include <sys/stat.h>

#include <errno.h>
#include <stdio.h>

#include "compat/array.h"
#include "compat/hash.h"

#include "root.h"
#include "set.h"

/* Names without a trailing slash, so / is empty. */
struct directories {
	char **names;
	size_t count;
};

struct entry {
	struct pmcimage image;
	UT_hash_handle hh;
	char key[]; /* a struct wanted, and then the path */
};

struct pmcimage_set {
	struct directories roots, kernel_dirs;
	struct entry *entries;
	pthread_mutex_t lock;
};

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
	return (set);
}

static void
free_entry(struct entry *entry)
{
	image_release(&entry->image);
	free(entry);
}

static void
release_directories(struct directories *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->names[i]);
	free(list->names);
}

void
pmcimage_set_free(struct pmcimage_set *set)
{
	if (set == NULL)
		return;
	HASH_RELEASE(set->entries, free_entry);
	release_directories(&set->roots);
	release_directories(&set->kernel_dirs);
	pthread_mutex_destroy(&set->lock);
	free(set);
}

static int
add_directory(struct directories *list, const char *directory)
{
	size_t length = strlen(directory);
	struct stat status;
	char **names;

	if (stat(directory, &status) != 0)
		return (-1);
	if (!S_ISDIR(status.st_mode)) {
		errno = ENOTDIR;
		return (-1);
	}
	if ((names = array_room(list->names, list->count, sizeof(char *))) ==
	    NULL)
		return (-1);
	list->names = names;
	while (length > 0 && directory[length - 1] == '/')
		length--;
	if ((names[list->count] = strndup(directory, length)) == NULL)
		return (-1);
	list->count++;
	return (0);
}

int
pmcimage_set_add_root(struct pmcimage_set *set, const char *directory)
{
	return (add_directory(&set->roots, directory));
}

int
pmcimage_set_add_kernel_dir(struct pmcimage_set *set, const char *directory)
{
	char rooted[PATH_MAX];

	for (size_t i = 0; i < set->roots.count && directory[0] == '/'; i++)
		if (root_resolve(set->roots.names[i], directory, rooted) == 0 &&
		    add_directory(&set->kernel_dirs, rooted) == 0)
			return (0);
	return (add_directory(&set->kernel_dirs, directory));
}

static bool
try_roots(const struct pmcimage_set *set, struct pmcimage *image,
    struct wanted wanted, const char *directory)
{
	char path[PATH_MAX + 1]; /* so that a cut one is still too long */

	snprintf(path, sizeof(path), "%s%s", directory, image->info.path);
	if (set->roots.count == 0)
		return (image_try(image, wanted, "", path));
	wanted.freebsd_only = false; /* the user has chosen */
	for (size_t i = 0; i < set->roots.count; i++)
		if (!image_try(image, wanted, set->roots.names[i], path))
			return (false);
	return (true);
}

/* A kernel directory is no root: links in it may lead anywhere. */
static bool
try_kernel_dirs(const struct pmcimage_set *set, struct pmcimage *image,
    struct wanted wanted)
{
	char path[PATH_MAX + 1];

	wanted.freebsd_only = false;
	for (size_t i = 0; i < set->kernel_dirs.count; i++) {
		const char *directory = set->kernel_dirs.names[i];

		snprintf(path, sizeof(path), "%s/%s", directory,
		    image->info.name);
		if (!image_try(image, wanted, NULL, path))
			return (false);
	}
	return (true);
}

static bool
seek(const struct pmcimage_set *set, struct pmcimage *image,
    struct wanted wanted)
{
	const char *path = image->info.path;

	if (path[0] == '\0' || strcmp(path, "unknown") == 0) {
		image->info.status = PMCIMAGE_NO_PATH;
		return (true);
	}
	if (wanted.in_kernel && !try_kernel_dirs(set, image, wanted))
		return (false);
	if (wanted.in_kernel && strchr(path, '/') == NULL)
		return (try_roots(set, image, wanted, "/boot/kernel/") &&
		    try_roots(set, image, wanted, "/boot/modules/"));
	return (try_roots(set, image, wanted, ""));
}

/* Takes the entry, whose key is set: it joins the table or is freed. */
static struct entry *
find_or_add(struct pmcimage_set *set, struct entry *entry, size_t key_size,
    struct wanted wanted)
{
	struct entry *known;

	HASH_FIND(hh, set->entries, entry->key, key_size, known);
	if (known == NULL &&
	    image_init(&entry->image, entry->key + sizeof(wanted),
		wanted.in_kernel, &set->lock) &&
	    seek(set, &entry->image, wanted)) {
		HASH_ADD_KEYPTR(hh, set->entries, entry->key, key_size, entry);
		if (HASH_ADDED(entry))
			return (entry);
	}
	free_entry(entry);
	return (known);
}

struct pmcimage *
set_image(struct pmcimage_set *set, const char *path, struct wanted wanted)
{
	size_t key_size = sizeof(wanted) + strlen(path) + 1;
	struct entry *entry = calloc(1, sizeof(*entry) + key_size);

	if (entry == NULL)
		return (NULL);
	memcpy(entry->key, &wanted, sizeof(wanted));
	memcpy(entry->key + sizeof(wanted), path, key_size - sizeof(wanted));
	pthread_mutex_lock(&set->lock);
	entry = find_or_add(set, entry, key_size, wanted);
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

	if (set->roots.count == 0 && path[0] != '/' &&
	    realpath(path, cwd_path) != NULL)
		path = cwd_path;
	return (set_image(set, path, (struct wanted){ 0 }));
}
