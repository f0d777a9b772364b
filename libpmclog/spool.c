/* Decompresses through libarchive, which knows a format by its content. */
#include <sys/statvfs.h>

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io.h"
#include "parser.h"
#include "spool.h"

struct source {
	int fd;
	int errnum;
	int64_t given; /* bytes handed to libarchive */
	uint8_t buffer[64 * 1024];
};

static la_ssize_t
give(struct archive *archive, void *context, const void **bytes)
{
	struct source *source = context;
	ssize_t got = io_read(source->fd, source->buffer,
	    sizeof(source->buffer));

	(void)archive;
	*bytes = source->buffer;
	if (got < 0)
		source->errnum = errno;
	else
		source->given += got;
	return (got);
}

static int
open_nameless(void)
{
	const char *directory = getenv("TMPDIR");
	char path[PATH_MAX];
	int fd;

	if (directory == NULL || directory[0] == '\0')
		directory = "/tmp";
	snprintf(path, sizeof(path), "%s/pmclog.XXXXXX", directory);
	if ((fd = mkostemp(path, O_CLOEXEC)) >= 0)
		unlink(path);
	return (fd);
}

/* Half of the free space, so that a small file cannot fill the disk. */
static uint64_t
size_limit(int fd)
{
	struct statvfs disk;

	if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0)
		return (UINT64_MAX);
	return ((uint64_t)disk.f_bavail * disk.f_frsize / 2);
}

/* ARCHIVE_OK at the start of the data, or ARCHIVE_EOF if it is empty. */
static int
start(struct archive *archive, struct source *source)
{
	struct archive_entry *entry;

	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);
	if (archive_read_open(archive, source, NULL, give, NULL) != ARCHIVE_OK)
		return (ARCHIVE_FATAL);
	return (archive_read_next_header(archive, &entry));
}

/* A filter may stop at bytes that are not its own, and say nothing. */
static bool
has_leftovers(struct archive *archive, struct source *source)
{
	const void *bytes;

	return (archive_filter_bytes(archive, -1) < source->given ||
	    give(archive, source, &bytes) != 0);
}

static struct pmclog_error
copy(struct archive *archive, struct source *source, int to)
{
	static const struct parser_state fresh;
	struct pmclog_error error = { .value = size_limit(to) };
	int status = start(archive, source);

	while (status == ARCHIVE_OK) {
		const void *bytes;
		la_int64_t offset;
		size_t size;

		status = archive_read_data_block(archive, &bytes, &size,
		    &offset);
		if (status != ARCHIVE_OK)
			break;
		if (error.offset + size > error.value) {
			error.fault = PMCLOG_FAULT_SPOOL_LIMIT;
			return (error);
		}
		if (io_write_all(to, bytes, size) != 0)
			return ((struct pmclog_error){
			    .fault = PMCLOG_FAULT_SPOOL,
			    .errnum = errno });
		if (error.offset == 0 &&
		    !parser_could_start(&fresh, bytes, size))
			return (error);
		error.offset += size;
	}
	if (status != ARCHIVE_EOF || has_leftovers(archive, source))
		error.fault = PMCLOG_FAULT_COMPRESSION;
	if ((error.errnum = source->errnum) != 0)
		error.fault = PMCLOG_FAULT_READ;
	return (error);
}

int
spool(int fd, struct pmclog_error *error)
{
	int to = open_nameless();
	struct archive *archive;
	struct source *source;

	if (to < 0) {
		*error = (struct pmclog_error){ .fault = PMCLOG_FAULT_SPOOL,
			.errnum = errno };
		return (-1);
	}
	*error = (struct pmclog_error){ .fault = PMCLOG_FAULT_MEMORY };
	archive = archive_read_new();
	source = calloc(1, sizeof(*source));
	if (archive != NULL && source != NULL) {
		source->fd = fd;
		*error = copy(archive, source, to);
	}
	archive_read_free(archive);
	free(source);
	if (error->fault == PMCLOG_FAULT_NONE ||
	    (error->fault == PMCLOG_FAULT_COMPRESSION && error->offset > 0))
		return (to);
	close(to);
	return (-1);
}
