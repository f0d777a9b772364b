/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists the files that an archive needs, and writes it as a tar. */
#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "libimage/code/imagecheck.h"
#include "libimage/image/catalog.h"
#include "libimage/image/image.h"
#include "libimage/image/names.h"
#include "libimage/image/set.h"
#include "libimage/image/verdicts.h"
#include "libpmclog/input/manifest.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/path.h"

#include "pack.h"

struct packed {
	char name[128];	  /* within the archive's folder */
	struct blob blob; /* borrowed */
};

/* All zero is an empty list. */
struct packlist {
	struct packed *members;
	size_t count;
	char *manifest;
	size_t manifest_size;
	const char *failed; /* the file that could not be read */
};

/* Up to here, an errno value means the same on every system. */
#define LAST_COMMON_ERRNO ERANGE

/* The location of a file's bytes -> its member. */
struct known_file {
	struct file_key {
		uint64_t fd, offset, device, inode;
	} key;
	size_t member;
	UT_hash_handle hh;
};

struct lister {
	struct known_file *files;
	struct packlist *list;
	FILE *out;
	int error;
};

static void
put_escaped(FILE *out, const char *text)
{
	for (const uint8_t *at = (const uint8_t *)text; *at != '\0'; at++) {
		if (*at < ' ' || *at > '~' || *at == '%')
			fprintf(out, "%%%02x", *at);
		else
			putc(*at, out);
	}
}

static void
put_text(FILE *out, const char *key, const char *text)
{
	if (text == NULL || text[0] == '\0')
		return;
	fprintf(out, "\t%s=", key);
	put_escaped(out, text);
}

static void
put_date(FILE *out, const char *key, struct timespec date)
{
	if (date.tv_sec > 0)
		fprintf(out, "\t%s=%jd%09ld", key, (intmax_t)date.tv_sec,
		    date.tv_nsec);
}

static int
portable_errno(uint64_t number)
{
	return (number <= LAST_COMMON_ERRNO ? (int)number : EIO);
}

static struct packed *
add_member(struct lister *lister, const struct blob *blob)
{
	struct packlist *list = lister->list;
	struct packed *all = array_room(list->members, list->count,
	    sizeof(*all));

	if (all == NULL) {
		lister->error = ENOMEM;
		return (NULL);
	}
	list->members = all;
	all[list->count] = (struct packed){ .blob = *blob };
	return (&all[list->count++]);
}

/* A new one leads to member 0, which is the log. NULL means out of memory. */
static struct known_file *
file_in(struct lister *lister, const struct blob *blob)
{
	struct file_key key = { .fd = (uint64_t)blob->bytes.fd,
		.offset = blob->bytes.offset,
		.device = blob->device,
		.inode = blob->inode };
	struct known_file *file;

	/* NOLINTNEXTLINE(clang-analyzer-core.*): it cannot split a word */
	HASH_FIND(hh, lister->files, &key, sizeof(key), file);
	if (file != NULL || (file = calloc(1, sizeof(*file))) == NULL)
		return (file);
	file->key = key;
	HASH_ADD(hh, lister->files, key, sizeof(key), file);
	if (HASH_ADDED(file))
		return (file);
	free(file);
	return (NULL);
}

/*
 * A file that several paths lead to is packed once, under a name that is safe
 * to extract.
 */
static const char *
member_for(struct lister *lister, const struct blob *blob)
{
	struct packlist *list = lister->list;
	struct known_file *file = file_in(lister, blob);
	struct packed *member;
	int at;

	if (file == NULL) {
		lister->error = ENOMEM;
		return (NULL);
	}
	if (file->member > 0 &&
	    blob_equals(&list->members[file->member].blob, blob))
		return (list->members[file->member].name);
	if ((member = add_member(lister, blob)) == NULL)
		return (NULL);
	file->member = list->count - 1;
	at = snprintf(member->name, sizeof(member->name), "files/%zu-",
	    list->count - 1);
	snprintf(member->name + at, sizeof(member->name) - at, "%.64s",
	    path_name(blob->name));
	for (char *c = member->name + at; *c != '\0'; c++)
		if (!isascii(*c) || (!isalnum(*c) && strchr(".-+", *c) == NULL))
			*c = '_';
	return (member->name);
}

