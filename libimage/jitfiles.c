/* Tries the set's directories, and then the files that the log notes. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "compat/hash.h"

#include "jitfiles.h"
#include "names.h"
#include "path.h"
#include "placer.h"

/* A dump comes first, since it has times. */
static const struct {
	const char *prefix, *suffix;
} kinds[] = { { "jit-", ".dump" }, { "perf-", ".map" } };

struct jit_file {
	char *path; /* or NULL */
	uint64_t size, crc;
};

struct jit_files {
	int32_t pid;
	struct jit_file by_kind[COUNT_OF(kinds)];
	UT_hash_handle hh;
};

static struct jit_files *
files_in(struct jit_files **table, int32_t pid)
{
	struct jit_files *files;

	HASH_FIND(hh, *table, &pid, sizeof(pid), files);
	if (files != NULL || (files = calloc(1, sizeof(*files))) == NULL)
		return (files);
	files->pid = pid;
	HASH_ADD(hh, *table, pid, sizeof(pid), files);
	if (HASH_ADDED(files))
		return (files);
	free(files);
	return (NULL);
}

static bool
is_of_kind(const char *name, size_t kind)
{
	size_t length = strlen(kinds[kind].prefix);

	return (strncmp(name, kinds[kind].prefix, length) == 0 &&
	    strcmp(name + length + strspn(name + length, "0123456789"),
		kinds[kind].suffix) == 0);
}

/* Only such names count, so that a log cannot have any file read as text. */
bool
jit_files_learn(struct jit_files **table, const struct note *note)
{
	struct jit_files *files;
	size_t kind = 0;

	while (kind < COUNT_OF(kinds) &&
	    !is_of_kind(path_name(note->text), kind))
		kind++;
	if (kind == COUNT_OF(kinds) || note->text[0] != '/')
		return (true);
	if ((files = files_in(table, note->pid)) == NULL)
		return (false);
	free(files->by_kind[kind].path);
	files->by_kind[kind] = (struct jit_file){ strdup(note->text),
		note->count, note->crc };
	return (files->by_kind[kind].path != NULL);
}

static struct pmcimage *
image_of(const struct placer *placer, const char *path)
{
	return (set_image(placer->set,
	    &(struct request){ path, "", { .is_jit = true },
		placer->catalog }));
}

static bool
choose_if_fit(const struct placer *placer, struct pmcimage *image,
    struct pmcimage **chosen)
{
	const struct names *names;

	if (image == NULL || !image_is_found(image))
		return (image != NULL);
	if ((names = names_of(image)) == NULL)
		return (false);
	if (names->jit.count == 0)
		return (true);
	if (names->jit.machine != MACHINE_OTHER &&
	    placer->machine != MACHINE_OTHER &&
	    names->jit.machine != placer->machine)
		return (image_lock_and_add_flaw(image, PMCIMAGE_FLAW_JIT_RECORD,
		    0));
	*chosen = image;
	return (true);
}

/* A later process with the same pid writes to the same path. */
static int
check_noted(struct pmcimage *image, const struct jit_file *file)
{
	struct pmclog_bytes bytes;
	uint64_t crc;
	int error;

	if (!image_is_found(image))
		return (image->info.errnum != 0 ? image->info.errnum : ENOENT);
	pthread_mutex_lock(&image->lock);
	error = blob_open_growing(&image->blob, &bytes);
	pthread_mutex_unlock(&image->lock);
	if (error != 0)
		return (error);
	if (!note_crc_of(bytes, file->size, &crc) || crc != file->crc)
		error = ESRCH;
	close(bytes.fd);
	return (error);
}

static bool
try_noted(const struct placer *placer, const struct jit_file *file,
    struct pmcimage **chosen)
{
	struct pmcimage *image = image_of(placer, file->path);
	int error;

	if (image == NULL)
		return (false);
	if ((error = check_noted(image, file)) == 0)
		return (choose_if_fit(placer, image, chosen));
	return (image_lock_and_add_flaw(image, PMCIMAGE_FLAW_UNREADABLE,
	    error));
}

bool
jit_files_choose(const struct placer *placer, int32_t pid,
    struct pmcimage **chosen)
{
	const struct jit_files *files;
	bool ok = true;

	*chosen = NULL;
	for (size_t i = 0; ok && *chosen == NULL && i < COUNT_OF(kinds); i++) {
		char name[32];

		snprintf(name, sizeof(name), "%s%" PRId32 "%s", kinds[i].prefix,
		    pid, kinds[i].suffix);
		if (seek_has_jit_file(set_search(placer->set), placer->catalog,
			name))
			ok = choose_if_fit(placer, image_of(placer, name),
			    chosen);
	}
	HASH_FIND(hh, placer->jit_files, &pid, sizeof(pid), files);
	for (size_t i = 0; ok && *chosen == NULL && i < COUNT_OF(kinds); i++)
		if (files != NULL && files->by_kind[i].path != NULL)
			ok = try_noted(placer, &files->by_kind[i], chosen);
	return (ok);
}

static void
free_files(struct jit_files *files)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		free(files->by_kind[i].path);
	free(files);
}

void
jit_files_release(struct jit_files **table)
{
	HASH_RELEASE(*table, free_files);
}
