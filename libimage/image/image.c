/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks the files that could be an image, and records the result. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "libpmclog/wire/note.h"

#include "image.h"
#include "names.h"

static enum pmcimage_kind
kind_of(const char *path, struct image_constraints wanted)
{
	if (!wanted.in_kernel)
		return (wanted.is_jit ? PMCIMAGE_JIT : PMCIMAGE_USER);
	if (wanted.is_noted && strcmp(path, NOTE_KERNEL) != 0)
		return (PMCIMAGE_MODULE);
	return (path_is_module(path) ? PMCIMAGE_MODULE : PMCIMAGE_KERNEL);
}

bool
image_init(struct pmcimage *image, const char *path, const char *directory,
    struct image_constraints wanted, const struct search *search)
{
	if (pthread_mutex_init(&image->lock, NULL) != 0)
		return (false);
	image->search = search;
	image->wanted = wanted;
	image->is_jailed = wanted.is_jailed;
	image->sought = calloc(1, sizeof(char *));
	image->info = (struct pmcimage_info){ .path = path,
		.name = path_name(path),
		.kind = kind_of(path, wanted),
		.status = PMCIMAGE_NOT_FOUND,
		.sought = (const char *const *)image->sought,
		.build_id = image->build_id,
		.directory = directory,
		.logged_build_id = image->wanted.build_id };
	return (image->sought != NULL);
}

bool
image_add_tried(struct pmcimage *image, const char *root, const char *path)
{
	const char *prefix = root == NULL ? "" : root;
	const char *slash = root == NULL || path[0] == '/' ? "" : "/";
	size_t size = strlen(prefix) + strlen(path) + 2;
	char **sought, *name;

	sought = array_room(image->sought, image->sought_count + 1,
	    sizeof(char *));
	if (sought == NULL)
		return (false);
	image->sought = sought;
	image->info.sought = (const char *const *)sought;
	if ((name = malloc(size)) == NULL)
		return (false);
	snprintf(name, size, "%s%s%s", prefix, slash, path);
	sought[image->sought_count++] = name;
	sought[image->sought_count] = NULL;
	return (true);
}

/* A 64-bit kernel runs 32-bit programs, but loads only modules like itself. */
enum pmcimage_status
image_admit(struct pmcimage *image, struct image_constraints wanted)
{
	const struct elf_layout *layout = &image->layout;

	if (wanted.machine != MACHINE_OTHER &&
	    wanted.machine != layout->machine)
		return (PMCIMAGE_WRONG_MACHINE);
	if (wanted.word_size != 0 &&
	    (layout->big_endian != wanted.big_endian ||
		layout->word_size > wanted.word_size ||
		(wanted.in_kernel && layout->word_size != wanted.word_size)))
		return (PMCIMAGE_WRONG_MACHINE);
	if (wanted.freebsd_only && !layout->for_freebsd)
		return (PMCIMAGE_WRONG_SYSTEM);
	if (wanted.build_id[0] != '\0' && layout->build_id[0] != '\0' &&
	    strcmp(wanted.build_id, layout->build_id) != 0)
		return (PMCIMAGE_WRONG_BUILD_ID);
	if (wanted.refusals == REFUSE_ALL ||
	    image->passed_over++ < wanted.refusals)
		return (wanted.mismatch);
	return (PMCIMAGE_FOUND);
}

static enum pmcimage_status
status_of(int errnum)
{
	if (errnum == ENOENT || errnum == ENOTDIR || errnum == ENAMETOOLONG)
		return (PMCIMAGE_NOT_FOUND);
	return (errnum == ENOEXEC ? PMCIMAGE_NOT_ELF : PMCIMAGE_UNREADABLE);
}

/* Of the files that do not match, the first explains the most. */
bool
image_set_status(struct pmcimage *image, enum pmcimage_status status,
    int errnum, const char *file)
{
	struct pmcimage_info *info = &image->info;
	bool counts = status == PMCIMAGE_FOUND ||
	    (status != PMCIMAGE_NOT_FOUND && info->file == NULL);

	if (counts)
		memcpy(image->build_id, image->layout.build_id,
		    sizeof(image->build_id));
	if (status != PMCIMAGE_FOUND)
		elf_layout_release(&image->layout);
	if (!counts)
		return (true);
	free((char *)info->file);
	if ((info->file = strdup(file)) == NULL)
		return (false);
	info->status = status;
	info->errnum = errnum;
	return (true);
}

static enum pmcimage_status
admit_file(struct pmcimage *image, struct image_constraints wanted)
{
	enum pmcimage_status status = image_admit(image, wanted);

	if (status != PMCIMAGE_FOUND || wanted.stamp.size == 0 ||
	    image->search->trusts_files)
		return (status);
	image->is_logged_build = file_stamp_matches(&wanted.stamp,
	    &image->blob);
	return (image->is_logged_build ? PMCIMAGE_FOUND :
					 PMCIMAGE_WRONG_CHECKSUM);
}

