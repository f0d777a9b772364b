/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads a tarball through libarchive or from the cache, and lists what it
 * holds.
 */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libimage/elf/blob.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/cursor.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/path.h"
#include "libpmclog/support/scratch.h"

#include "cachedir.h"
#include "tarball.h"

#define PIECE_SIZE ((size_t)64 * 1024)
#define ELF_MAGIC "\177ELF"

/*
 * A tarball that unpacks to less is quick enough without a copy in the cache.
 */
#define KEPT_MIN ((uint64_t)16 << 20)

/*
 * Such a copy is the scratch file, an index, the index's offset and this mark.
 * The index has each member's offset, size, path and target. Numbers have 64
 * bits, low byte first, and strings end in a NUL.
 */
#define KEPT_MARK "pmckit root 1\n"
#define TRAILER_SIZE (8 + sizeof(KEPT_MARK))

struct member {
	char *path;
	char *target;	       /* of a symbolic link */
	uint64_t offset, size; /* in the scratch file; none if it is no ELF */
	UT_hash_handle hh;
};

struct tarball {
	struct scratch scratch;
	struct member *members;
	uint64_t unpacked; /* bytes, whether they were kept or not */
};

static struct member *
find(const struct tarball *tarball, const char *path)
{
	struct member *member;

	HASH_FIND_STR(tarball->members, path, member);
	return (member);
}

static void
free_member(struct member *member)
{
	free(member->path);
	free(member->target);
	free(member);
}

/* Takes the path. As in extracting, a later member replaces an earlier one. */
static struct member *
new_member(struct tarball *tarball, char *path)
{
	struct member *member = path == NULL ? NULL : find(tarball, path);

	if (member != NULL) {
		free(member->target);
		member->target = NULL;
		member->size = 0;
	}
	if (member != NULL || path == NULL ||
	    (member = calloc(1, sizeof(*member))) == NULL) {
		free(path);
		return (member);
	}
	member->path = path;
	HASH_ADD_KEYPTR(hh, tarball->members, path, strlen(path), member);
	if (HASH_ADDED(member))
		return (member);
	free_member(member);
	return (NULL);
}

/* Fills the piece, unless the member ends first. */
static ssize_t
read_piece(struct archive *tar, char *piece)
{
	la_ssize_t got = 1;
	size_t size = 0;

	while (size < PIECE_SIZE &&
	    (got = archive_read_data(tar, piece + size, PIECE_SIZE - size)) > 0)
		size += got;
	return (got < 0 ? -1 : (ssize_t)size);
}

/* Other files are read too, so that the limit on expansion holds for them. */
static int
take_file(struct tarball *tarball, struct archive *tar, struct member *member)
{
	static const char zeros[16];
	char piece[PIECE_SIZE];
	ssize_t size = read_piece(tar, piece);
	bool is_elf = size >= 4 && memcmp(piece, ELF_MAGIC, 4) == 0;
	int error = 0;

	if (is_elf) /* so that its tables are aligned where it is mapped */
		error = errno_of(scratch_append(&tarball->scratch, zeros,
		    -tarball->scratch.size % sizeof(zeros),
		    archive_filter_bytes(tar, -1)));
	member->offset = tarball->scratch.size;
	for (; size > 0 && error == 0; size = read_piece(tar, piece)) {
		uint64_t taken = archive_filter_bytes(tar, -1);

		tarball->unpacked += size;
		error = errno_of(scratch_check_expansion(tarball->unpacked,
		    taken));
		if (error == 0 && is_elf)
			error = errno_of(scratch_append(&tarball->scratch,
			    piece, size, taken));
	}
	member->size = tarball->scratch.size - member->offset;
	return (error == 0 && size < 0 ? EBADMSG : error);
}

static int
take_hard_link(const struct tarball *tarball, struct member *member,
    const char *target)
{
	char *path = path_tidy(target);
	const struct member *other;

	if (path == NULL)
		return (ENOMEM);
	if ((other = find(tarball, path)) != NULL) {
		member->offset = other->offset;
		member->size = other->size;
	}
	free(path);
	return (0);
}

static int
take_entry(struct tarball *tarball, struct archive *tar,
    struct archive_entry *entry)
{
	const char *path = archive_entry_pathname(entry);
	const char *target = archive_entry_symlink(entry);
	struct member *member;

	if (path == NULL || strlen(path) >= PATH_MAX)
		path = "";
	if ((member = new_member(tarball, path_tidy(path))) == NULL)
		return (ENOMEM);
	if (archive_entry_hardlink(entry) != NULL)
		return (take_hard_link(tarball, member,
		    archive_entry_hardlink(entry)));
	if (target == NULL)
		return (take_file(tarball, tar, member));
	member->target = strndup(target, PATH_MAX);
	return (member->target == NULL ? ENOMEM : 0);
}

