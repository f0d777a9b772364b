/* SPDX-License-Identifier: BSD-2-Clause */
/* Collects the constraints that a log puts on its files. */
#include <ctype.h>
#include <stdio.h>

#include "compat/clock.h"
#include "compat/host.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/support/path.h"

#include "bias_context.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

/* Where each machine's kernel is linked. */
#define AMD64_KERNEL 0xffffffff80000000
#define ARM64_KERNEL 0xffff000000000000

/* What identifies the file that ran. Both may be empty. */
struct build {
	char id[BUILD_ID_MAX + 1];
	struct file_stamp stamp;
};

struct known_build {
	struct build first, current;
	UT_hash_handle hh;
	char path[];
};

static enum machine
machine_called(const char *architecture)
{
	if (architecture == NULL)
		return (MACHINE_OTHER);
	if (strcmp(architecture, "amd64") == 0 ||
	    strcmp(architecture, "i386") == 0)
		return (MACHINE_X86);
	if (strncmp(architecture, "powerpc", strlen("powerpc")) == 0)
		return (MACHINE_POWERPC);
	return (strncmp(architecture, "arm", strlen("arm")) == 0 ?
		MACHINE_ARM :
		MACHINE_OTHER);
}

bool
context_init(struct bias_context *context, struct pmcimage_set *set,
    const struct catalog *catalog, const struct pmclog_part *part)
{
	const struct jail_roots *given = &set_search(set)->jails;
	uint64_t second = part->tsc_freq != 0 ? part->tsc_freq : NANOSECONDS;

	*context = (struct bias_context){ .set = set,
		.catalog = catalog,
		.part = part,
		.machine = machine_called(part->architecture),
		.jails.listing_gap = part->in_file_order ? UINT64_MAX :
							   second / 20,
		.jails.only_given = part->is_annotated };
	if ((context->check = malloc(sizeof(*context->check))) == NULL)
		return (false);
	*context->check = (struct image_check){ .set = set,
		.catalog = catalog,
		.part = part };
	for (size_t i = 0; i < given->count; i++)
		if (jail_roots_add(&context->jails.given, given->all[i].pid,
			given->all[i].path) != 0)
			return (false);
	return (catalog == NULL ||
	    catalog_add_jails(catalog, &context->jails.given));
}

/* Copies the digits that text starts with, and returns what follows them. */
static const char *
take_build_id(char id[BUILD_ID_MAX + 1], const char *text)
{
	size_t length = strspn(text, HEX_DIGITS);

	memset(id, 0, BUILD_ID_MAX + 1);
	for (size_t i = 0; i < length && i < BUILD_ID_MAX; i++)
		id[i] = (char)tolower((unsigned char)text[i]);
	return (text + length);
}

static struct known_build *
build_of(const struct bias_context *context, const char *path)
{
	struct known_build *build;

	HASH_FIND_STR(context->builds, path, build);
	return (build);
}

/* Returns false if the note is of another kind. */
static bool
take_noted_build(struct build *build, const struct pmclog_note *note)
{
	if (note->kind != PMCLOG_NOTE_BUILD_ID &&
	    note->kind != PMCLOG_NOTE_FILE)
		return (false);
	take_build_id(build->id, note->word);
	build->stamp = (struct file_stamp){ .size = note->count,
		.inode = note->inode,
		.changed = note->changed,
		.crc = note->crc };
	return (true);
}

static bool
learn_build(struct bias_context *context, const char *path,
    const struct build *first)
{
	struct known_build *build;

	if (build_of(context, path) != NULL)
		return (true);
	if ((build = calloc(1, sizeof(*build) + strlen(path) + 1)) == NULL)
		return (false);
	memcpy(build->path, path, strlen(path) + 1);
	build->first = *first;
	HASH_ADD_STR(context->builds, path, build);
	if (HASH_ADDED(build))
		return (true);
	free(build);
	return (false);
}

/* A log of software events names no CPU, but its kernel's address tells. */
static bool
learn_kernel(struct bias_context *context, const struct pmclog_record *map_in)
{
	const char *path = map_in->text;
	struct build build = { .id = "" };

	if (strcmp(path_name(path), "kernel") == 0 ||
	    path_under(path, "/boot") != NULL)
		context->maps_freebsd_kernel = true;
	if (path_is_module(path))
		return (true);
	if (context->machine == MACHINE_OTHER && map_in->start >= AMD64_KERNEL)
		context->machine = MACHINE_X86;
	if (context->machine == MACHINE_OTHER &&
	    map_in->start >> 32 == ARM64_KERNEL >> 32)
		context->machine = MACHINE_ARM;
	if (*take_build_id(build.id, context->part->kernel_build_id) == '\0' &&
	    build.id[0] != '\0' && !learn_build(context, path, &build))
		return (false);
	if (context->kernel_directory != NULL || path[0] != '/')
		return (true);
	context->kernel_directory = path_name(path) == path + 1 ?
	    strdup("/") :
	    path_directory(path);
	return (context->kernel_directory != NULL);
}

