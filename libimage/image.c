/* Judges the files that could be an image, and reads symbols on first use. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "compat/array.h"

#include "image.h"
#include "root.h"

static bool
is_module_name(const char *name)
{
	size_t length = strlen(name);

	return (length > 3 && strcmp(name + length - 3, ".ko") == 0);
}

bool
image_init(struct pmcimage *image, const char *path, bool in_kernel,
    pthread_mutex_t *lock)
{
	const char *slash = strrchr(path, '/');
	struct pmcimage_info *info = &image->info;

	info->path = path;
	info->name = slash == NULL ? path : slash + 1;
	if (in_kernel)
		info->kind = is_module_name(path) ? PMCIMAGE_MODULE :
						    PMCIMAGE_KERNEL;
	info->status = PMCIMAGE_NOT_FOUND;
	image->lock = lock;
	atomic_init(&image->has_symbols, false);
	image->sought = calloc(1, sizeof(char *));
	info->sought = (const char *const *)image->sought;
	return (image->sought != NULL);
}

static bool
note_sought(struct pmcimage *image, const char *root, const char *path)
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
static enum pmcimage_status
judge(const struct elf_layout *layout, struct wanted wanted)
{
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
	return (wanted.misfit ? PMCIMAGE_WRONG_BUILD : PMCIMAGE_FOUND);
}

static enum pmcimage_status
status_of(int errnum)
{
	if (errnum == ENOENT || errnum == ENOTDIR || errnum == ENAMETOOLONG)
		return (PMCIMAGE_NOT_FOUND);
	return (errnum == ENOEXEC ? PMCIMAGE_NOT_ELF : PMCIMAGE_UNREADABLE);
}

static int
read_layout(const char *file, struct elf_layout *layout)
{
	int fd = root_open_regular(file), error;

	if (fd < 0)
		return (errno);
	error = elf_read_layout(fd, layout);
	close(fd);
	return (error);
}

bool
image_try(struct pmcimage *image, struct wanted wanted, const char *root,
    const char *path)
{
	struct pmcimage_info *info = &image->info;
	enum pmcimage_status status;
	char file[PATH_MAX] = "";
	int error;

	if (image_is_found(image))
		return (true);
	if (!note_sought(image, root, path))
		return (false);
	if ((error = root_resolve(root, path, file)) == 0)
		error = read_layout(file, &image->layout);
	status = error != 0 ? status_of(error) : judge(&image->layout, wanted);
	if (status != PMCIMAGE_FOUND)
		elf_layout_release(&image->layout);
	/* Of the files that will not do, the first explains the most. */
	if (status == PMCIMAGE_FOUND ||
	    (status != PMCIMAGE_NOT_FOUND && info->file == NULL)) {
		free((char *)info->file);
		if ((info->file = strdup(file)) == NULL)
			return (false);
		info->status = status;
		info->errnum = error;
	}
	return (error != ENOMEM);
}

void
image_release(struct pmcimage *image)
{
	for (size_t i = 0; i < image->sought_count; i++)
		free(image->sought[i]);
	free(image->sought);
	free((char *)image->info.file);
	elf_layout_release(&image->layout);
	symbols_release(&image->symbols);
}

const struct pmcimage_info *
pmcimage_info_of(const struct pmcimage *image)
{
	return (&image->info);
}

/* A file that has gone bad costs only its own names. */
static bool
read_symbols(struct pmcimage *image)
{
	int fd = root_open_regular(image->info.file), error = 0;

	if (fd >= 0) {
		error = elf_read_symbols(fd, &image->symbols);
		close(fd);
	}
	if (error == ENOMEM) {
		symbols_release(&image->symbols);
		return (false);
	}
	symbols_finish(&image->symbols);
	return (true);
}

int
pmcimage_symbol_at(struct pmcimage *image, uint64_t vaddr,
    struct pmcimage_symbol *symbol)
{
	const struct pmcimage_symbol *found;

	if (!image_is_found(image))
		return (0);
	if (!image->has_symbols) {
		pthread_mutex_lock(image->lock);
		if (!image->has_symbols)
			image->has_symbols = read_symbols(image);
		pthread_mutex_unlock(image->lock);
	}
	if (!image->has_symbols) {
		errno = ENOMEM;
		return (-1);
	}
	if ((found = symbols_find(&image->symbols, vaddr)) == NULL)
		return (0);
	*symbol = *found;
	return (1);
}