/* A kernel directory of this machine says nothing of the recording one. */
static char *
home_of(const struct pmcimage *image)
{
	char path[PATH_MAX];

	if (image->root != NULL)
		return (path_tidy(image->blob.name +
		    strlen(image->root->name)));
	snprintf(path, sizeof(path), "%s/%s", image->info.directory,
	    image->info.path);
	return (path_tidy(path));
}

bool
image_try(struct pmcimage *image, struct image_constraints wanted,
    const struct root *root, const char *path)
{
	enum pmcimage_status status = PMCIMAGE_FOUND;
	int error;

	if (image_is_found(image))
		return (true);
	if (!image_add_tried(image, root == NULL ? NULL : root->name, path))
		return (false);
	wanted.freebsd_only &= root != NULL && !root->is_from_user;
	if ((error = root_find(root, path, &image->blob)) == 0 &&
	    !wanted.is_jit)
		error = elf_read_layout(&image->blob, &image->layout);
	if (error != 0)
		status = status_of(error);
	else if (!wanted.is_jit)
		status = admit_file(image, wanted);
	if (error == ENOMEM ||
	    !image_set_status(image, status, error, image->blob.name))
		return (false);
	if (status != PMCIMAGE_FOUND) {
		blob_release(&image->blob);
		return (true);
	}
	image->root = root;
	return ((image->home = home_of(image)) != NULL);
}

bool
image_try_cache(struct pmcimage *image)
{
	struct cache_key key = cache_key_of(image->wanted.build_id,
	    &image->wanted.stamp);
	char path[PATH_MAX + 1];

	if (image->search->cache == NULL || key.text[0] == '\0')
		return (true);
	snprintf(path, sizeof(path), "%s/%s", image->search->cache, key.text);
	return (access(path, F_OK) != 0 ||
	    image_try(image, image->wanted, NULL, path));
}

bool
image_download(struct pmcimage *image, enum download_kind kind,
    const char *build_id, char **path)
{
	int error = download(&image->search->downloader, kind, build_id, path);

	if (error == 0 || error == ENOENT || error == ENOMEM)
		return (error != ENOMEM);
	return (image_add_flaw(image, PMCIMAGE_FLAW_DOWNLOAD, image->info.path,
	    error));
}

bool
image_try_download(struct pmcimage *image, enum download_kind kind)
{
	char *path = NULL;
	bool ok = image_is_found(image) ||
	    (image_download(image, kind, image->wanted.build_id, &path) &&
		(path == NULL || image_try(image, image->wanted, NULL, path)));

	free(path);
	return (ok);
}

bool
image_add_flaw(struct pmcimage *image, enum pmcimage_flaw_kind kind,
    const char *file, uint64_t value)
{
	struct pmcimage_flaw *flaw = &image->flaws[kind];

	if (flaw->file == NULL)
		*flaw = (struct pmcimage_flaw){ .file = strdup(file),
			.value = value };
	return (flaw->file != NULL);
}

bool
image_lock_and_add_flaw(struct pmcimage *image, enum pmcimage_flaw_kind kind,
    uint64_t value)
{
	bool ok;

	pthread_mutex_lock(&image->lock);
	ok = image_add_flaw(image, kind,
	    image->blob.name != NULL ? image->blob.name : image->info.path,
	    value);
	pthread_mutex_unlock(&image->lock);
	return (ok);
}

bool
pmcimage_flaw_of(struct pmcimage *image, enum pmcimage_flaw_kind kind,
    struct pmcimage_flaw *flaw)
{
	if (kind >= PMCIMAGE_FLAW_KINDS)
		return (false);
	pthread_mutex_lock(&image->lock);
	*flaw = image->flaws[kind];
	pthread_mutex_unlock(&image->lock);
	return (flaw->file != NULL);
}

const struct pmcimage_info *
pmcimage_info_of(const struct pmcimage *image)
{
	return (&image->info);
}

void
image_release(struct pmcimage *image)
{
	if (image->search == NULL)
		return; /* it was never started */
	for (size_t i = 0; i < image->sought_count; i++)
		free(image->sought[i]);
	for (size_t i = 0; i < PMCIMAGE_FLAW_KINDS; i++)
		free((char *)image->flaws[i].file);
	free(image->sought);
	free((char *)image->info.file);
	free(image->home);
	elf_layout_release(&image->layout);
	blob_release(&image->blob);
	blob_release(&image->debug);
	for (size_t i = 0; i < image->linked_count; i++) {
		free(image->linked[i].name);
		blob_release(&image->linked[i].blob);
	}
	free(image->linked);
	if (image->code != NULL)
		image->free_code(image->code);
	names_free(image->names);
	pthread_mutex_destroy(&image->lock);
}
