/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Has libarchive walk the tar's headers; the members are read where they lie.
 */
#include <archive.h>
#include <archive_entry.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/support/io.h"

#include "members.h"

#define BLOCK 512
#define MAGIC_AT 257

struct member {
	struct pmclog_bytes bytes;
	bool is_checked, is_sound;
	UT_hash_handle hh;
	char name[];
};

/* libarchive's source. With pread, the descriptor's offset stays as it is. */
struct tar_source {
	struct pmclog_bytes tar;
	uint64_t at;
	uint8_t block[BLOCK];
};

/* What follows the archive's folder in a path, or NULL. */
static const char *
inside_folder(const char *path)
{
	static const char folder[] = ARCHIVE_FOLDER "/";

	if (strncmp(path, "./", 2) == 0)
		path += 2;
	return (strncmp(path, folder, strlen(folder)) == 0 ?
		path + strlen(folder) :
		NULL);
}

/* An archive that was packed again may open with a few extended headers. */
bool
is_archive(const uint8_t *bytes, size_t size)
{
	for (size_t at = 0; at + BLOCK <= size && at < ARCHIVE_WINDOW;
	     at += BLOCK) {
		const char *header = (const char *)bytes + at;

		if (memcmp(header + MAGIC_AT, "ustar", 5) != 0) {
			if (at == 0)
				return (false);
		} else if (inside_folder(header) != NULL) {
			return (true);
		}
	}
	return (false);
}

static la_ssize_t
give_block(struct archive *tar, void *context, const void **bytes)
{
	struct tar_source *source = context;
	ssize_t got = io_read_at(source->tar.fd, source->block, BLOCK,
	    source->at);

	(void)tar;
	*bytes = source->block;
	source->at += MAX(got, 0);
	return (got);
}

static la_int64_t
skip(struct archive *tar, void *context, la_int64_t count)
{
	struct tar_source *source = context;

	(void)tar;
	if (source->at > source->tar.size ||
	    (uint64_t)count > source->tar.size - source->at)
		return (0);
	source->at += count;
	return (count);
}

static struct member *
find(const struct members *members, const char *name)
{
	struct member *member = NULL;

	if (name != NULL)
		HASH_FIND_STR(members->all, name, member);
	return (member);
}

/* A member that is cut short has the bytes that are there. */
static bool
add(struct members *members, struct archive_entry *entry,
    struct pmclog_bytes tar, uint64_t offset)
{
	const char *name = archive_entry_pathname(entry);
	uint64_t size = archive_entry_size(entry);
	struct member *member;

	if (name == NULL || (name = inside_folder(name)) == NULL ||
	    archive_entry_filetype(entry) != AE_IFREG || offset > tar.size ||
	    find(members, name) != NULL)
		return (true);
	if ((member = calloc(1, sizeof(*member) + strlen(name) + 1)) == NULL)
		return (false);
	memcpy(member->name, name, strlen(name) + 1);
	member->bytes = (struct pmclog_bytes){ .fd = tar.fd,
		.offset = offset,
		.size = size < tar.size - offset ? size : tar.size - offset };
	HASH_ADD_STR(members->all, name, member);
	if (HASH_ADDED(member))
		return (true);
	free(member);
	return (false);
}

/* It stops at any damage. The manifest then tells what is missing. */
static bool
list(struct members *members, struct pmclog_bytes bytes)
{
	struct archive *tar = archive_read_new();
	struct tar_source source = { .tar = bytes };
	struct archive_entry *entry;
	bool ok = tar != NULL;

	if (ok && archive_read_support_format_tar(tar) == ARCHIVE_OK &&
	    archive_read_open2(tar, &source, NULL, give_block, skip, NULL) ==
		ARCHIVE_OK) {
		while (ok && HASH_COUNT(members->all) < LIMIT_MEMBERS) {
			int result = archive_read_next_header(tar, &entry);

			if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
				break;
			ok = add(members, entry, bytes,
			    archive_filter_bytes(tar, 0));
		}
	}
	archive_read_free(tar);
	return (ok);
}

static struct pmclog_error
broken(const char *detail)
{
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_ARCHIVE,
	    .detail = detail });
}

static struct pmclog_error
read_manifest(struct members *members)
{
	const struct member *member = find(members, ARCHIVE_MANIFEST);
	char *text;

	if (member == NULL)
		return (broken("it has no manifest"));
	if (member->bytes.size > (uint64_t)LIMIT_MANIFEST_MIB << 20)
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_LIMIT,
		    .value = LIMIT_MANIFEST_MIB,
		    .detail = "MiB of manifest" });
	if ((text = io_load(member->bytes)) == NULL)
		return (io_error(member->bytes.offset));
	return (manifest_parse(&members->manifest, text, member->bytes.size));
}

static bool
check(struct member *member, const char *const *line)
{
	uint32_t crc;

	if (member == NULL || member->is_checked)
		return (false);
	member->is_checked = true;
	member->is_sound = member->bytes.size ==
		manifest_number(line, "size") &&
	    io_crc32(member->bytes, &crc) &&
	    crc == manifest_number(line, "crc32");
	return (member->is_sound);
}

struct pmclog_error
members_read(struct members *members, struct pmclog_bytes tar)
{
	struct pmclog_error error = memory_error();
	const char *const *line;
	struct member *log;

	if (list(members, tar))
		error = read_manifest(members);
	if (is_error(error))
		return (error);
	for (size_t i = 0;
	     (line = manifest_line(&members->manifest, i)) != NULL; i++) {
		if (strcmp(line[0], "log") == 0)
			members->log_name = manifest_value(line, "name");
		if (strcmp(line[0], "member") == 0 &&
		    !check(find(members, manifest_value(line, "name")), line))
			members->is_damaged = true;
	}
	if ((log = find(members, ARCHIVE_LOG)) == NULL || log->bytes.size == 0)
		return (broken("it contains no log"));
	log->is_sound = true; /* a log is read as far as it can be */
	return (error);
}

const struct pmclog_bytes *
members_find(const struct members *members, const char *name)
{
	const struct member *member = find(members, name);

	return (member != NULL && member->is_sound ? &member->bytes : NULL);
}

void
members_release(struct members *members)
{
	HASH_RELEASE(members->all, free);
	manifest_release(&members->manifest);
}
