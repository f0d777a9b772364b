/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes images from the lines of a manifest. */
#include <errno.h>
#include <string.h>

#include "compat/clock.h"
#include "libpmclog/input/manifest.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"

#include "catalog.h"
#include "linked.h"
#include "verdicts.h"

/* How many builds of one path are tried. */
#define NAMESAKES_MAX 256

/* Far above any command line's; it bounds the work for each fork. */
#define JAILS_MAX 1024

const char *const catalog_kinds[] = { "user", "kernel", "module", "jit", NULL };
const char *const catalog_statuses[] = { "found", "no-path", "not-found",
	"unreadable", "not-elf", "wrong-machine", "wrong-system", "wrong-build",
	"wrong-build-id", "unknown-root", "wrong-code", "changed",
	"wrong-checksum", NULL };
const char *const catalog_linkages[] = { "fixed", "movable", "relocatable",
	NULL };
const char *const catalog_machines[] = { "other", "x86", "powerpc", "arm",
	NULL };

struct listed {
	const char *kind, *path, *directory;
	const char *const *fields;
	uint64_t digest; /* in the first line of a path: of all its lines */
};

static const char *
text_of(const char *const *line, const char *key)
{
	const char *value = manifest_value(line, key);

	return (value == NULL ? "" : value);
}

/* The number of a key's word, or -1. */
static int
word_of(const char *const *line, const char *key, const char *const *words)
{
	for (int i = 0; words[i] != NULL; i++)
		if (strcmp(text_of(line, key), words[i]) == 0)
			return (i);
	return (-1);
}

static int
by_image(const struct listed *a, const struct listed *b)
{
	int order = strcmp(a->path, b->path);

	if (order == 0)
		order = strcmp(a->kind, b->kind);
	return (order != 0 ? order : strcmp(a->directory, b->directory));
}

static int
in_order(const void *left, const void *right)
{
	const struct listed *a = left, *b = right;
	int order = by_image(a, b);

	return (order != 0 ? order : COMPARE(a->fields, b->fields));
}

/* FNV-1a, over the text and its NUL. */
static uint64_t
digest_text(uint64_t digest, const char *text)
{
	do
		digest = (digest ^ (uint8_t)*text) * 0x100000001b3;
	while (*text++ != '\0');
	return (digest);
}

static int
by_name(const void *left, const void *right)
{
	const struct listed *a = left, *b = right;

	return (strcmp(a->path, b->path));
}

/* A member counts by its size and checksum, whatever it is called. */
static uint64_t
digest_member(uint64_t digest, const struct catalog *members, const char *name)
{
	const struct listed *member = members->count == 0 ?
	    NULL :
	    bsearch(&(struct listed){ .path = name }, members->lines,
		members->count, sizeof(*member), by_name);

	if (member == NULL || pmclog_file_member(members->log, name) == NULL)
		return (digest_text(digest, "damaged"));
	return (digest_text(digest_text(digest,
				text_of(member->fields, "size")),
	    text_of(member->fields, "crc32")));
}

/* Where a file was packed from does not change what it is. */
static uint64_t
digest_line(uint64_t digest, const struct catalog *members,
    const char *const *line)
{
	bool is_found = word_of(line, "status", catalog_statuses) ==
	    PMCIMAGE_FOUND;

	for (; *line != NULL; line++) {
		const char *own = manifest_field_value(*line, "member");
		const char *debug = manifest_field_value(*line, "debug_member");

		if (debug == NULL)
			debug = manifest_field_value(*line, "linked_member");
		if (own != NULL || debug != NULL)
			digest = digest_member(digest + (own == NULL), members,
			    own != NULL ? own : debug);
		else if (!is_found ||
		    (manifest_field_value(*line, "file") == NULL &&
			manifest_field_value(*line, "debug_file") == NULL &&
			manifest_field_value(*line, "linked_file") == NULL))
			digest = digest_text(digest, *line);
	}
	return (digest);
}

