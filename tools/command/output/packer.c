/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes through gzip.c, or libarchive's filters with no archive inside. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <strings.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"

#include "gzip.h"
#include "packer.h"

/* The ends of names that ask for a compression or a tar, in any case. */
static const struct filter {
	const char *suffix;
	int (*add)(struct archive *); /* NULL for no compression */
	bool is_tar;
} filters[] = {
	{ ".gz", archive_write_add_filter_gzip },
	{ ".gzip", archive_write_add_filter_gzip },
	{ ".svgz", archive_write_add_filter_gzip },
	{ ".xz", archive_write_add_filter_xz },
	{ ".zst", archive_write_add_filter_zstd },
	{ ".zstd", archive_write_add_filter_zstd },
	{ ".bz2", archive_write_add_filter_bzip2 },
	{ ".bzip2", archive_write_add_filter_bzip2 },
	{ ".tar", NULL, true },
	{ ".tgz", archive_write_add_filter_gzip, true },
	{ ".txz", archive_write_add_filter_xz, true },
	{ ".tzst", archive_write_add_filter_zstd, true },
	{ ".tbz", archive_write_add_filter_bzip2, true },
	{ ".tbz2", archive_write_add_filter_bzip2, true },
	{ ".tb2", archive_write_add_filter_bzip2, true },
	{ ".tz2", archive_write_add_filter_bzip2, true },
};

/* Those that promise a compression or a container that is not written. */
static const char *const refused_suffixes[] = { ".7z", ".br", ".bz", ".bz3",
	".cab", ".cpio", ".lha", ".lrz", ".lz", ".lz4", ".lzh", ".lzma", ".lzo",
	".rar", ".snappy", ".sz", ".taz", ".tlz", ".tlz4", ".tlzma", ".tz",
	".tzo", ".z", ".zip", ".zipx", ".zlib", ".zz" };

/* Whether the first `length` bytes of `path` end in `suffix`. */
static bool
ends_in(const char *path, size_t length, const char *suffix)
{
	size_t size = strlen(suffix);

	return (length >= size &&
	    strncasecmp(path + length - size, suffix, size) == 0);
}

static const struct filter *
filter_of(const char *path)
{
	for (size_t i = 0; i < nitems(filters); i++)
		if (ends_in(path, strlen(path), filters[i].suffix))
			return (&filters[i]);
	return (NULL);
}

size_t
packer_stem(const char *path)
{
	const struct filter *filter = filter_of(path);
	size_t length = strlen(path);

	if (filter == NULL || filter->is_tar)
		return (length);
	if (ends_in(path, length, ".svgz"))
		return (length - strlen("z"));
	return (length - strlen(filter->suffix));
}

int
packer_check_name(const char *path, bool may_be_archive)
{
	const struct filter *filter = path == NULL ? NULL : filter_of(path);

	for (size_t i = 0; path != NULL && i < nitems(refused_suffixes); i++)
		if (ends_in(path, strlen(path), refused_suffixes[i]))
			return (fail_usage(
			    "%s: cannot write the format %s; use .gz, .xz, .zst or .bz2",
			    path, strrchr(path, '.')));
	if (filter != NULL && !may_be_archive &&
	    (filter->is_tar || ends_in(path, packer_stem(path), ".tar")))
		return (fail_usage(
		    "%s: is named like a tar file, but this output is not an "
		    "archive; use pmclog-archive to make an archive",
		    path));
	return (EX_OK);
}

static int
errno_of(struct archive *archive)
{
	int number = archive_errno(archive);

	return (number > 0 && number != EAGAIN && number != EINTR ? number :
								    EIO);
}

static ssize_t
pack(void *archive, const void *bytes, size_t size)
{
	la_ssize_t taken = archive_write_data(archive, bytes, size);

	if (taken >= 0)
		return (taken);
	errno = errno_of(archive);
	return (-1);
}

int
packer_start(struct outbuf *out, const char *path)
{
	const struct filter *filter = filter_of(path);
	struct archive_entry *entry;
	struct archive *archive;
	bool ok;

	if (filter == NULL || filter->add == NULL)
		return (0);
	if (filter->add == archive_write_add_filter_gzip) {
		out->write = gzip_write;
		return ((out->context = gzip_new(out->fd)) == NULL ? ENOMEM :
								     0);
	}
	if ((archive = archive_write_new()) == NULL)
		return (ENOMEM);
	out->write = pack;
	out->context = archive;
	if ((entry = archive_entry_new()) == NULL)
		return (ENOMEM);
	archive_entry_set_filetype(entry, AE_IFREG);
	ok = filter->add(archive) == ARCHIVE_OK &&
	    archive_write_set_format_raw(archive) == ARCHIVE_OK &&
	    archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
	    archive_write_open_fd(archive, out->fd) == ARCHIVE_OK &&
	    archive_write_header(archive, entry) == ARCHIVE_OK;
	archive_entry_free(entry);
	return (ok ? 0 : errno_of(archive));
}

int
packer_start_tar(struct outbuf *out, const char *path)
{
	return (packer_start(out,
	    path != NULL && filter_of(path) != NULL ? path : ".gz"));
}

void
packer_tune(struct outbuf *out, unsigned jobs, bool is_quick)
{
	if (out->write == gzip_write && out->context != NULL)
		gzip_tune(out->context, jobs, is_quick);
}

int
packer_finish(struct outbuf *out)
{
	struct archive *archive = out->context;
	int error;

	if (archive == NULL)
		return (0);
	if (out->write == gzip_write)
		return (gzip_finish(out->context));
	error = archive_write_close(archive) == ARCHIVE_OK ? 0 :
							     errno_of(archive);
	archive_write_free(archive);
	return (error);
}