bool
context_learn(struct bias_context *context, const struct pmclog_record *record)
{
	struct pmclog_note note = note_of(record);
	struct build build;

	if (context->part->system[0] == '\0' &&
	    !jails_learn(&context->jails, record))
		return (false);
	if (take_noted_build(&build, &note))
		return (learn_build(context, note.text, &build));
	if (note.kind == PMCLOG_NOTE_SYMBOL)
		return (noted_learn(&context->noted, &note));
	context->notes_jit_files |= note.kind == PMCLOG_NOTE_JIT_FILE;
	return (record->type != PMCLOG_TYPE_MAP_IN ||
	    record->pid != PMCLOG_KERNEL_PID || learn_kernel(context, record));
}

void
context_rewind(struct bias_context *context)
{
	jails_rewind(&context->jails);
	for (struct known_build *build = context->builds; build != NULL;
	     build = build->hh.next)
		build->current = build->first;
}

void
context_follow(struct bias_context *context, const struct pmclog_record *record)
{
	struct pmclog_note note = note_of(record);
	struct known_build *build;
	struct build noted;

	jails_follow(&context->jails, record);
	if (take_noted_build(&noted, &note) &&
	    (build = build_of(context, note.text)) != NULL)
		build->current = noted;
}

static struct image_request
request_for(const struct bias_context *context, const char *path,
    bool in_kernel)
{
	const struct known_build *build = build_of(context, path);
	const struct pmclog_format *format = &context->part->format;
	struct image_request request = { .path = path,
		.directory = "",
		.wanted = { .in_kernel = in_kernel,
		    .machine = context->machine,
		    .word_size = format->word_size,
		    .big_endian = format->big_endian,
		    .freebsd_only = context->maps_freebsd_kernel &&
			!HOST_IS_FREEBSD },
		.catalog = context->catalog };

	if (build != NULL) {
		memcpy(request.wanted.build_id, build->current.id,
		    sizeof(build->current.id));
		request.wanted.stamp = build->current.stamp;
	}
	if (in_kernel && strchr(path, '/') == NULL)
		request.directory = context->kernel_directory != NULL ?
		    context->kernel_directory :
		    "/boot/kernel";
	return (request);
}

static struct pmcimage *
checked_image(const struct bias_context *context,
    const struct image_request *request)
{
	return (image_check_use(context->check,
	    set_image(context->set, request)));
}

struct pmcimage *
context_image(const struct bias_context *context, const char *path,
    bool in_kernel)
{
	struct image_request request = request_for(context, path, in_kernel);

	return (checked_image(context, &request));
}

struct pmcimage *
context_mismatch(const struct bias_context *context,
    const struct pmcimage *image, enum pmcimage_status mismatch)
{
	return (image_check_use(context->check,
	    image_check_next(context->check, image, mismatch)));
}

/* It is searched for only where the user or an archive has put that path. */
static struct pmcimage *
jailed_image(const struct bias_context *context, const char *path)
{
	struct image_request request = request_for(context, path, false);

	request.wanted.is_jailed = true;
	return (checked_image(context, &request));
}

/* The host's file at the same path never stands in: it may be any program. */
struct pmcimage *
context_image_under(const struct bias_context *context, struct path_root root,
    const char *path)
{
	const struct search *search = set_search(context->set);
	struct pmcimage *image, *other;
	char *host_path;

	if (path[0] != '/' || (root.path == NULL && !root.is_unknown))
		return (context_image(context, path, false));
	if (root.is_unknown)
		return (jailed_image(context, path));
	if (asprintf(&host_path, "%s%s", root.path, path) < 0)
		return (NULL);
	image = context_image(context, host_path, false);
	free(host_path);
	if (image == NULL || image->info.status != PMCIMAGE_NOT_FOUND ||
	    !(search_maps(search, path) ||
		(context->catalog != NULL &&
		    catalog_has_jailed_file(context->catalog, path))))
		return (image);
	other = jailed_image(context, path);
	return (other == NULL || image_is_found(other) ? other : image);
}

/* In an annotated log, a root from the user serves where the log has none. */
struct pmcimage *
context_process_image(const struct bias_context *context, int32_t pid,
    const char *path)
{
	struct path_root root = jails_root_of(&context->jails, pid);
	const char *rest = path_under(path, NOTE_UNKNOWN_ROOT);

	if (!context->part->is_annotated)
		return (context_image_under(context, root, path));
	if (rest != NULL)
		return (context_image_under(context,
		    root.is_given ? root : jails_entered_root(&context->jails),
		    rest));
	if (root.path != NULL && path_under(path, root.path) != NULL)
		root.path = NULL;
	return (context_image_under(context, root, path));
}

struct pmcimage *
context_noted_image(const struct bias_context *context,
    const struct pmclog_note *mapping)
{
	struct image_request request = { .path = mapping->text,
		.directory = "",
		.wanted = { .in_kernel = mapping->pid == PMCLOG_KERNEL_PID } };

	if (mapping->text[0] != '[')
		return (context_image(context, mapping->text,
		    request.wanted.in_kernel));
	request.noted = noted_want(context->noted, mapping->text,
	    &request.wanted);
	return (set_image(context->set, &request));
}

void
context_release(struct bias_context *context)
{
	if (context->check != NULL)
		image_check_release(context->check);
	free(context->check);
	free(context->kernel_directory);
	HASH_RELEASE(context->builds, free);
	noted_release(&context->noted);
	jails_release(&context->jails);
}