static bool
digest_paths(struct catalog *catalog)
{
	struct catalog members = { .log = catalog->log }; /* by their names */
	struct listed *first = catalog->lines;
	const char *const *line;
	bool ok = true;

	for (size_t i = 0;
	     ok && (line = pmclog_file_manifest(catalog->log, i)) != NULL;
	     i++) {
		struct listed member = { .path = text_of(line, "name"),
			.fields = line };

		ok = strcmp(line[0], "member") != 0 ||
		    ARRAY_ADD(members.lines, members.count, &member);
	}
	if (members.count > 0)
		qsort(members.lines, members.count, sizeof(*first), by_name);
	for (size_t i = 0; ok && i < catalog->count; i++) {
		if (by_name(first, &catalog->lines[i]) != 0)
			first = &catalog->lines[i];
		first->digest = digest_line(first->digest + 1 +
			catalog->tells_jails_apart,
		    &members, catalog->lines[i].fields);
	}
	catalog_release(&members);
	return (ok);
}

uint64_t
catalog_digest(const struct catalog *catalog, const char *path)
{
	size_t at;

	BISECT(at, 0, catalog->count,
	    strcmp(catalog->lines[at].path, path) < 0);
	if (at == catalog->count || strcmp(catalog->lines[at].path, path) != 0)
		return (1);
	return (catalog->lines[at].digest | 1);
}

bool
catalog_read(struct catalog *catalog, const struct pmclog_file *log, int fd)
{
	const char *const *line;
	struct listed listed;

	*catalog = (struct catalog){ .log = log, .fd = fd };
	for (size_t i = 0; (line = pmclog_file_manifest(log, i)) != NULL; i++) {
		catalog->tells_jails_apart |= strcmp(line[0], "jails") == 0;
		if (strcmp(line[0], "jail") == 0 &&
		    catalog->jail_count < JAILS_MAX &&
		    !ARRAY_ADD(catalog->jails, catalog->jail_count, &line))
			return (false);
		if (strcmp(line[0], "image") != 0)
			continue;
		listed = (struct listed){ .kind = text_of(line, "kind"),
			.path = text_of(line, "path"),
			.directory = text_of(line, "directory"),
			.fields = line };
		if (!ARRAY_ADD(catalog->lines, catalog->count, &listed))
			return (false);
		catalog->has_jit |= word_of(line, "kind", catalog_kinds) ==
		    PMCIMAGE_JIT;
	}
	if (catalog->count > 0)
		qsort(catalog->lines, catalog->count, sizeof(listed), in_order);
	return (digest_paths(catalog));
}

/* Gives the first line for an image, and returns how many there are. */
static size_t
find(const struct catalog *catalog, struct listed key,
    const struct listed **first)
{
	size_t low, count = 0;

	BISECT(low, 0, catalog->count,
	    by_image(&catalog->lines[low], &key) < 0);
	while (low + count < catalog->count && count < NAMESAKES_MAX &&
	    by_image(&catalog->lines[low + count], &key) == 0)
		count++;
	*first = count == 0 ? NULL : &catalog->lines[low];
	return (count);
}

bool
catalog_has_jit_file(const struct catalog *catalog, const char *name)
{
	const struct listed *first;

	return (find(catalog,
		    (struct listed){ .kind = catalog_kinds[PMCIMAGE_JIT],
			.path = name,
			.directory = "" },
		    &first) > 0);
}

static bool
is_for(const struct catalog *catalog, const struct listed *listed,
    bool is_jailed)
{
	return (!catalog->tells_jails_apart ||
	    (manifest_number(listed->fields, "jailed") != 0) == is_jailed);
}

bool
catalog_has_jailed_file(const struct catalog *catalog, const char *path)
{
	const struct listed *first;
	size_t count = find(catalog,
	    (struct listed){ .kind = catalog_kinds[PMCIMAGE_USER],
		.path = path,
		.directory = "" },
	    &first);

	for (size_t i = 0; i < count; i++)
		if (is_for(catalog, &first[i], true) &&
		    word_of(first[i].fields, "status", catalog_statuses) ==
			PMCIMAGE_FOUND)
			return (true);
	return (false);
}

