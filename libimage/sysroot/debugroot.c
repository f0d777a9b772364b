/* SPDX-License-Identifier: BSD-2-Clause */
/* Tells a root that holds only debug files from a machine's tree. */
#include <sys/types.h>

#include <errno.h>
#include <fts.h>
#include <string.h>

#include "compat/host.h"
#include "libimage/elf/elffile.h"
#include "libpmclog/support/path.h"

#include "root.h"
#include "tarball.h"

/* A tree with more files than this that are not ELF is a machine's. */
#define OTHER_FILES_MAX 1000

struct file_counts {
	size_t debug, code, other;
	bool out_of_memory;
};

static bool
has_debug_name(const char *path)
{
	static const char *const suffixes[] = { ".debug", ".symbols", ".dwo",
		".dwp" };
	const char *suffix = strrchr(path, '.');

	for (size_t i = 0; suffix != NULL && i < nitems(suffixes); i++)
		if (strcmp(suffix, suffixes[i]) == 0)
			return (true);
	return (strstr(path, "/.dwz/") != NULL);
}

/* dwz's shared file has no code, and a library may have only data. */
static bool
is_debug_file(const struct elf_file *file)
{
	if (file->code_count > 0)
		return (!file->code[0].has_bytes);
	return (elf_file_section_of_type(file, SHT_DYNAMIC) == NULL &&
	    elf_file_section(file, ".debug_str") != NULL);
}

static void
count_by_contents(struct file_counts *counts, const struct root *root,
    const char *path)
{
	struct elf_file file = { .bytes.fd = -1 };
	struct blob blob;
	int error = root_find(root, path, &blob);

	if (error == 0)
		error = elf_file_open(&file, &blob);
	counts->out_of_memory |= error == ENOMEM;
	if (error != 0)
		counts->other++;
	else if (is_debug_file(&file))
		counts->debug++;
	else
		counts->code++;
	elf_file_close(&file);
	blob_release(&blob);
}

/*
 * Returns whether the answer is still open. Packages of debug files may have
 * source.
 */
static bool
count_file(struct file_counts *counts, const struct root *root,
    const char *path)
{
	if (has_debug_name(path))
		counts->debug++;
	else if (path_under(path, "/usr/src") == NULL)
		count_by_contents(counts, root, path);
	return (counts->code == 0 && counts->other <= OTHER_FILES_MAX &&
	    !counts->out_of_memory);
}

/* In this order a machine's tree shows a program at once, in /bin. */
static int
by_name(FTS_COMPARED a, FTS_COMPARED b)
{
	return (strcmp((*a)->fts_name, (*b)->fts_name));
}

static void
count_directory(struct file_counts *counts, const struct root *root)
{
	char *top[] = { root->name, NULL };
	FTS *walk = fts_open(top, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
	    by_name);
	const FTSENT *entry;

	counts->out_of_memory |= walk == NULL && errno == ENOMEM;
	if (walk == NULL)
		return;
	while ((entry = fts_read(walk)) != NULL) {
		const char *path = entry->fts_path + strlen(root->name);

		if (entry->fts_info == FTS_DNR)
			counts->other += OTHER_FILES_MAX + 1;
		if (entry->fts_info == FTS_F && !count_file(counts, root, path))
			break;
	}
	fts_close(walk);
}

int
root_has_only_debug_files(const struct root *root, bool *answer)
{
	struct file_counts counts = { 0 };
	const char *path = NULL;

	if (root->tarball != NULL)
		while ((path = tarball_next_elf(root->tarball, path)) != NULL &&
		    count_file(&counts, root, path))
			continue;
	else if (root->name[0] != '\0')
		count_directory(&counts, root);
	*answer = counts.debug > 0 && counts.code == 0 &&
	    counts.other <= OTHER_FILES_MAX;
	return (counts.out_of_memory ? ENOMEM : 0);
}
