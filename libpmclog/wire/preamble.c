/* SPDX-License-Identifier: BSD-2-Clause */
/* Walks the header's blocks. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/cursor.h"

#include "preamble.h"

#define MAGIC 0x504d434cU

/* It bounds the work at each place where damage looks like a header. */
#define BLOCKS_MAX 256

enum block_type {
	BLOCK_LAST,
	BLOCK_MACHINE,
	BLOCK_EVENT
};

struct walk {
	struct cursor rest;
	unsigned architecture;
	unsigned type;
	struct cursor payload;
};

static bool
has_magic(const uint8_t *bytes, bool big_endian)
{
	struct cursor c = cursor_on(bytes, 4, big_endian);

	return (cursor_get32(&c) == MAGIC);
}

/* The magic is four letters, so the version must show that it is no text. */
bool
preamble_starts(const uint8_t *bytes, size_t size)
{
	struct cursor c = cursor_on(bytes, size, has_magic(bytes, true));

	return (cursor_get32(&c) == MAGIC &&
	    (size < 6 || cursor_get16(&c) < ' '));
}

static struct walk
start_walk(const uint8_t *bytes, size_t size)
{
	struct walk walk = { .rest = cursor_on(bytes, size,
				 has_magic(bytes, true)) };

	cursor_take(&walk.rest, 6); /* the magic and a version */
	walk.architecture = cursor_get16(&walk.rest);
	return (walk);
}

/* False at the last block, which has nothing to say, and past the bytes. */
static bool
next_block(struct walk *walk)
{
	struct cursor *c = &walk->rest;
	size_t length;

	walk->type = cursor_get8(c);
	cursor_take(c, 1);
	length = cursor_get16(c);
	cursor_take(c, 4);
	walk->payload = cursor_on(cursor_take(c, length), length,
	    c->big_endian);
	return (walk->type != BLOCK_LAST && !c->overrun);
}

size_t
preamble_length(const uint8_t *bytes, size_t size)
{
	struct walk walk = start_walk(bytes, size);

	for (int count = 0; next_block(&walk); count++)
		if (count == BLOCKS_MAX)
			return (0);
	return (walk.rest.overrun ? 0 : size - walk.rest.left);
}

/* From a field of PMCLOG_NAME_MAX bytes, or from what is left. */
static void
get_text(struct cursor *c, char text[PMCLOG_NAME_MAX + 1])
{
	size_t size = MIN(c->left, PMCLOG_NAME_MAX);

	memcpy(text, c->at, size);
	text[size] = '\0';
	cursor_take(c, size);
}

void
preamble_describe(struct pmclog_part *part)
{
	static const char *const architectures[] = { NULL, "amd64", "arm64",
		"powerpc64", "riscv64", "arm" };
	struct walk walk = start_walk(part->header, part->header_size);

	if (part->architecture == NULL &&
	    walk.architecture < nitems(architectures))
		part->architecture = architectures[walk.architecture];
	while (next_block(&walk)) {
		if (walk.type != BLOCK_MACHINE)
			continue;
		get_text(&walk.payload, part->cpu_model);
		get_text(&walk.payload, part->release);
		get_text(&walk.payload, part->kernel_build_id);
	}
}

bool
preamble_event_name(const struct pmclog_part *part, uint64_t rate,
    char name[PMCLOG_NAME_MAX + 1])
{
	struct cursor found;
	size_t count = 0;
	struct walk walk;

	if (part->header == NULL)
		return (false);
	for (walk = start_walk(part->header, part->header_size);
	     next_block(&walk);)
		if (walk.type == BLOCK_EVENT &&
		    cursor_get64(&walk.payload) == rate &&
		    !walk.payload.overrun && count++ == 0)
			found = walk.payload;
	if (count != 1)
		return (false);
	get_text(&found, name);
	return (name[0] != '\0');
}
