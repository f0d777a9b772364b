/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Searches for debug files, and checks each by its build id, CRC or line
 * tables.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "libimage/elf/elflayout.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/path.h"

#include "debugfile.h"
#include "names.h"

/*
 * Three return addresses in four start a row, and in another build one in
 * seven. A function counts only so often, since a macro may make many calls.
 */
#define SCORE_MISS 1
#define SCORE_HIT (-2)
#define COUNTED_PER_FUNCTION 3

/*
 * The total that refutes a file. Among many addresses, long runs are likelier.
 */
#define REFUTING 24
#define ADDRESSES_PER_POINT 128

struct attempt {
	struct pmcimage *image;
	struct image_constraints wanted;
	bool out_of_memory;
};

/*
 * A place that has no such file is not listed among those that were searched.
 */
__attribute__((format(printf, 3, 4))) static void
try(struct attempt *attempt, const struct root *root, const char *format, ...)
{
	char path[PATH_MAX + 1]; /* so that a cut one is still too long */
	struct blob blob;
	va_list arguments;
	int error;

	if (attempt->out_of_memory || image_is_found(attempt->image))
		return;
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	error = root_find(root, path, &blob);
	blob_release(&blob);
	attempt->out_of_memory = error == ENOMEM ||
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

/*
 * Programs share names, so a name alone finds only what a build id can check.
 */
static void
try_path(struct attempt *attempt, const struct image_request *request,
    const char *path)
{
	const struct search *search = attempt->image->search;
	struct search_dirs roots = search_debug_roots(search,
	    request->catalog == NULL);

	for (size_t i = 0; i < search->debug_dirs.count; i++) {
		const char *directory = search->debug_dirs.all[i].directory;
		const struct root *root = search->debug_dirs.all[i].root;

		if (root != NULL)
			try(attempt, root, "%s", path);
		try_tree(attempt, root, directory, path);
		if (attempt->wanted.in_kernel ||
		    attempt->wanted.build_id[0] != '\0')
			try(attempt, root, "%s/%s.debug", directory,
			    path_name(path));
	}
	for (size_t i = 0; i < roots.count; i++) {
		try_tree(attempt, roots.all[i].root, SYSTEM_DEBUG_DIR, path);
		try(attempt, roots.all[i].root, "%s.debug", path);
	}
}

static void
try_in(struct attempt *attempt, const struct image_request *request,
    const char *directory)
{
	char *joined, *path = NULL;

	if (asprintf(&joined, "%s/%s", directory, request->path) >= 0) {
		path = path_tidy(joined);
		free(joined);
	}
	if (path == NULL)
		attempt->out_of_memory = true;
	else
		try_path(attempt, request, path);
	free(path);
}

/* The debug file of a refused file is likely of that same wrong build. */
bool
debug_file_find_alone(struct pmcimage *image,
    const struct image_request *request)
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
	return (!attempt.out_of_memory);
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
	if ((ok = names_read_dwarf(image, names)) && names->dwarf != NULL)
		ok = debuginfo_row_at(names->dwarf, vaddr, &verdict);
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

#define NO_FLAW PMCIMAGE_FLAW_KINDS

struct hunt {
	struct pmcimage *image;
	const struct elf_file *own;
	struct debug_link link;
	char *directory; /* of the image's home */
	enum pmcimage_flaw_kind refusal;
	char *refused; /* the first file that was */
	bool out_of_memory;
};

/*
 * Stripping may change the types of sections, and so the layout of a module.
 * Its sections of code stay the same and in order.
 */
int
debug_file_open(struct elf_file *file, const struct blob *blob,
    const struct elf_file *own)
{
	int error = elf_file_open(file, blob);

	if (error != 0 || file->section_count == 0)
		return (error != 0 ? error : ENOEXEC);
	if (file->header.e_machine != own->header.e_machine ||
	    file->header.e_type != own->header.e_type)
		return (EXDEV);
	if (own->section_count == 0)
		return (0);
	if (file->code_count != own->code_count)
		return (EXDEV);
	for (size_t i = 0; i < file->code_count; i++) {
		struct elf_code *code = &file->code[i];

		if (own->header.e_type == ET_REL)
			code->vaddr = code->section->vaddr = own->code[i].vaddr;
		if (code->vaddr != own->code[i].vaddr ||
		    code->size != own->code[i].size)
			return (EXDEV);
	}
	return (0);
}

/* Equal ids spare the CRC, which would take longer than all other reading. */
static enum pmcimage_flaw_kind
check(const struct hunt *hunt, const struct elf_file *file, int error)
{
	const char *wanted = hunt->image->layout.build_id;
	struct elf_notes notes;
	bool has_ids;
	uint32_t crc;

	if (error != 0 && error != EXDEV)
		return (PMCIMAGE_FLAW_DEBUG_DAMAGED);
	notes = elf_read_notes(file);
	has_ids = wanted[0] != '\0' && notes.build_id[0] != '\0';
	if (has_ids && strcmp(wanted, notes.build_id) != 0)
		return (PMCIMAGE_FLAW_DEBUG_BUILD_ID);
	if (hunt->link.name[0] != '\0' && !has_ids &&
	    (!io_crc32(file->bytes, &crc) || crc != hunt->link.crc))
		return (PMCIMAGE_FLAW_DEBUG_CRC);
	if (error == EXDEV || (hunt->own->section_count == 0 && !has_ids))
		return (PMCIMAGE_FLAW_DEBUG_LAYOUT);
	return (NO_FLAW);
}

static void
try_blob(struct hunt *hunt, const struct root *root, struct blob *blob)
{
	enum pmcimage_flaw_kind flaw;
	struct elf_file file;
	int error = debug_file_open(&file, blob, hunt->own);

	hunt->out_of_memory |= error == ENOMEM;
	if ((flaw = check(hunt, &file, error)) == NO_FLAW) {
		hunt->image->debug = *blob;
		hunt->image->debug_root = root;
		blob->name = NULL;
	} else if (hunt->refused == NULL) {
		hunt->refusal = flaw;
		hunt->refused = blob->name;
		blob->name = NULL;
	}
	elf_file_close(&file);
}

__attribute__((format(printf, 3, 4))) static void
try_debug_path(struct hunt *hunt, const struct root *root, const char *format,
    ...)
{
	char path[PATH_MAX + 1]; /* so that a cut one is still too long */
	struct blob blob;
	va_list arguments;
	int error;

	if (hunt->out_of_memory || hunt->image->debug.name != NULL)
		return;
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	error = root_find(root, path, &blob);
	hunt->out_of_memory |= error == ENOMEM;
	if (error == 0 && !blob_equals(&blob, &hunt->image->blob) &&
	    (hunt->refused == NULL || strcmp(hunt->refused, blob.name) != 0))
		try_blob(hunt, root, &blob);
	blob_release(&blob);
}

/* A directory that mirrors the recording machine's tree. */
static void
try_debug_tree(struct hunt *hunt, const struct root *root, const char *top)
{
	const struct pmcimage *image = hunt->image;
	const char *id = image->layout.build_id;
	char *logged = path_tidy(image->info.path);

	hunt->out_of_memory |= logged == NULL;
	try_debug_path(hunt, root, "%s%s.debug", top, image->home);
	if (logged != NULL && strcmp(logged, image->home) != 0)
		try_debug_path(hunt, root, "%s%s.debug", top, logged);
	if (hunt->link.name[0] != '\0')
		try_debug_path(hunt, root, "%s%s/%s", top, hunt->directory,
		    hunt->link.name);
	if (strspn(id, "0123456789abcdef") == strlen(id) && strlen(id) > 2)
		try_debug_path(hunt, root, "%s/.build-id/%.2s/%s.debug", top,
		    id, id + 2);
	free(logged);
}

/* Any directory above the file may be a jail's root, with its own tree. */
static void
try_jail_trees(struct hunt *hunt, const struct root *root)
{
	const char *home = hunt->image->home;

	for (const char *rest = home[0] == '\0' ? NULL : strchr(home + 1, '/');
	     rest != NULL; rest = strchr(rest + 1, '/'))
		try_debug_path(hunt, root, "%.*s" SYSTEM_DEBUG_DIR "%s.debug",
		    (int)(rest - home), home, rest);
}

/* A directory that holds debug files by their names alone. */
static void
try_directory(struct hunt *hunt, const struct root *root, const char *directory)
{
	const char *name = path_name(hunt->image->home);

	if (hunt->link.name[0] != '\0') {
		try_debug_path(hunt, root, "%s/%s", directory, hunt->link.name);
		try_debug_path(hunt, root, "%s/.debug/%s", directory,
		    hunt->link.name);
	}
	try_debug_path(hunt, root, "%s/%s.debug", directory, name);
	try_debug_path(hunt, root, "%s/%s.symbols", directory, name);
}

/* A root of debug files may have them under the names of their programs. */
static void
try_debug_dir(struct hunt *hunt, const struct search_dir *given)
{
	try_debug_tree(hunt, given->root, given->directory);
	try_directory(hunt, given->root, given->directory);
	if (given->root == NULL)
		return;
	try_debug_tree(hunt, given->root, SYSTEM_DEBUG_DIR);
	try_debug_path(hunt, given->root, "%s", hunt->image->home);
	try_debug_path(hunt, given->root, "/%s", path_name(hunt->image->home));
}

static void
try_everywhere(struct hunt *hunt)
{
	const struct pmcimage *image = hunt->image;
	struct search_dirs given = image->search->debug_dirs;
	struct search_dirs roots = search_debug_roots(image->search,
	    !image->is_packed);
	struct cache_key key = cache_key_of(image->wanted.build_id,
	    &image->wanted.stamp);
	char *beside;

	if (image->search->cache != NULL && image->is_logged_build)
		try_debug_path(hunt, NULL, "%s/%s.debug", image->search->cache,
		    key.text);
	for (size_t i = 0; i < given.count; i++)
		try_debug_dir(hunt, &given.all[i]);
	if (image->root != NULL) {
		try_debug_tree(hunt, image->root, SYSTEM_DEBUG_DIR);
		try_directory(hunt, image->root, hunt->directory);
		try_jail_trees(hunt, image->root);
	} else if (!image->is_packed) {
		hunt->out_of_memory |=
		    (beside = path_directory(image->blob.name)) == NULL;
		if (beside != NULL)
			try_directory(hunt, NULL, beside);
		free(beside);
	}
	for (size_t i = 0; i < roots.count; i++) {
		if (roots.all[i].root == image->root)
			continue;
		try_debug_tree(hunt, roots.all[i].root, SYSTEM_DEBUG_DIR);
		try_directory(hunt, roots.all[i].root, hunt->directory);
	}
}

static void
try_everywhere_and_download(struct hunt *hunt)
{
	struct pmcimage *image = hunt->image;
	char *path;

	try_everywhere(hunt);
	if (hunt->out_of_memory || image->debug.name != NULL)
		return;
	hunt->out_of_memory = !image_download(image, DOWNLOAD_DEBUG_FILE,
	    image->layout.build_id, &path);
	if (path != NULL)
		try_debug_path(hunt, NULL, "%s", path);
	free(path);
}

static void
try_debug_roots(struct hunt *hunt)
{
	struct search_dirs given = hunt->image->search->debug_dirs;

	for (size_t i = 0; i < given.count; i++)
		if (given.all[i].root != NULL)
			try_debug_dir(hunt, &given.all[i]);
}

static bool
hunt_in(struct pmcimage *image, const struct elf_file *own,
    void (*try_places)(struct hunt *hunt))
{
	struct hunt hunt = { .image = image,
		.own = own,
		.link = elf_read_debug_link(own),
		.directory = path_directory(image->home) };

	if (hunt.directory == NULL)
		return (false);
	try_places(&hunt);
	if (image->debug.name == NULL && hunt.refused != NULL &&
	    !image_add_flaw(image, hunt.refusal, hunt.refused, 0))
		hunt.out_of_memory = true;
	free(hunt.directory);
	free(hunt.refused);
	return (!hunt.out_of_memory);
}

bool
debug_file_find(struct pmcimage *image, const struct elf_file *own)
{
	return (hunt_in(image, own, try_everywhere));
}

bool
debug_file_find_or_download(struct pmcimage *image, const struct elf_file *own)
{
	return (hunt_in(image, own, try_everywhere_and_download));
}

/* Sets `*differs` if the roots' debug file does not fit this machine's file. */
static bool
compare_host_file(struct pmcimage *copy, const char *path, bool *differs)
{
	struct elf_file own = { .bytes.fd = -1 };
	int error = 0;
	bool ok = image_try(copy, copy->wanted,
	    search_roots(copy->search, true).all[0].root, path);

	if (ok && image_is_found(copy) &&
	    (error = elf_file_open(&own, &copy->blob)) == 0)
		ok = hunt_in(copy, &own, try_debug_roots);
	elf_file_close(&own);
	*differs = !image_is_found(copy) &&
	    copy->info.status != PMCIMAGE_NOT_FOUND;
	for (int kind = 0; kind < PMCIMAGE_FLAW_KINDS; kind++)
		*differs |= copy->flaws[kind].file != NULL;
	return (ok && error != ENOMEM);
}

/* A logged build id tells which of the two is right. */
bool
debug_file_find_before_host(struct pmcimage *image,
    const struct image_request *request, const char *path)
{
	const struct search *search = image->search;
	struct image_constraints wanted = request->wanted;
	struct pmcimage copy = { .search = NULL };
	bool ok, differs = false;

	if (image_is_found(image) || request->catalog != NULL ||
	    wanted.build_id[0] != '\0' || search->roots.count > 0 ||
	    search_given_roots(search).count == 0)
		return (true);
	wanted.refusals = 0;
	ok = image_init(&copy, request->path, request->directory, wanted,
		 search) &&
	    compare_host_file(&copy, path, &differs);
	image_release(&copy);
	return (ok && (!differs || debug_file_find_alone(image, request)));
}