static void
put_layout(FILE *out, const struct elf_layout *layout)
{
	put_text(out, "linkage", catalog_linkages[layout->linkage]);
	put_text(out, "machine", catalog_machines[layout->machine]);
	fprintf(out,
	    "\tword_size=%u\tbig_endian=%d\tentry=0x%" PRIx64
	    "\tlowest=0x%" PRIx64,
	    layout->word_size, layout->big_endian, layout->entry,
	    layout->lowest);
	if (layout->interpreter != NULL && layout->interpreter[0] == '\0')
		fputs("\tinterpreter=", out);
	put_text(out, "interpreter", layout->interpreter);
	for (size_t i = 0; i < layout->code_count; i++)
		fprintf(out, "\tcode=0x%" PRIx64 "-0x%" PRIx64 "@0x%" PRIx64,
		    layout->code[i].start, layout->code[i].end,
		    layout->code[i].offset);
}

static void
put_flaws(FILE *out, struct pmcimage *image)
{
	struct pmcimage_flaw flaw;

	for (int kind = 0; kind < PMCIMAGE_FLAW_KINDS; kind++) {
		if (verdicts_flaw_word(kind) == NULL ||
		    !pmcimage_flaw_of(image, kind, &flaw))
			continue;
		if (kind == PMCIMAGE_FLAW_UNREADABLE)
			flaw.value = portable_errno(flaw.value);
		fprintf(out, "\tflaw=%s,%" PRIu64 ",", verdicts_flaw_word(kind),
		    flaw.value);
		put_escaped(out, flaw.file);
	}
}

/*
 * A file that one of several joined logs refused must be checked again by every
 * reader, who needs its dates for that.
 */
static void
put_verdict(FILE *out, const struct pmcimage *image)
{
	struct stat file;

	if (image->info.kind == PMCIMAGE_JIT) {
		put_date(out, "modified", image->blob.modified);
		fputs(image->is_in_place ? "\tin_place=1" : "", out);
	} else if (!image->was_refused) {
		fputs("\tchecked=1", out);
	} else if (image_check_dates(image, &file)) {
		put_date(out, "modified", file.st_mtim);
		put_date(out, "changed", file.st_ctim);
		fputs("\tin_place=1", out);
	}
}

static void
put_found(struct lister *lister, struct pmcimage *image)
{
	FILE *out = lister->out;

	if (image->is_used && !names_find_linked_files(image))
		lister->error = ENOMEM;
	put_text(out, "home", image->home);
	if (image->info.kind != PMCIMAGE_JIT)
		put_layout(out, &image->layout);
	if (image->wanted.stamp.size != 0)
		fprintf(out,
		    "\tlogged_size=%" PRIu64 "\tlogged_crc32=0x%" PRIx64,
		    image->wanted.stamp.size, image->wanted.stamp.crc);
	if (image->is_used && image->blob.name != NULL) {
		put_verdict(out, image);
		put_flaws(out, image);
	}
	pthread_mutex_lock(&image->lock);
	if (image->is_used && image->blob.name != NULL)
		put_text(out, "member", member_for(lister, &image->blob));
	if (image->is_used && image->debug.name != NULL) {
		put_text(out, "debug_file", image->debug.name);
		put_text(out, "debug_member",
		    member_for(lister, &image->debug));
	}
	for (size_t i = 0; image->is_used && i < image->linked_count; i++) {
		const struct linked_file *file = &image->linked[i];

		put_text(out, "linked_name", file->name);
		put_text(out, "linked_file", file->blob.name);
		put_text(out, "linked_member", member_for(lister, &file->blob));
	}
	pthread_mutex_unlock(&image->lock);
}

static void
put_image(struct lister *lister, struct pmcimage *image)
{
	const struct pmcimage_info *info = &image->info;
	FILE *out = lister->out;

	fputs("image", out);
	put_text(out, "path", info->path);
	put_text(out, "directory", image->info.directory);
	put_text(out, "kind", catalog_kinds[info->kind]);
	put_text(out, "status", catalog_statuses[info->status]);
	if (image->is_jailed)
		fputs("\tjailed=1", out);
	put_text(out, "build_id", info->build_id);
	put_text(out, "file", info->file);
	if (info->status == PMCIMAGE_UNREADABLE)
		fprintf(out, "\terrno=%d", portable_errno(info->errnum));
	if (image_is_found(image))
		put_found(lister, image);
	for (size_t i = 0; !image_is_found(image) && info->sought[i] != NULL;
	     i++)
		put_text(out, "sought", info->sought[i]);
	putc('\n', out);
}