static int
take_all(struct tarball *tarball, struct archive *tar, int fd)
{
	struct archive_entry *entry;
	int error = 0;

	archive_read_support_filter_gzip(tar);
	archive_read_support_filter_xz(tar);
	archive_read_support_filter_zstd(tar);
	archive_read_support_filter_bzip2(tar);
	archive_read_support_format_tar(tar);
	if (archive_read_open_fd(tar, fd, PIECE_SIZE) != ARCHIVE_OK)
		return (ENOTDIR);
	for (size_t count = 0; error == 0; count++) {
		int result = archive_read_next_header(tar, &entry);

		if (result == ARCHIVE_EOF)
			break;
		if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
			return (EBADMSG);
		error = count < LIMIT_MEMBERS ?
		    take_entry(tarball, tar, entry) :
		    EOVERFLOW;
	}
	return (error);
}

static int
unpack_file(struct tarball *tarball, int fd)
{
	struct archive *tar;
	int error;

	if (!scratch_open(&tarball->scratch))
		return (errno == ENOMEM ? ENOMEM : ENOSPC);
	if ((tar = archive_read_new()) == NULL)
		return (ENOMEM);
	error = take_all(tarball, tar, fd);
	archive_read_free(tar);
	return (error);
}

static size_t
entry_size(const struct member *member)
{
	return (16 + strlen(member->path) + 1 +
	    (member->target == NULL ? 0 : strlen(member->target)) + 1);
}

static void
put_string(struct cursor *c, const char *string)
{
	cursor_put_bytes(c, string, strlen(string), strlen(string) + 1);
}

/* It is synchronized, since a crash must not leave a copy with holes. */
static int
write_copy(int fd, const void *context)
{
	const struct tarball *tarball = context;
	const struct member *member;
	size_t size = TRAILER_SIZE;
	struct cursor c;
	uint8_t *index;
	int error;

	for (member = tarball->members; member != NULL;
	     member = member->hh.next)
		size += entry_size(member);
	if ((index = malloc(size)) == NULL)
		return (ENOMEM);
	c = cursor_on(index, size, false);
	for (member = tarball->members; member != NULL;
	     member = member->hh.next) {
		cursor_put64(&c, member->offset);
		cursor_put64(&c, member->size);
		put_string(&c, member->path);
		put_string(&c, member->target == NULL ? "" : member->target);
	}
	cursor_put64(&c, tarball->scratch.size);
	put_string(&c, KEPT_MARK);
	error = io_copy((struct pmclog_bytes){ .fd = tarball->scratch.fd,
			    .size = tarball->scratch.size },
		    fd) &&
		io_write_all(fd, index, size) == 0 && fsync(fd) == 0 ?
	    0 :
	    errno;
	free(index);
	return (error);
}

/* A copy only saves time, so a failure is no error. */
static void
keep_copy(const struct tarball *tarball, const char *directory,
    const char *name)
{
	if (tarball->unpacked < KEPT_MIN ||
	    tarball->scratch.size > CACHE_DEFAULT_LIMIT ||
	    !cache_make_directory(directory) || !cache_is_private(directory))
		return;
	cache_evict_down_to(directory,
	    CACHE_DEFAULT_LIMIT - tarball->scratch.size);
	cache_store(directory, name, write_copy, tarball);
}

static bool
read_members(struct tarball *tarball, struct cursor c)
{
	while (c.left > 0) {
		uint64_t offset = cursor_get64(&c), size = cursor_get64(&c);
		struct member *member = new_member(tarball,
		    strdup(cursor_get_string(&c)));
		const char *target = cursor_get_string(&c);

		if (member == NULL || c.overrun ||
		    size > tarball->scratch.size ||
		    offset > tarball->scratch.size - size ||
		    (target[0] != '\0' &&
			(member->target = strdup(target)) == NULL))
			return (false);
		member->offset = offset;
		member->size = size;
	}
	return (true);
}