bool
catalog_add_jails(const struct catalog *catalog, struct jail_roots *roots)
{
	for (size_t i = 0; i < catalog->jail_count && roots->count < JAILS_MAX;
	     i++)
		if (jail_roots_add(roots,
			(int32_t)manifest_number(catalog->jails[i], "pid"),
			text_of(catalog->jails[i], "root")) != 0)
			return (false);
	return (true);
}

static int
read_code(const char *const *line, struct elf_layout *layout)
{
	int error = 0;

	while (error == 0 && *++line != NULL) {
		const char *range = manifest_field_value(*line, "code");
		struct elf_segment code = { 0 };
		char *rest;

		if (range == NULL)
			continue;
		code.start = strtoull(range, &rest, 0);
		if (*rest == '-')
			code.end = strtoull(rest + 1, &rest, 0);
		if (*rest == '@')
			code.offset = strtoull(rest + 1, NULL, 0);
		error = elf_layout_add_code(layout, code);
	}
	return (error == 0 && layout->code_count == 0 ? ENOEXEC : error);
}

/* Returns 0, ENOEXEC or ENOMEM. */
static int
read_layout(const char *const *line, struct elf_layout *layout)
{
	const char *interpreter = manifest_value(line, "interpreter");
	int linkage = word_of(line, "linkage", catalog_linkages);
	int machine = word_of(line, "machine", catalog_machines);

	if (linkage < 0 || machine < 0)
		return (ENOEXEC);
	*layout = (struct elf_layout){ .linkage = linkage,
		.machine = machine,
		.word_size = manifest_number(line, "word_size") == 4 ? 4 : 8,
		.big_endian = manifest_number(line, "big_endian") != 0,
		.for_freebsd = true,
		.entry = manifest_number(line, "entry"),
		.lowest = manifest_number(line, "lowest") };
	snprintf(layout->build_id, sizeof(layout->build_id), "%s",
	    text_of(line, "build_id"));
	if (interpreter != NULL &&
	    (layout->interpreter = strdup(interpreter)) == NULL)
		return (ENOMEM);
	return (read_code(line, layout));
}

/* Messages call a member by the file that it was packed from. */
static bool
take_member(const struct catalog *catalog, struct pmcimage *image,
    const char *member, const char *file, struct blob *blob)
{
	const struct pmclog_bytes *bytes;

	if (member == NULL)
		return (true);
	if ((bytes = pmclog_file_member(catalog->log, member)) == NULL)
		return (image_add_flaw(image, PMCIMAGE_FLAW_UNREADABLE, file,
		    EBADMSG));
	*blob = (struct blob){ .name = strdup(file),
		.is_member = true,
		.bytes = { .fd = catalog->fd,
		    .offset = bytes->offset,
		    .size = bytes->size } };
	return (blob->name != NULL);
}

/* Each has three fields in a row: its name, its file and its member. */
static bool
take_linked_files(const struct catalog *catalog, struct pmcimage *image,
    const char *const *line)
{
	for (; line[0] != NULL && line[1] != NULL && line[2] != NULL; line++) {
		const char *name = manifest_field_value(line[0], "linked_name");
		const char *file = manifest_field_value(line[1], "linked_file");
		struct blob blob = { .name = NULL };

		if (name != NULL && file != NULL &&
		    (!take_member(catalog, image,
			 manifest_field_value(line[2], "linked_member"), file,
			 &blob) ||
			(blob.name != NULL &&
			    !linked_file_add(image, name, &blob))))
			return (false);
	}
	return (true);
}

