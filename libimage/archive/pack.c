/* Writes the members of an archive through libarchive. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "libpmclog/input/manifest.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/io.h"

#include "pack.h"
#include "packlist.h"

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
put_member(struct sink *sink, struct packlist *list,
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
put_all(struct sink *sink, struct packlist *list)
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
		put_member(sink, list, &list->members[i]);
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
		put_all(&sink, &list);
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
