/* SPDX-License-Identifier: BSD-2-Clause */
/* Decompresses the start of a file, and recognizes what it holds. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "libpmclog/input/magic.h"
#include "libpmclog/input/members.h"
#include "libpmclog/input/unpack.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"

#include "filekind.h"

#define ELF_MAGIC "\177ELF"
#define TAR_MAGIC "ustar"
#define TAR_MAGIC_AT 257

/* bzip2 gives nothing before the end of a block, which can take 900 kB. */
#define START_SIZE ((size_t)1 << 20)

/* A compressed file may have been compressed again. */
#define LAYERS_MAX 3

/* Enough for the header of a log's first record. */
#define HEAD_SIZE 64

struct start {
	uint8_t *bytes; /* with room for START_SIZE */
	size_t size;
};

/* Takes off one layer of compression. Returns 0 or ENOMEM. */
static int
decompress(struct start *start)
{
	struct unpacker unpacker = { .at_end = true };
	uint8_t *room = queue_room(&unpacker.input, START_SIZE);

	if (room == NULL)
		return (ENOMEM);
	memcpy(room, start->bytes, start->size);
	unpacker.input.size = start->size;
	start->size = unpack(&unpacker, start->bytes, START_SIZE);
	unpacker_release(&unpacker);
	return (unpacker.fault == PMCLOG_FAULT_MEMORY ? ENOMEM : 0);
}

static bool
has_mark(struct start start, size_t offset, const char *mark)
{
	return (start.size >= offset + strlen(mark) &&
	    memcmp(start.bytes + offset, mark, strlen(mark)) == 0);
}

static bool
may_hold_log(struct start start, size_t size)
{
	return (start.size > 0 &&
	    magic_check(start.bytes, MIN(start.size, size)).fault !=
		PMCLOG_FAULT_NOT_A_LOG);
}

/* If memory runs out, the answer is the safe one. */
static bool
has_record(struct start start)
{
	void *stream = pmclog_open(PMCLOG_FD_NONE);
	enum pmclog_state state = PMCLOG_OK;
	const struct pmclog_record *record;

	if (stream == NULL)
		return (true);
	if (pmclog_feed(stream, (char *)start.bytes, (int)start.size) == 0) {
		size_t tries = start.size;

		do
			state = pmclog_stream_next(stream, &record);
		while (state == PMCLOG_ERROR && --tries > 0);
	}
	pmclog_close(stream);
	return (state == PMCLOG_OK);
}

/*
 * What begins as a log counts even if it cannot be read. Further in, as after
 * a banner, binary outputs can resemble one by chance, so a record must follow.
 */
static enum file_kind
kind_of(struct start start)
{
	if (is_archive(start.bytes, start.size))
		return (FILE_ARCHIVE);
	if (has_mark(start, 0, ELF_MAGIC))
		return (FILE_ELF);
	if (may_hold_log(start, HEAD_SIZE))
		return (FILE_LOG);
	if (has_mark(start, TAR_MAGIC_AT, TAR_MAGIC))
		return (FILE_TARBALL);
	if (may_hold_log(start, MAGIC_WINDOW) && has_record(start))
		return (FILE_LOG);
	return (FILE_OTHER);
}

static int
read_start(struct start *start, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	ssize_t got = fd < 0 ? -1 : io_read_at(fd, start->bytes, START_SIZE, 0);
	int error = got < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	start->size = MAX(got, 0);
	for (int i = 0; i < LAYERS_MAX && error == 0 &&
	     codec_of(start->bytes, start->size) != NULL;
	     i++)
		error = decompress(start);
	return (error);
}

int
file_kind_of(const char *path, enum file_kind *kind)
{
	struct start start = { .bytes = malloc(START_SIZE) };
	int error = start.bytes == NULL ? ENOMEM : read_start(&start, path);

	*kind = error == 0 ? kind_of(start) : FILE_OTHER;
	free(start.bytes);
	return (error);
}
