/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The decompressors, behind one interface. They are called directly because
 * libarchive withholds what it has decoded when a stream breaks or changes its
 * kind, which can be all of a small log.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Enough bytes to recognize any compressed format. */
#define CODEC_MAGIC_MAX 6

/* Input and room for output, at most 1 GiB of each. Calls advance both. */
struct flow {
	const uint8_t *in;
	size_t in_size;
	uint8_t *out;
	size_t out_size;
};

enum decoded {
	DECODED_SOME, /* all that the input and the room allow */
	DECODED_END,  /* of one compressed file; another may follow */
	DECODED_BROKEN,
	DECODED_NO_MEMORY
};

struct codec;
struct decoder;

/* The codec of the data that starts with these bytes, or NULL. */
const struct codec *codec_of(const uint8_t *bytes, size_t size);

/* NULL if out of memory. */
struct decoder *decoder_new(const struct codec *codec);
enum decoded decoder_step(struct decoder *decoder, struct flow *flow);
void decoder_free(struct decoder *decoder);

static inline void
flow_advance(struct flow *flow, size_t taken, size_t given)
{
	flow->in += taken;
	flow->in_size -= taken;
	flow->out += given;
	flow->out_size -= given;
}
