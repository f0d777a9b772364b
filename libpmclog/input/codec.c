/* SPDX-License-Identifier: BSD-2-Clause */
/* Drives zlib, liblzma, libzstd and libbz2. */
#include <bzlib.h>
#include <lzma.h>
#include <stdbool.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "libpmclog/support/array.h"

#include "codec.h"

/* zlib's way to ask for gzip's framing. */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

/* The window of zstd --long=31, which the library refuses unless asked. */
#define ZSTD_WINDOW_BITS (sizeof(size_t) == 4 ? 30 : 31)

/* More than the largest dictionary that xz can write needs. */
#define XZ_MEMORY_MAX ((uint64_t)2 << 30)

struct decoder {
	const struct codec *codec;
	union {
		z_stream gzip;
		lzma_stream xz;
		ZSTD_DStream *zstd;
		bz_stream bzip2;
	};
};

struct codec {
	const char *magic;
	size_t magic_size;
	bool (*start)(struct decoder *);
	enum decoded (*step)(struct decoder *, struct flow *);
	void (*end)(struct decoder *);
};

/* Three of the libraries have streams with these four members. */
#define RUN(stream, flow, call)                                          \
	do {                                                             \
		(stream)->next_in = (void *)(flow)->in;                  \
		(stream)->avail_in = (flow)->in_size;                    \
		(stream)->next_out = (void *)(flow)->out;                \
		(stream)->avail_out = (flow)->out_size;                  \
		(call);                                                  \
		flow_advance(flow, (flow)->in_size - (stream)->avail_in, \
		    (flow)->out_size - (stream)->avail_out);             \
	} while (0)

static enum decoded
outcome(bool goes_on, bool has_ended, bool lacks_memory)
{
	if (goes_on || has_ended)
		return (has_ended ? DECODED_END : DECODED_SOME);
	return (lacks_memory ? DECODED_NO_MEMORY : DECODED_BROKEN);
}

static bool
gzip_start(struct decoder *decoder)
{
	return (inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) == Z_OK);
}

static enum decoded
gzip_step(struct decoder *decoder, struct flow *flow)
{
	int status;

	RUN(&decoder->gzip, flow, status = inflate(&decoder->gzip, Z_NO_FLUSH));
	return (outcome(status == Z_OK || status == Z_BUF_ERROR,
	    status == Z_STREAM_END, status == Z_MEM_ERROR));
}

static void
gzip_end(struct decoder *decoder)
{
	inflateEnd(&decoder->gzip);
}

static bool
xz_start(struct decoder *decoder)
{
	return (lzma_stream_decoder(&decoder->xz, XZ_MEMORY_MAX, 0) == LZMA_OK);
}

static enum decoded
xz_step(struct decoder *decoder, struct flow *flow)
{
	lzma_ret status;

	RUN(&decoder->xz, flow, status = lzma_code(&decoder->xz, LZMA_RUN));
	return (outcome(status == LZMA_OK || status == LZMA_BUF_ERROR,
	    status == LZMA_STREAM_END, status == LZMA_MEM_ERROR));
}

static void
xz_end(struct decoder *decoder)
{
	lzma_end(&decoder->xz);
}

static bool
zstd_start(struct decoder *decoder)
{
	if ((decoder->zstd = ZSTD_createDStream()) == NULL)
		return (false);
	ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax,
	    ZSTD_WINDOW_BITS);
	return (true);
}

static enum decoded
zstd_step(struct decoder *decoder, struct flow *flow)
{
	ZSTD_inBuffer in = { .src = flow->in, .size = flow->in_size, .pos = 0 };
	ZSTD_outBuffer out = { .dst = flow->out,
		.size = flow->out_size,
		.pos = 0 };
	size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);

	flow_advance(flow, in.pos, out.pos);
	return (outcome(!ZSTD_isError(status), status == 0,
	    ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation));
}

static void
zstd_end(struct decoder *decoder)
{
	ZSTD_freeDStream(decoder->zstd);
}

static bool
bzip2_start(struct decoder *decoder)
{
	return (BZ2_bzDecompressInit(&decoder->bzip2, 0, 0) == BZ_OK);
}

static enum decoded
bzip2_step(struct decoder *decoder, struct flow *flow)
{
	int status;

	RUN(&decoder->bzip2, flow, status = BZ2_bzDecompress(&decoder->bzip2));
	return (outcome(status == BZ_OK, status == BZ_STREAM_END,
	    status == BZ_MEM_ERROR));
}

static void
bzip2_end(struct decoder *decoder)
{
	BZ2_bzDecompressEnd(&decoder->bzip2);
}

/* clang-format off */
#define CODEC(name, magic) \
	{ magic, sizeof(magic) - 1, name##_start, name##_step, name##_end }

static const struct codec codecs[] = {
	CODEC(gzip, "\x1f\x8b\x08"),
	CODEC(xz, "\xfd" "7zXZ\0"),
	CODEC(zstd, "\x28\xb5\x2f\xfd"),
	CODEC(zstd, "\x50\x2a\x4d\x18"), /* the frame that pzstd puts first */
	CODEC(zstd, "\x5e\x2a\x4d\x18"), /* the index of a seekable file */
	CODEC(bzip2, "BZh"),
};
/* clang-format on */

const struct codec *
codec_of(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < nitems(codecs); i++)
		if (size >= codecs[i].magic_size &&
		    memcmp(bytes, codecs[i].magic, codecs[i].magic_size) == 0)
			return (&codecs[i]);
	return (NULL);
}

struct decoder *
decoder_new(const struct codec *codec)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));

	if (decoder == NULL || !codec->start(decoder)) {
		free(decoder);
		return (NULL);
	}
	decoder->codec = codec;
	return (decoder);
}

enum decoded
decoder_step(struct decoder *decoder, struct flow *flow)
{
	return (decoder->codec->step(decoder, flow));
}

void
decoder_free(struct decoder *decoder)
{
	if (decoder != NULL)
		decoder->codec->end(decoder);
	free(decoder);
}
