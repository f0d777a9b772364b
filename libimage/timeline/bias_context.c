/* Gathers the demands that a log makes of its files. */
#include <ctype.h>
#include <stdio.h>

#include "compat/clock.h"
#include "compat/host.h"
#include "libpmclog/support/hash.h"

#include "bias_context.h"
#include "libpmclog/support/path.h"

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
placer_init(struct placer *placer, struct pmcimage_set *set,
    const struct catalog *catalog, const struct pmclog_part *part)
{
	const struct jail_roots *given = &set_search(set)->jails;
	uint64_t second = part->tsc_freq != 0 ? part->tsc_freq : NANOSECONDS;

	*placer = (struct placer){ .set = set,
		.catalog = catalog,
		.part = part,
		.machine = machine_called(part->architecture),
		.jails.listing_gap = part->in_file_order ? UINT64_MAX :
							   second / 20,
		.jails.only_given = part->is_annotated };
	if ((placer->check = malloc(sizeof(*placer->check))) == NULL)
		return (false);
	*placer->check = (struct image_check){ .set = set,
		.catalog = catalog,
		.part = part };
	for (size_t i = 0; i < given->count; i++)
		if (jail_roots_add(&placer->jails.given, given->all[i].pid,
			given->all[i].path) != 0)
			return (false);
	return (catalog == NULL ||
	    catalog_add_jails(catalog, &placer->jails.given));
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
build_of(const struct placer *placer, const char *path)
{
	struct known_build *build;

	HASH_FIND_STR(placer->builds, path, build);
	return (build);
}

/* Returns false if the note is of another kind. */
static bool
take_noted_build(struct build *build, const struct note *note)
{
	if (note->kind != NOTE_BUILD_ID && note->kind != NOTE_FILE)
		return (false);
	take_build_id(build->id, note->word);
	build->stamp = (struct file_stamp){ .size = note->count,
		.inode = note->inode,
		.changed = note->changed,
		.crc = note->crc };
	return (true);
}

static bool
learn_build(struct placer *placer, const char *path, const struct build *first)
{
	struct known_build *build;

	if (build_of(placer, path) != NULL)
		return (true);
	if ((build = calloc(1, sizeof(*build) + strlen(path) + 1)) == NULL)
		return (false);
	memcpy(build->path, path, strlen(path) + 1);
	build->first = *first;
	HASH_ADD_STR(placer->builds, path, build);
	if (HASH_ADDED(build))
		return (true);
	free(build);
	return (false);
}

/* A log of software events names no CPU, but its kernel's address tells. */
static bool
learn_kernel(struct placer *placer, const struct pmclog_record *map_in)
{
	const char *path = map_in->text;
	struct build build = { .id = "" };

	if (strcmp(path_name(path), "kernel") == 0 ||
	    path_under(path, "/boot") != NULL)
		placer->maps_freebsd_kernel = true;
	if (path_is_module(path))
		return (true);
	if (placer->machine == MACHINE_OTHER && map_in->start >= AMD64_KERNEL)
		placer->machine = MACHINE_X86;
	if (placer->machine == MACHINE_OTHER &&
	    map_in->start >> 32 == ARM64_KERNEL >> 32)
		placer->machine = MACHINE_ARM;
	if (*take_build_id(build.id, placer->part->kernel_build_id) == '\0' &&
	    build.id[0] != '\0' && !learn_build(placer, path, &build))
		return (false);
	if (placer->kernel_directory != NULL || path[0] != '/')
		return (true);
	placer->kernel_directory = path_name(path) == path + 1 ?
	    strdup("/") :
	    path_directory(path);
	return (placer->kernel_directory != NULL);
}

bool
placer_learn(struct placer *placer, const struct pmclog_record *record)
{
	struct note note = note_of(record);
	struct build build;

	if (placer->part->system[0] == '\0' &&
	    !jails_learn(&placer->jails, record))
		return (false);
	if (take_noted_build(&build, &note))
		return (learn_build(placer, note.text, &build));
	if (note.kind == NOTE_SYMBOL)
		return (noted_learn(&placer->noted, &note));
	placer->notes_jit_files |= note.kind == NOTE_JIT_FILE;
	return (record->type != PMCLOG_TYPE_MAP_IN ||
	    record->pid != PMCLOG_KERNEL_PID || learn_kernel(placer, record));
}

void
placer_rewind(struct placer *placer)
{
	jails_rewind(&placer->jails);
	for (struct known_build *build = placer->builds; build != NULL;
	     build = build->hh.next)
		build->current = build->first;
}

void
placer_follow(struct placer *placer, const struct pmclog_record *record)
{
	struct note note = note_of(record);
	struct known_build *build;
	struct build noted;

	jails_follow(&placer->jails, record);
	if (take_noted_build(&noted, &note) &&
	    (build = build_of(placer, note.text)) != NULL)
		build->current = noted;
}

static struct request
request_for(const struct placer *placer, const char *path, bool in_kernel)
{
	const struct known_build *build = build_of(placer, path);
	const struct pmclog_format *format = &placer->part->format;
	struct request request = { .path = path,
		.directory = "",
		.wanted = { .in_kernel = in_kernel,
		    .machine = placer->machine,
		    .word_size = format->word_size,
		    .big_endian = format->big_endian,
		    .freebsd_only = placer->maps_freebsd_kernel &&
			!HOST_IS_FREEBSD },
		.catalog = placer->catalog };

	if (build != NULL) {
		memcpy(request.wanted.build_id, build->current.id,
		    sizeof(build->current.id));
		request.wanted.stamp = build->current.stamp;
	}
	if (in_kernel && strchr(path, '/') == NULL)
		request.directory = placer->kernel_directory != NULL ?
		    placer->kernel_directory :
		    "/boot/kernel";
	return (request);
}

static struct pmcimage *
checked_image(const struct placer *placer, const struct request *request)
{
	return (image_check_use(placer->check,
	    set_image(placer->set, request)));
}

struct pmcimage *
placer_image(const struct placer *placer, const char *path, bool in_kernel)
{
	struct request request = request_for(placer, path, in_kernel);

	return (checked_image(placer, &request));
}

struct pmcimage *
placer_misfit(const struct placer *placer, const struct pmcimage *image,
    enum pmcimage_status misfit)
{
	return (image_check_use(placer->check,
	    image_check_next(placer->check, image, misfit)));
}

/* It is searched for only where the user or an archive has put that path. */
static struct pmcimage *
jailed_image(const struct placer *placer, const char *path)
{
	struct request request = request_for(placer, path, false);

	request.wanted.is_jailed = true;
	return (checked_image(placer, &request));
}

/* The host's file at the same path never stands in: it may be any program. */
struct pmcimage *
placer_image_under(const struct placer *placer, struct path_root root,
    const char *path)
{
	const struct search *search = set_search(placer->set);
	struct pmcimage *image, *other;
	char *host_path;

	if (path[0] != '/' || (root.path == NULL && !root.is_unknown))
		return (placer_image(placer, path, false));
	if (root.is_unknown)
		return (jailed_image(placer, path));
	if (asprintf(&host_path, "%s%s", root.path, path) < 0)
		return (NULL);
	image = placer_image(placer, host_path, false);
	free(host_path);
	if (image == NULL || image->info.status != PMCIMAGE_NOT_FOUND ||
	    !(search_maps(search, path) ||
		(placer->catalog != NULL &&
		    catalog_has_jailed_file(placer->catalog, path))))
		return (image);
	other = jailed_image(placer, path);
	return (other == NULL || image_is_found(other) ? other : image);
}

/* In an annotated log, a root from the user serves where the log has none. */
struct pmcimage *
placer_process_image(const struct placer *placer, int32_t pid, const char *path)
{
	struct path_root root = jails_root_of(&placer->jails, pid);
	const char *rest = path_under(path, NOTE_UNKNOWN_ROOT);

	if (!placer->part->is_annotated)
		return (placer_image_under(placer, root, path));
	if (rest != NULL)
		return (placer_image_under(placer,
		    root.is_given ? root : jails_entered_root(&placer->jails),
		    rest));
	if (root.path != NULL && path_under(path, root.path) != NULL)
		root.path = NULL;
	return (placer_image_under(placer, root, path));
}

struct pmcimage *
placer_noted_image(const struct placer *placer, const struct note *mapping)
{
	struct request request = { .path = mapping->text,
		.directory = "",
		.wanted = { .in_kernel = mapping->pid == PMCLOG_KERNEL_PID } };

	if (mapping->text[0] != '[')
		return (placer_image(placer, mapping->text,
		    request.wanted.in_kernel));
	request.noted = noted_want(placer->noted, mapping->text,
	    &request.wanted);
	return (set_image(placer->set, &request));
}

void
placer_release(struct placer *placer)
{
	if (placer->check != NULL)
		image_check_release(placer->check);
	free(placer->check);
	free(placer->kernel_directory);
	HASH_RELEASE(placer->builds, free);
	noted_release(&placer->noted);
	jails_release(&placer->jails);
}