static bool
read_index(struct tarball *tarball, struct pmclog_bytes copy)
{
	uint8_t trailer[TRAILER_SIZE];
	struct cursor c = cursor_on(trailer, sizeof(trailer), false);
	void *index;
	bool ok;

	if (!io_read_part(copy, trailer, TRAILER_SIZE,
		copy.size - TRAILER_SIZE))
		return (false);
	copy.offset = tarball->scratch.size = cursor_get64(&c);
	if (strcmp(cursor_get_string(&c), KEPT_MARK) != 0 ||
	    copy.offset > copy.size - TRAILER_SIZE)
		return (false);
	copy.size -= copy.offset + TRAILER_SIZE;
	ok = (index = io_load(copy)) != NULL &&
	    read_members(tarball, cursor_on(index, copy.size, false));
	free(index);
	return (ok);
}

/* If it fails, `tarball` is still empty. */
static bool
open_copy(struct tarball *tarball, const char *directory, const char *name)
{
	struct cache_path path = cache_path_of(directory, name);
	struct blob blob = { .name = path.text };
	struct pmclog_bytes copy;

	if (!cache_refresh(directory, name, TRAILER_SIZE) ||
	    blob_stat(&blob) != 0 || blob_open(&blob, &copy) != 0)
		return (false);
	if (read_index(tarball, copy)) {
		tarball->scratch.fd = copy.fd;
		return (true);
	}
	HASH_RELEASE(tarball->members, free_member);
	close(copy.fd);
	return (false);
}

/*
 * A name for this state of this file, or an empty one. The last bytes have the
 * checksums of most compressions, in case the times are too coarse.
 */
static struct cache_key
key_of(const struct blob *blob, struct pmclog_bytes bytes)
{
	struct cache_key key = { .text = "" };
	uint32_t crc;

	bytes.offset = bytes.size - MIN(bytes.size, PIECE_SIZE);
	bytes.size -= bytes.offset;
	if (io_crc32(bytes, &crc))
		snprintf(key.text, sizeof(key.text),
		    "%08" PRIx32 "%016" PRIx64 "%" PRIx64 "-%" PRIu64, crc,
		    timespec_nanoseconds(blob->changed), (uint64_t)blob->inode,
		    blob->bytes.size);
	return (key);
}

int
tarball_open(struct tarball **tarball, const char *path, const char *copies)
{
	struct blob blob = { .name = (char *)path };
	struct pmclog_bytes bytes;
	struct cache_key key;
	int error;

	if ((*tarball = calloc(1, sizeof(**tarball))) == NULL)
		return (ENOMEM);
	(*tarball)->scratch.fd = -1;
	if (blob_stat(&blob) != 0)
		return (ENOTDIR);
	if ((error = blob_open(&blob, &bytes)) != 0)
		return (error);
	if (copies != NULL && (key = key_of(&blob, bytes)).text[0] == '\0')
		copies = NULL;
	if (copies == NULL || !open_copy(*tarball, copies, key.text)) {
		error = unpack_file(*tarball, bytes.fd);
		if (error == 0 && copies != NULL &&
		    blob_is_unchanged(&blob, bytes.fd))
			keep_copy(*tarball, copies, key.text);
	}
	close(bytes.fd);
	return (error);
}

void
tarball_free(struct tarball *tarball)
{
	if (tarball == NULL)
		return;
	if (tarball->scratch.fd >= 0)
		close(tarball->scratch.fd);
	HASH_RELEASE(tarball->members, free_member);
	free(tarball);
}

int
tarball_find(const struct tarball *tarball, const char *path,
    struct pmclog_bytes *bytes)
{
	const struct member *member = find(tarball, path);

	if (member == NULL)
		return (ENOENT);
	*bytes = (struct pmclog_bytes){ .fd = tarball->scratch.fd,
		.offset = member->offset,
		.size = member->size };
	return (member->size > 0 ? 0 : ENOEXEC);
}

ssize_t
tarball_read_link(const struct tarball *tarball, const char *path, char *target,
    size_t size)
{
	const struct member *member = find(tarball, path);

	if (member == NULL || member->target == NULL ||
	    member->target[0] == '\0') {
		errno = EINVAL;
		return (-1);
	}
	size = strnlen(member->target, size);
	memcpy(target, member->target, size);
	return ((ssize_t)size);
}

/* A directory need not be a member. */
bool
tarball_has_directory(const struct tarball *tarball, const char *path)
{
	for (const struct member *member = tarball->members; member != NULL;
	     member = member->hh.next) {
		const char *rest = path_under(member->path, path);

		if (rest != NULL && rest[0] == '/')
			return (true);
	}
	return (false);
}

const char *
tarball_next_elf(const struct tarball *tarball, const char *previous)
{
	const struct member *member = previous == NULL ?
	    tarball->members :
	    find(tarball, previous)->hh.next;

	while (member != NULL && member->size == 0)
		member = member->hh.next;
	return (member == NULL ? NULL : member->path);
}