/* As not found, so that a reader can still be given a file for it. */
static void
put_unused_jit_file(FILE *out, struct pmcimage *image)
{
	if (!verdicts_has_flaw(image))
		return;
	fputs("image", out);
	put_text(out, "path", image->info.path);
	put_text(out, "kind", catalog_kinds[PMCIMAGE_JIT]);
	put_text(out, "status", catalog_statuses[PMCIMAGE_NOT_FOUND]);
	put_flaws(out, image);
	putc('\n', out);
}

/* The log has noted images, and another image stands for a refused one. */
static void
put_images(struct lister *lister, struct pmcimage_set *set)
{
	for (struct pmcimage *image = NULL;
	     (image = pmcimage_next(set, image)) != NULL;) {
		if (image->info.is_noted)
			continue;
		if (!image->is_used && image->info.kind == PMCIMAGE_JIT)
			put_unused_jit_file(lister->out, image);
		else if (image->is_used || !image->was_refused)
			put_image(lister, image);
	}
}

static void
put_log(FILE *out, const struct pmclog_file *log, const char *name)
{
	const struct pmclog_event *event;
	const struct pmclog_part *part;

	fprintf(out, ARCHIVE_FOLDER "\tversion=%d\nlog", ARCHIVE_VERSION);
	put_text(out, "name", name);
	putc('\n', out);
	for (size_t i = 0; (part = pmclog_file_part(log, i)) != NULL; i++)
		fprintf(out, "part\tindex=%zu\ttsc_freq=%" PRIu64 "\n", i,
		    part->tsc_freq);
	for (size_t i = 0; (event = pmclog_file_event(log, i)) != NULL; i++) {
		fprintf(out, "event\tindex=%zu\tnumber=0x%" PRIx32, i,
		    event->number);
		put_text(out, "name",
		    event->named && !event->is_assumed ? event->name : NULL);
		putc('\n', out);
	}
}

static void
put_jail(FILE *out, const char *pid, const char *root)
{
	fputs("jail", out);
	put_text(out, "pid", pid);
	put_text(out, "root", root);
	putc('\n', out);
}

/* An archive that is packed again keeps the roots that it had. */
static void
put_jails(FILE *out, const struct jail_roots *given,
    const struct pmclog_file *log)
{
	const char *const *line;
	char pid[16];

	fputs("jails\n", out);
	for (size_t i = 0; i < given->count; i++) {
		snprintf(pid, sizeof(pid), "%" PRId32, given->all[i].pid);
		put_jail(out, pid, given->all[i].path);
	}
	for (size_t i = 0; (line = pmclog_file_manifest(log, i)) != NULL; i++)
		if (strcmp(line[0], "jail") == 0)
			put_jail(out, manifest_value(line, "pid"),
			    manifest_value(line, "root"));
}

static void
put_member(struct lister *lister, const struct packed *member)
{
	struct pmclog_bytes bytes;
	uint32_t crc = 0;

	if ((lister->error = blob_open(&member->blob, &bytes)) == 0) {
		if (!io_crc32(bytes, &crc))
			lister->error = errno;
		close(bytes.fd);
	}
	if (lister->error != 0)
		lister->list->failed = member->blob.name;
	fprintf(lister->out,
	    "member\tname=%s\tsize=%" PRIu64 "\tcrc32=0x%08" PRIx32 "\n",
	    member->name, bytes.size, crc);
}

static void
put_all(struct lister *lister, struct pmcimage_set *set,
    const struct pmclog_file *whole, const struct pmclog_file *log,
    const char *name)
{
	struct packlist *list = lister->list;
	struct packed *first = add_member(lister,
	    &(struct blob){ .name = (char *)name,
		.is_member = true,
		.bytes = pmclog_file_bytes(log) });
	char last[MANIFEST_LAST_SIZE + 1];

	if (first != NULL)
		memcpy(first->name, ARCHIVE_LOG, sizeof(ARCHIVE_LOG));
	put_log(lister->out, log, name);
	put_jails(lister->out, &set_search(set)->jails, whole);
	put_images(lister, set);
	for (size_t i = 0; i < list->count && lister->error == 0; i++)
		put_member(lister, &list->members[i]);
	if (fflush(lister->out) != 0)
		return;
	manifest_last_line(last, list->manifest, list->manifest_size);
	fputs(last, lister->out);
}

/*
 * The archive's `log` is `whole`, for which the images were found, or an
 * extract of it. Returns 0 or an errno value. Release the list either way.
 */
