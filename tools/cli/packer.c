/* Writes through libarchive's filters, with no archive inside. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

#include "compat/array.h"

#include "packer.h"

static const struct filter {
	const char *suffix, *tar_suffix;
	int (*add)(struct archive *);
} filters[] = {
	{ ".gz", ".tgz", archive_write_add_filter_gzip },
	{ ".xz", ".txz", archive_write_add_filter_xz },
	{ ".zst", ".tzst", archive_write_add_filter_zstd },
	{ ".bz2", ".tbz", archive_write_add_filter_bzip2 },
};

static const struct filter *
filter_of(const char *path)
{
	const char *dot = strrchr(path, '.');

	for (size_t i = 0; dot != NULL && i < COUNT_OF(filters); i++)
		if (strcmp(dot, filters[i].suffix) == 0)
			return (&filters[i]);
	return (NULL);
}

size_t
packer_stem(const char *path)
{
	const struct filter *filter = filter_of(path);

	return (strlen(path) - (filter == NULL ? 0 : strlen(filter->suffix)));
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
packer_start(struct text *text, const char *path)
{
	const struct filter *filter = filter_of(path);
	struct archive_entry *entry;
	struct archive *archive;
	bool ok;

	if (filter == NULL)
		return (0);
	if ((archive = archive_write_new()) == NULL)
		return (ENOMEM);
	text->write = pack;
	text->context = archive;
	if ((entry = archive_entry_new()) == NULL)
		return (ENOMEM);
	archive_entry_set_filetype(entry, AE_IFREG);
	ok = filter->add(archive) == ARCHIVE_OK;
	/* So that the same log gives the same file. */
	archive_write_set_filter_option(archive, "gzip", "timestamp", NULL);
	ok = ok && archive_write_set_format_raw(archive) == ARCHIVE_OK &&
	    archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
	    archive_write_open_fd(archive, text->fd) == ARCHIVE_OK &&
	    archive_write_header(archive, entry) == ARCHIVE_OK;
	archive_entry_free(entry);
	return (ok ? 0 : errno_of(archive));
}

int
packer_start_tar(struct text *text, const char *path)
{
	const char *dot = path == NULL ? NULL : strrchr(path, '.');
	const struct filter *filter = &filters[0];

	for (size_t i = 0; dot != NULL && i < COUNT_OF(filters); i++)
		if (strcmp(dot, filters[i].tar_suffix) == 0)
			filter = &filters[i];
	return (text->write != NULL ? 0 : packer_start(text, filter->suffix));
}

int
packer_finish(struct text *text)
{
	struct archive *archive = text->context;
	int error;

	if (archive == NULL)
		return (0);
	error = archive_write_close(archive) == ARCHIVE_OK ? 0 :
							     errno_of(archive);
	archive_write_free(archive);
	return (error);
}
