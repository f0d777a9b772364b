/*
 * Any lines in the manifest of an archive, under a checksum that is right. A
 * profile of the archive must have every sample.
 */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <zlib.h>

#include "libimage/profile/profile.h"

#include "fuzz.h"

#define ARCHIVE_MAX ((size_t)1 << 20)

static void
put_manifest(struct archive *out, struct archive_entry *entry,
    const uint8_t *bytes, size_t size)
{
	char last[32];
	size_t length = snprintf(last, sizeof(last), "end\tcrc32=0x%08lx\n",
	    crc32_z(0, bytes, size));

	archive_entry_set_size(entry, (la_int64_t)(size + length));
	REQUIRE(archive_write_header(out, entry) == ARCHIVE_OK);
	archive_write_data(out, bytes, size);
	archive_write_data(out, last, length);
}

static void
copy_member(struct archive *out, struct archive_entry *entry,
    struct archive *in)
{
	char piece[4096];
	la_ssize_t got;

	REQUIRE(archive_write_header(out, entry) == ARCHIVE_OK);
	while ((got = archive_read_data(in, piece, sizeof(piece))) > 0)
		archive_write_data(out, piece, got);
}

/* Returns the size of the test archive with this manifest. */
static size_t
pack(uint8_t *tar, const uint8_t *manifest, size_t size)
{
	struct archive *in = archive_read_new(), *out = archive_write_new();
	struct archive_entry *entry = NULL;
	size_t used = 0;

	archive_read_support_filter_gzip(in);
	archive_read_support_format_tar(in);
	archive_write_set_format_ustar(out);
	REQUIRE(archive_read_open_filename(in,
		    "testdata/archives/version-1.tar.gz", 4096) == ARCHIVE_OK &&
	    archive_write_open_memory(out, tar, ARCHIVE_MAX, &used) ==
		ARCHIVE_OK &&
	    archive_read_next_header(in, &entry) == ARCHIVE_OK);
	put_manifest(out, entry, manifest, size);
	while (archive_read_next_header(in, &entry) == ARCHIVE_OK)
		copy_member(out, entry, in);
	archive_read_free(in);
	archive_write_free(out);
	return (used);
}

static int
discard(void *context, const void *bytes, size_t size)
{
	(void)context, (void)bytes, (void)size;
	return (0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static uint8_t tar[ARCHIVE_MAX];
	struct pmclog_file *log = open_input(tar, pack(tar, bytes, size));
	struct selection all = { NULL };
	struct profile_options task = { .log = log,
		.selection = &all,
		.jobs = 1 };
	struct profile profile;
	const char *failed;

	if (log == NULL)
		return (0);
	task.images = pmcimage_set_new();
	REQUIRE(profile_build(&profile, &task).fault == PMCLOG_FAULT_NONE);
	REQUIRE(profile.samples == pmclog_file_event(log, 0)->samples);
	REQUIRE(pmcimage_set_pack(task.images, log, "log", discard, NULL,
		    &failed) == 0);
	profile_release(&profile);
	pmcimage_set_free(task.images);
	pmclog_file_close(log);
	return (0);
}