static int
packlist_make(struct packlist *list, struct pmcimage_set *set,
    const struct pmclog_file *whole, const struct pmclog_file *log,
    const char *name)
{
	struct lister lister = { .list = list,
		.out = open_memstream(&list->manifest, &list->manifest_size) };

	if (lister.out == NULL)
		return (ENOMEM);
	put_all(&lister, set, whole, log, name);
	HASH_RELEASE(lister.files, free);
	if (ferror(lister.out))
		lister.error = ENOMEM;
	return (fclose(lister.out) != 0 ? ENOMEM : lister.error);
}

static void
packlist_release(struct packlist *list)
{
	free(list->members);
	free(list->manifest);
}

struct sink {
	struct archive *tar;
	int (*put)(void *context, const void *bytes, size_t size);
	void *context;
	int error;
};

static la_ssize_t
hand_over(struct archive *tar, void *context, const void *bytes, size_t size)
{
	struct sink *sink = context;

	(void)tar;
	if (sink->error == 0 && sink->put(sink->context, bytes, size) != 0)
		sink->error = errno != 0 ? errno : EIO;
	return ((la_ssize_t)size); /* libarchive leaks after a failed write */
}

static bool
check(struct sink *sink, bool worked)
{
	if (!worked && sink->error == 0)
		sink->error = ENOMEM;
	return (sink->error == 0);
}

/*
 * With no time or owner, so that the same input gives the same archive. Any
 * member may have been private, so none is extracted for others to read.
 */
static bool
put_header(struct sink *sink, const char *name, uint64_t size)
{
	struct archive_entry *entry = archive_entry_new();
	char path[256];

	if (!check(sink, entry != NULL)) {
		archive_entry_free(entry);
		return (false);
	}
	snprintf(path, sizeof(path), ARCHIVE_FOLDER "/%s", name);
	archive_entry_set_pathname(entry, path);
	archive_entry_set_mode(entry, AE_IFREG | 0600);
	archive_entry_set_size(entry, (la_int64_t)size);
	check(sink, archive_write_header(sink->tar, entry) == ARCHIVE_OK);
	archive_entry_free(entry);
	return (sink->error == 0);
}

static bool
put_data(void *context, const void *bytes, size_t size)
{
	struct sink *sink = context;

	return (check(sink,
	    archive_write_data(sink->tar, bytes, size) == (la_ssize_t)size));
}

static void
write_member(struct sink *sink, struct packlist *list,
    const struct packed *member)
{
	struct pmclog_bytes bytes;
	int error = blob_open(&member->blob, &bytes);

	if (error == 0) {
		if (put_header(sink, member->name, bytes.size) &&
		    !io_pass(bytes, put_data, sink) && sink->error == 0)
			error = errno;
		close(bytes.fd);
	}
	if (error != 0) {
		sink->error = error;
		list->failed = member->blob.name;
	}
}

static void
write_members(struct sink *sink, struct packlist *list)
{
	if (!check(sink,
		archive_write_set_format_pax_restricted(sink->tar) ==
			ARCHIVE_OK &&
		    archive_write_open(sink->tar, sink, NULL, hand_over,
			NULL) == ARCHIVE_OK))
		return;
	if (put_header(sink, ARCHIVE_MANIFEST, list->manifest_size))
		put_data(sink, list->manifest, list->manifest_size);
	for (size_t i = 0; i < list->count && sink->error == 0; i++)
		write_member(sink, list, &list->members[i]);
	check(sink, archive_write_close(sink->tar) == ARCHIVE_OK);
}

int
set_pack_extract(struct pmcimage_set *set, const struct pmclog_file *whole,
    const struct pmclog_file *extract, const char *name,
    int (*put)(void *, const void *, size_t), void *context,
    const char **failed)
{
	struct sink sink = { .tar = archive_write_new(),
		.put = put,
		.context = context };
	struct packlist list = { 0 };

	sink.error = packlist_make(&list, set, whole, extract, name);
	if (list.manifest_size >> 20 >= LIMIT_MANIFEST_MIB ||
	    list.count >= LIMIT_MEMBERS)
		sink.error = EOVERFLOW; /* it could not be opened again */
	if (check(&sink, sink.tar != NULL))
		write_members(&sink, &list);
	archive_write_free(sink.tar);
	*failed = list.failed;
	packlist_release(&list);
	errno = sink.error;
	return (sink.error == 0 ? 0 : -1);
}

int
pmcimage_set_pack(struct pmcimage_set *set, const struct pmclog_file *log,
    const char *name, int (*put)(void *, const void *, size_t), void *context,
    const char **failed)
{
	return (set_pack_extract(set, log, log, name, put, context, failed));
}
