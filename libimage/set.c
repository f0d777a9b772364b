/* Keeps the images, so that each is sought only once. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "compat/array.h"
#include "compat/hash.h"
#include "compat/host.h"

#include "path.h"
#include "set.h"

struct entry {
	struct pmcimage image;
	UT_hash_handle hh;
	char key[]; /* an archive's descriptor, a struct wanted, two strings */
};

struct pmcimage_set {
	struct search search;
	struct entry *entries;
	struct pmcimage markers[MARKERS];
	int *descriptors;
	size_t descriptor_count;
	pthread_mutex_t lock;
};

static bool
add_markers(struct pmcimage_set *set)
{
	static const char *const names[MARKERS] = {
		[MARKER_SIGTRAMP] = "[sigtramp]",
		[MARKER_EXECVE] = "[execve]",
	};

	for (size_t i = 0; i < MARKERS; i++)
		if (!image_init(&set->markers[i], names[i], "",
			(struct wanted){ .is_noted = true }, &set->search) ||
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
	if (add_markers(set))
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
	for (size_t i = 0; i < set->descriptor_count; i++)
		close(set->descriptors[i]);
	free(set->descriptors);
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

/* A blob's name has its symbolic links resolved. */
static bool
find_link(const struct root *root, const char *path, struct blob *blob)
{
	return (root_find(root, path, blob) == 0 &&
	    strcmp(path_name(blob->name), path_name(path)) == 0);
}

bool
pmcimage_set_are_links(struct pmcimage_set *set, const char *path,
    const char *other)
{
	struct spots roots = search_roots(&set->search, HOST_IS_FREEBSD);
	bool are_links = false;

	for (size_t i = 0; i < roots.count && !are_links; i++) {
		struct blob first = { NULL }, second = { NULL };

		are_links = find_link(roots.all[i].root, path, &first) &&
		    find_link(roots.all[i].root, other, &second) &&
		    blob_is(&first, &second);
		blob_release(&first);
		blob_release(&second);
	}
	return (are_links);
}

int
pmcimage_set_add_debug_dir(struct pmcimage_set *set, const char *directory)
{
	return (result_of(spots_add_directory(&set->search.debug_dirs,
	    directory)));
}

int
pmcimage_set_add_jit_dir(struct pmcimage_set *set, const char *directory)
{
	return (result_of(spots_add_directory(&set->search.jit_dirs,
	    directory)));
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

int
set_keep_descriptor(struct pmcimage_set *set, int fd)
{
	int *all, copy = -1;

	pthread_mutex_lock(&set->lock);
	all = array_room(set->descriptors, set->descriptor_count, sizeof(int));
	if (all != NULL) {
		set->descriptors = all;
		if ((copy = fcntl(fd, F_DUPFD_CLOEXEC, 0)) >= 0)
			all[set->descriptor_count++] = copy;
	}
	pthread_mutex_unlock(&set->lock);
	return (copy);
}

/* Takes the entry, whose key is set: it joins the table or is freed. */
static struct entry *
find_or_add(struct pmcimage_set *set, struct entry *entry, size_t key_size,
    const struct request *request)
{
	const char *path = entry->key + sizeof(int) + sizeof(struct wanted);
	struct entry *known;

	HASH_FIND(hh, set->entries, entry->key, key_size, known);
	if (known == NULL &&
	    image_init(&entry->image, path, path + strlen(path) + 1,
		request->wanted, &set->search) &&
	    seek_image(&entry->image, request)) {
		entry->image.is_logged_build = request->wanted.build_id[0] !=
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
set_image(struct pmcimage_set *set, const struct request *request)
{
	int archive = request->catalog == NULL ? -1 : request->catalog->fd;
	size_t head = sizeof(archive) + sizeof(struct wanted);
	size_t key_size = head + strlen(request->path) +
	    strlen(request->directory) + 2;
	struct entry *entry = calloc(1, sizeof(*entry) + key_size);

	if (entry == NULL)
		return (NULL);
	memcpy(entry->key, &archive, sizeof(archive));
	memcpy(entry->key + sizeof(archive), &request->wanted,
	    sizeof(struct wanted));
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
	return (set_image(set, &(struct request){ path, "" }));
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
