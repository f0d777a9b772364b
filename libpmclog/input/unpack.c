/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Records can hold any bytes, so plain data is copied a record at a time, and
 * compressed data is looked for only between two.
 */
#include "libpmclog/support/array.h"
#include "libpmclog/wire/parser.h"

#include "unpack.h"

#define INPUT_MAX ((size_t)1 << 30)

static void
copy_plain(struct unpacker *unpacker, struct flow *flow)
{
	size_t size = unpacker->plain_left;

	size = MIN(size, flow->in_size);
	size = MIN(size, flow->out_size);
	memcpy(flow->out, flow->in, size);
	flow_advance(flow, size, size);
	unpacker->plain_left -= size;
}

/* Returns false if it has done all that it can. */
static bool
decode(struct unpacker *unpacker, struct flow *flow)
{
	size_t before = flow->in_size + flow->out_size;
	enum decoded decoded = decoder_step(unpacker->decoder, flow);

	if (decoded == DECODED_SOME)
		return (flow->in_size + flow->out_size < before);
	decoder_free(unpacker->decoder);
	unpacker->decoder = NULL;
	unpacker->place = UNPACK_AFTER_FILE;
	if (decoded != DECODED_END)
		unpacker->fault = decoded == DECODED_BROKEN ?
		    PMCLOG_FAULT_COMPRESSION :
		    PMCLOG_FAULT_MEMORY;
	return (true);
}

/* At least one byte. A record has its magic first or fourth. */
static size_t
junk_length(const uint8_t *bytes, size_t size)
{
	const uint8_t *magic = memchr(bytes + 1, HEADER_MAGIC, size - 1);
	size_t before = magic == NULL ? size : (size_t)(magic - bytes);

	return (before > 4 ? before - 3 : 1);
}

/* Finds out what comes next. */
static void
look(struct unpacker *unpacker, struct flow *flow)
{
	size_t length = parser_claimed_length(flow->in, flow->in_size);
	const struct codec *codec;

	if (length > 0) {
		unpacker->plain_left = length;
		unpacker->place = UNPACK_AFTER_RECORD;
	} else if (unpacker->place != UNPACK_AFTER_JUNK &&
	    (codec = codec_of(flow->in, flow->in_size)) != NULL) {
		if ((unpacker->decoder = decoder_new(codec)) == NULL)
			unpacker->fault = PMCLOG_FAULT_MEMORY;
	} else if (unpacker->place == UNPACK_AFTER_FILE && flow->in[0] == 0) {
		flow_advance(flow, 1, 0); /* a pad, as tapes and xz allow */
	} else {
		unpacker->plain_left = junk_length(flow->in, flow->in_size);
		unpacker->place = UNPACK_AFTER_JUNK;
	}
}

static bool
step(struct unpacker *unpacker, struct flow *flow)
{
	if (unpacker->decoder != NULL)
		return (decode(unpacker, flow));
	if (flow->in_size == 0)
		return (false);
	if (unpacker->plain_left > 0)
		copy_plain(unpacker, flow);
	else if (flow->in_size >= CODEC_MAGIC_MAX || unpacker->at_end)
		look(unpacker, flow);
	else
		return (false);
	return (true);
}

size_t
unpack(struct unpacker *unpacker, uint8_t *buffer, size_t size)
{
	struct queue *input = &unpacker->input;
	struct flow flow = { .out = buffer, .out_size = size };
	bool goes_on = input->memory != NULL;

	while (goes_on && flow.out_size > 0 &&
	    unpacker->fault == PMCLOG_FAULT_NONE) {
		flow.in = queue_head(input);
		flow.in_size = MIN(input->size, INPUT_MAX);
		goes_on = step(unpacker, &flow);
		queue_drop(input, flow.in - queue_head(input));
	}
	return (size - flow.out_size);
}

void
unpacker_release(struct unpacker *unpacker)
{
	decoder_free(unpacker->decoder);
	free(unpacker->input.memory);
}
