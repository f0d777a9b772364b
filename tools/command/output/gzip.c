/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Deflates pieces of a fixed size apart, and joins them into one member, since
 * browsers read only the first of several. RFC 1952 has the format.
 */
#include <errno.h>
#include <zlib.h>

#include "libpmclog/support/cursor.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "gzip.h"

#define PIECE_BYTES ((size_t)512 << 10)
#define PIECES 8

/* What a flush adds to zlib's bound. */
#define FLUSH_BYTES 16

/* One batch is filled while the other is compressed. */
struct batch {
	size_t size;
	uint8_t bytes[PIECES * PIECE_BYTES];
};

struct gzip {
	unsigned jobs;
	int level;
	struct batch *filling;
	struct background background;

	/* For the work in the background. */
	struct outbuf file;
	struct batch *full;
	bool is_ending;
	size_t piece_count;
	struct outbuf deflated[PIECES];
	uint32_t crcs[PIECES];
	uint32_t crc, length; /* of all input that was written */

	struct batch batches[2];
};

struct gzip *
gzip_new(int fd)
{
	/* Deflate, with no name or time, on Unix. */
	static const char header[] = { 0x1f, (char)0x8b, 8, [9] = 3 };
	struct gzip *gzip = calloc(1, sizeof(*gzip));

	if (gzip == NULL)
		return (NULL);
	gzip->file.fd = fd;
	gzip->filling = &gzip->batches[0];
	gzip->full = &gzip->batches[1];
	gzip_tune(gzip, 1, false);
	for (size_t i = 0; i < PIECES; i++)
		gzip->deflated[i].fd = OUTBUF_IN_MEMORY;
	outbuf_put(&gzip->file, header, sizeof(header));
	return (gzip);
}

void
gzip_tune(struct gzip *gzip, unsigned jobs, bool is_quick)
{
	gzip->jobs = jobs;
	gzip->level = is_quick ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION;
}

static size_t
size_of_piece(const struct gzip *gzip, size_t index)
{
	return (MIN(PIECE_BYTES, gzip->full->size - index * PIECE_BYTES));
}

static bool
deflate_piece(void *context, size_t index)
{
	struct gzip *gzip = context;
	struct outbuf *out = &gzip->deflated[index];
	bool is_last = gzip->is_ending && index == gzip->piece_count - 1;
	z_stream stream = { .next_in = gzip->full->bytes + index * PIECE_BYTES,
		.avail_in = size_of_piece(gzip, index) };

	gzip->crcs[index] = crc32(0, stream.next_in, stream.avail_in);
	if (deflateInit2(&stream, gzip->level, Z_DEFLATED, -MAX_WBITS, 8,
		Z_DEFAULT_STRATEGY) != Z_OK)
		return (false);
	stream.avail_out = deflateBound(&stream, stream.avail_in) + FLUSH_BYTES;
	if ((stream.next_out = (Bytef *)outbuf_reserve(out,
		 stream.avail_out)) != NULL) {
		deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
		outbuf_extend(out, (char *)stream.next_out);
	}
	deflateEnd(&stream);
	return (out->error == 0);
}

static void *
write_pieces(void *context)
{
	struct gzip *gzip = context;

	gzip->piece_count = MAX(1, howmany(gzip->full->size, PIECE_BYTES));
	if (!parallel_for(gzip->piece_count, gzip->jobs, deflate_piece, gzip))
		outbuf_fail(&gzip->file, ENOMEM);
	for (size_t i = 0; i < gzip->piece_count; i++) {
		outbuf_move(&gzip->file, &gzip->deflated[i]);
		gzip->crc = crc32_combine(gzip->crc, gzip->crcs[i],
		    (z_off_t)size_of_piece(gzip, i));
	}
	gzip->length += gzip->full->size;
	gzip->full->size = 0;
	return (NULL);
}

/* Waits for the full batch to be written. Returns 0 or an errno value. */
static int
swap_batches(struct gzip *gzip)
{
	struct batch *written = gzip->full;

	background_wait(&gzip->background);
	if (gzip->file.error == 0) {
		gzip->full = gzip->filling;
		gzip->filling = written;
	}
	return (gzip->file.error);
}

ssize_t
gzip_write(void *context, const void *bytes, size_t size)
{
	struct gzip *gzip = context;
	struct batch *batch;

	if (gzip->filling->size == sizeof(batch->bytes)) {
		if ((errno = swap_batches(gzip)) != 0)
			return (-1);
		if (workers_for(PIECES, gzip->jobs) > 1)
			background_start(&gzip->background, write_pieces, gzip);
		else
			write_pieces(gzip);
	}
	batch = gzip->filling;
	size = MIN(size, sizeof(batch->bytes) - batch->size);
	memcpy(batch->bytes + batch->size, bytes, size);
	batch->size += size;
	return ((ssize_t)size);
}

int
gzip_finish(struct gzip *gzip)
{
	char trailer[8];
	struct cursor c = cursor_on(trailer, sizeof(trailer), false);
	int error;

	if (swap_batches(gzip) == 0) {
		gzip->is_ending = true;
		write_pieces(gzip);
	}
	cursor_put32(&c, gzip->crc);
	cursor_put32(&c, gzip->length);
	outbuf_put(&gzip->file, trailer, sizeof(trailer));
	outbuf_flush(&gzip->file);
	error = gzip->file.error;
	for (size_t i = 0; i < PIECES; i++)
		free(gzip->deflated[i].bytes);
	free(gzip->file.bytes);
	free(gzip);
	return (error);
}
