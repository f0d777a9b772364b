/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes each kind of field. */
#include "decode.h"

/* What follows the timespec in an INITIALIZE: the cpuid. */
#define AFTER_TIMESPEC 64

static void
get_timespec(struct cursor *c, struct pmclog_record *record)
{
	uint64_t nsec;

	if (c->left < 16 + AFTER_TIMESPEC) { /* i386 has a 32-bit time_t */
		record->sec = cursor_get32(c);
		record->nsec = cursor_get32(c);
		return;
	}
	record->sec = (int64_t)cursor_get64(c);
	/*
	 * A 32-bit long comes before its pad, which on a big-endian kernel
	 * makes it the high word. The word size may not be known yet.
	 */
	nsec = cursor_get64(c);
	record->nsec = c->big_endian && nsec >> 32 != 0 ? nsec >> 32 : nsec;
}

/*
 * Kernels write a rate that their own structure has no room for, so a record of
 * that structure's length may have one or not. Its high word tells: that of a
 * rate is zero.
 */
static uint64_t
get_dyn_rate(struct cursor *c)
{
	struct cursor ahead = *c;
	uint64_t rate = cursor_get_split(&ahead);

	if (c->left <= PMCLOG_NAME_MAX &&
	    (rate >> 32 != 0 || cursor_get8(&ahead) == '\0'))
		return (0);
	return (cursor_get_split(c));
}

/* The same overrun cuts the name's field short, so a shorter one is good. */
static const char *
get_name(struct cursor *c, size_t size, char *name)
{
	const uint8_t *bytes;

	if (c->left < size && c->left + 8 >= size)
		size = c->left;
	if ((bytes = cursor_take(c, size)) != NULL)
		memcpy(name, bytes, size);
	name[size] = '\0';
	return (name);
}

static bool
holds_nul(struct cursor c)
{
	size_t size = c.left;
	const uint8_t *bytes = cursor_take(&c, size);

	return (bytes != NULL && memchr(bytes, '\0', size) != NULL);
}

static const char *
get_path(struct cursor *c)
{
	c->overrun |= !holds_nul(*c);
	return ((const char *)cursor_take(c, c->left));
}

/* The rest of the record as 64-bit words: in place, if they are the host's. */
static const pmclog_word *
get_words(struct cursor *c, unsigned word_size, uint64_t *copy)
{
	if (word_size == 8 && !c->big_endian && HOST_IS_LITTLE_ENDIAN &&
	    (uintptr_t)c->at % 4 == 0)
		return ((const pmclog_word *)(const void *)c->at);
	for (size_t i = 0; c->left > 0; i++)
		copy[i] = cursor_get_address(c, word_size);
	return (copy);
}

/* Reads the four type and length pairs; returns the words that they cover. */
static size_t
get_payload_heads(struct cursor *c, struct spill *spill,
    struct pmclog_record *record)
{
	bool ended = false;
	size_t words = 0;

	record->payloads = spill->payloads;
	for (int i = 0; i < PMCLOG_PAYLOADS_MAX; i++) {
		uint8_t type = cursor_get8(c), count = cursor_get8(c);

		ended |= type == PAYLOAD_CHAIN;
		if (ended || (type == PAYLOAD_NONE && count == 0))
			continue;
		spill->payloads[record->payload_count++] =
		    (struct pmclog_payload){ .type = type,
			    .count = count,
			    .words = NULL };
		words += count;
	}
	return (words);
}

static void
get_chain(struct cursor *c, struct spill *spill, struct pmclog_record *record)
{
	unsigned word_size = record->format.word_size;
	size_t before = 0, words;

	if (record->flags & PMCLOG_SAMPLE_MULTIPART)
		before = get_payload_heads(c, spill, record);
	words = word_size == 8 ? c->left / 8 : c->left / 4;
	if (words * word_size != c->left || words < before ||
	    words - before > PMCLOG_DEPTH_MAX) {
		c->overrun = true;
		return;
	}
	record->depth = words - before;
	record->pcs = get_words(c, word_size, spill->words);
	for (uint32_t i = 0; i < record->payload_count; i++) {
		spill->payloads[i].words = record->pcs;
		record->pcs += spill->payloads[i].count;
	}
}

bool
decode_body(const struct field *field, struct cursor c, struct spill *spill,
    struct pmclog_record *record)
{
	unsigned word_size = record->format.word_size;

	for (;; field++) {
		void *member = (char *)record + field->member;

		switch ((enum field_kind)field->kind) {
		case FIELD_END:
			return (!c.overrun);
		case FIELD_OPTIONAL:
			if (c.left == 0)
				return (!c.overrun);
			break;
		case FIELD_U32:
			*(uint32_t *)member = cursor_get32(&c);
			break;
		case FIELD_PAD:
			cursor_take(&c, 4);
			break;
		case FIELD_SPLIT:
			*(uint64_t *)member = cursor_get_split(&c);
			break;
		case FIELD_U64:
			*(uint64_t *)member = cursor_get64(&c);
			break;
		case FIELD_ADDRESS:
			*(uint64_t *)member = cursor_get_address(&c, word_size);
			break;
		case FIELD_TIMESPEC:
			get_timespec(&c, record);
			break;
		case FIELD_CPUFLAGS:
			record->flags = cursor_get32(&c);
			record->cpu = record->flags >> 16;
			record->flags &= 0xffff;
			break;
		case FIELD_PAGE_SHIFT:
			record->page_shift = cursor_get8(&c);
			cursor_take(&c, 3);
			break;
		case FIELD_DYN_RATE:
			*(uint64_t *)member = get_dyn_rate(&c);
			break;
		case FIELD_NAME:
			record->text = get_name(&c, field->size, spill->name);
			break;
		case FIELD_PATH:
			record->text = get_path(&c);
			break;
		case FIELD_NOTE: /* a program may have logged that number */
			if (record->data == PMCLOG_NOTE && holds_nul(c))
				record->text = get_path(&c);
			break;
		case FIELD_PC:
			spill->words[0] = cursor_get_address(&c, word_size);
			record->pcs = spill->words;
			record->depth = 1;
			break;
		case FIELD_CHAIN:
			get_chain(&c, spill, record);
			break;
		}
	}
}
