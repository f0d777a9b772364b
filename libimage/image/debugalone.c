/* Finds a debug file by its image's path, and checks it by its line tables. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "debugalone.h"
#include "debugfile.h"
#include "libpmclog/support/path.h"
#include "names.h"

/*
 * Three return addresses in four start a row, and in another build one in
 * seven. A function counts only so often, since a macro may make many calls.
 */
#define SCORE_MISS 1
#define SCORE_HIT (-2)
#define COUNTED_PER_FUNCTION 3

/* The total that refutes a file. Among many addresses, long runs are likelier.
 */
#define REFUTING 24
#define ADDRESSES_PER_POINT 128

struct attempt {
	struct pmcimage *image;
	struct image_constraints wanted;
	bool no_memory;
};

/* A place that has no such file is not listed among those that were searched.
 */
__attribute__((format(printf, 3, 4))) static void
try(struct attempt *attempt, const struct root *root, const char *format, ...)
{
	char path[PATH_MAX + 1]; /* so that a cut one is still too long */
	struct blob blob;
	va_list arguments;
	int error;

	if (attempt->no_memory || image_is_found(attempt->image))
		return;
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	error = root_find(root, path, &blob);
	blob_release(&blob);
	attempt->no_memory = error == ENOMEM ||
	    (error == 0 &&
		!image_try(attempt->image, attempt->wanted, root, path));
}

/* A directory that mirrors the recording machine's tree. */
static void
try_tree(struct attempt *attempt, const struct root *root, const char *top,
    const char *path)
{
	const char *id = attempt->wanted.build_id;

	try(attempt, root, "%s%s.debug", top, path);
	if (strlen(id) > 2)
		try(attempt, root, "%s/.build-id/%.2s/%s.debug", top, id,
		    id + 2);
}

/* Programs share names, so a name alone finds only what a build id can check.
 */
static void
try_path(struct attempt *attempt, const struct request *request,
    const char *path)
{
	const struct search *search = attempt->image->search;
	struct search_dirs roots = search_roots(search,
	    request->catalog == NULL);

	for (size_t i = 0; i < search->debug_dirs.count; i++) {
		const char *directory = search->debug_dirs.all[i].directory;

		try_tree(attempt, NULL, directory, path);
		if (attempt->wanted.in_kernel ||
		    attempt->wanted.build_id[0] != '\0')
			try(attempt, NULL, "%s/%s.debug", directory,
			    path_name(path));
	}
	for (size_t i = 0; i < roots.count; i++) {
		try_tree(attempt, roots.all[i].root, SYSTEM_DEBUG_DIR, path);
		try(attempt, roots.all[i].root, "%s.debug", path);
	}
}

static void
try_in(struct attempt *attempt, const struct request *request,
    const char *directory)
{
	char *joined, *path = NULL;

	if (asprintf(&joined, "%s/%s", directory, request->path) >= 0) {
		path = path_tidy(joined);
		free(joined);
	}
	if (path == NULL)
		attempt->no_memory = true;
	else
		try_path(attempt, request, path);
	free(path);
}

/* The debug file of a refused file is likely of that same wrong build. */
bool
debug_alone_seek(struct pmcimage *image, const struct request *request)
{
	struct attempt attempt = { .image = image, .wanted = request->wanted };
	const struct search *search = image->search;

	/* A stamp is that of the file itself. */
	attempt.wanted.stamp.size = 0;
	if (request->wanted.is_jit || image_is_found(image) ||
	    (image->info.status != PMCIMAGE_NOT_FOUND &&
		request->wanted.build_id[0] == '\0'))
		return (true);
	for (size_t i = 0;
	     request->wanted.in_kernel && i < search->kernel_dirs.count; i++)
		try(&attempt, search->kernel_dirs.all[i].root, "%s/%s.debug",
		    search->kernel_dirs.all[i].directory, image->info.name);
	for (size_t i = 0; i < search->mapped.count; i++) {
		const struct search_dir *spot = &search->mapped.all[i];
		const char *rest = path_under(request->path, spot->from);

		if (rest != NULL)
			try(&attempt, spot->root,
			    "%s" SYSTEM_DEBUG_DIR "%s.debug", spot->directory,
			    rest);
	}
	try_in(&attempt, request, request->directory);
	if (request->directory[0] != '\0')
		try_in(&attempt, request, "/boot/modules");
	return (!attempt.no_memory);
}

bool
row_check_is_possible(const struct pmcimage *image)
{
	struct elf_file file;
	int error = elf_file_open(&file, &image->blob);
	bool may_have_dwarf = error != 0 || debuginfo_is_in(&file);

	elf_file_close(&file);
	return (may_have_dwarf);
}

bool
row_check_add(struct row_check *check, struct pmcimage *image, uint64_t vaddr)
{
	struct names *names = names_of(image);
	enum row_verdict verdict = ROW_UNKNOWN;
	const struct symbol *symbol;
	bool ok;

	if (names == NULL)
		return (false);
	pthread_mutex_lock(&image->lock);
	if ((ok = names_read_dwarf(image, names)) && names->dwarf != NULL)
		ok = debuginfo_row_at(names->dwarf, vaddr, &verdict);
	pthread_mutex_unlock(&image->lock);
	symbol = symbols_find(&names->symbols, vaddr - 1);
	if (symbol != NULL && symbol->start != check->function) {
		check->function = symbol->start;
		check->hits = check->misses = 0;
	}
	if (verdict == ROW_STARTS && check->hits++ < COUNTED_PER_FUNCTION)
		check->total = MAX(check->total + SCORE_HIT, 0);
	if (verdict == ROW_CONTINUES && check->misses++ < COUNTED_PER_FUNCTION)
		check->total += SCORE_MISS;
	check->refutes |= (size_t)check->total >=
	    REFUTING + check->count / ADDRESSES_PER_POINT;
	return (ok);
}