static bool
take_files(const struct catalog *catalog, struct pmcimage *image,
    const char *const *line)
{
	uint64_t modified = manifest_number(line, "modified");

	image->is_packed = true;
	if ((image->home = path_tidy(text_of(line, "home"))) == NULL ||
	    !verdicts_read(image, line) ||
	    !take_member(catalog, image, manifest_value(line, "member"),
		text_of(line, "file"), &image->blob))
		return (false);
	image->blob.modified = (struct timespec){ .tv_sec = (time_t)(modified /
						      NANOSECONDS),
		.tv_nsec = (long)(modified % NANOSECONDS) };
	return (take_member(catalog, image,
		    manifest_value(line, "debug_member"),
		    text_of(line, "debug_file"), &image->debug) &&
	    take_linked_files(catalog, image, line));
}

/* Only a line that stands for a stamp has one. */
static bool
has_stamp(const char *const *line, const struct file_stamp *stamp)
{
	return (stamp->size == 0 ||
	    (manifest_number(line, "logged_size") == stamp->size &&
		manifest_number(line, "logged_crc32") == stamp->crc));
}

static bool
try_found(const struct catalog *catalog, struct pmcimage *image,
    struct image_constraints wanted, const char *const *line)
{
	enum pmcimage_status status = PMCIMAGE_FOUND;
	int error = wanted.is_jit ? 0 : read_layout(line, &image->layout);

	if (error != 0)
		status = PMCIMAGE_NOT_ELF;
	else if (!has_stamp(line, &wanted.stamp))
		status = PMCIMAGE_WRONG_CHECKSUM;
	else if (!wanted.is_jit)
		status = image_admit(image, wanted);
	if (error == ENOMEM ||
	    !image_set_status(image, status, error, text_of(line, "file")))
		return (false);
	image->is_logged_build = status == PMCIMAGE_FOUND &&
	    wanted.stamp.size != 0;
	return (status != PMCIMAGE_FOUND || take_files(catalog, image, line));
}

/* Says again why the image was not found when the archive was made. */
static bool
repeat_absence(struct pmcimage *image, int status, const char *const *line)
{
	const char *place;

	for (const char *const *field = line + 1; *field != NULL; field++)
		if ((place = manifest_field_value(*field, "sought")) != NULL &&
		    !image_add_tried(image, NULL, place))
			return (false);
	snprintf(image->layout.build_id, sizeof(image->layout.build_id), "%s",
	    text_of(line, "build_id"));
	return (image_set_status(image, MAX(status, PMCIMAGE_NOT_FOUND),
	    (int)(manifest_number(line, "errno") % 256),
	    text_of(line, "file")));
}

bool
catalog_repeat_jit_flaws(const struct catalog *catalog, struct pmcimage *image)
{
	const struct listed *first;
	bool ok;

	if (find(catalog,
		(struct listed){ .kind = catalog_kinds[PMCIMAGE_JIT],
		    .path = image->info.path,
		    .directory = "" },
		&first) == 0)
		return (true);
	pthread_mutex_lock(&image->lock);
	ok = verdicts_read(image, first->fields);
	pthread_mutex_unlock(&image->lock);
	return (ok);
}

bool
catalog_try(const struct catalog *catalog, struct pmcimage *image,
    struct image_constraints wanted)
{
	const struct listed *first;
	size_t count = find(catalog,
	    (struct listed){ .kind = catalog_kinds[image->info.kind],
		.path = image->info.path,
		.directory = image->info.directory },
	    &first);
	bool ok = true;

	for (size_t i = 0; ok && i < count && !image_is_found(image); i++) {
		int status = word_of(first[i].fields, "status",
		    catalog_statuses);

		if (!is_for(catalog, &first[i], wanted.is_jailed))
			continue;
		/* The search goes on, and gives that status again. */
		if (status == PMCIMAGE_UNKNOWN_ROOT)
			status = PMCIMAGE_NOT_FOUND;
		if (status == PMCIMAGE_FOUND)
			ok = try_found(catalog, image, wanted, first[i].fields);
		else if (image->sought_count == 0)
			ok = repeat_absence(image, status, first[i].fields);
	}
	if (ok && image->sought_count == 0)
		ok = image_add_tried(image, "archive:", image->info.path);
	return (ok);
}

void
catalog_release(struct catalog *catalog)
{
	free(catalog->lines);
	free(catalog->jails);
}
