/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a tarball through libarchive, and lists what it holds. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "libimage/elf/blob.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/support/path.h"
#include "libpmclog/support/scratch.h"

#include "tarball.h"

#define PIECE_SIZE ((size_t)64 * 1024)
#define ELF_MAGIC "\177ELF"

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
	char piece[PIECE_SIZE];
	ssize_t size = read_piece(tar, piece);
	bool is_elf = size >= 4 && memcmp(piece, ELF_MAGIC, 4) == 0;
	int error = 0;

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

int
tarball_open(struct tarball **tarball, const char *path)
{
	struct blob blob = { .name = (char *)path };
	struct pmclog_bytes bytes;
	int error;

	if ((*tarball = calloc(1, sizeof(**tarball))) == NULL)
		return (ENOMEM);
	(*tarball)->scratch.fd = -1;
	if (blob_stat(&blob) != 0)
		return (ENOTDIR);
	if ((error = blob_open(&blob, &bytes)) != 0)
		return (error);
	error = unpack_file(*tarball, bytes.fd);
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
