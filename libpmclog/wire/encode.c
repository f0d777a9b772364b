/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns a struct pmclog_record into the bytes that a kernel would write. */
#include "compat/clock.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/cursor.h"

#include "layout.h"
#include "note.h"

/* A value that its field cannot hold counts as an overrun. */
static void
put_address(struct cursor *c, unsigned word_size, uint64_t address)
{
	if (word_size == 8)
		cursor_put_split(c, address);
	else if (address <= UINT32_MAX)
		cursor_put32(c, address);
	else
		c->overrun = true;
}

static void
put_words(struct cursor *c, unsigned word_size, const pmclog_word *words,
    size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_address(c, word_size, words[i]);
}

static void
put_string(struct cursor *c, const char *text)
{
	cursor_put_bytes(c, text, strlen(text), strlen(text) / 4 * 4 + 4);
}

static void
put_timespec(struct cursor *c, unsigned word_size,
    const struct pmclog_record *record)
{
	if (word_size == 8) {
		cursor_put64(c, record->sec);
		cursor_put64(c, record->nsec);
	} else if (pmclog_cpu_family(record->cputype) == PMCLOG_FAMILY_X86) {
		cursor_put32(c, record->sec);
		cursor_put32(c, record->nsec);
	} else {
		cursor_put64(c, record->sec);
		cursor_put_split(c, record->nsec);
	}
}

static void
put_payloads(struct cursor *c, unsigned word_size,
    const struct pmclog_record *record)
{
	uint8_t heads[PMCLOG_PAYLOADS_MAX][2] = { { 0 } };

	for (uint32_t i = 0; i < record->payload_count; i++) {
		heads[i][0] = record->payloads[i].type;
		heads[i][1] = record->payloads[i].count;
	}
	if (record->payload_count < PMCLOG_PAYLOADS_MAX)
		heads[record->payload_count][0] = PAYLOAD_CHAIN;
	cursor_put_bytes(c, heads, sizeof(heads), sizeof(heads));
	for (uint32_t i = 0; i < record->payload_count; i++)
		put_words(c, word_size, record->payloads[i].words,
		    record->payloads[i].count);
}

static void
put_field(struct cursor *c, unsigned word_size, const struct field *field,
    const struct pmclog_record *record)
{
	const void *member = (const char *)record + field->member;
	const char *text = record->text;
	uint8_t page_shift = record->page_shift;

	switch ((enum field_kind)field->kind) {
	case FIELD_END:
	case FIELD_OPTIONAL:
		break;
	case FIELD_U32:
		cursor_put32(c, *(const uint32_t *)member);
		break;
	case FIELD_PAD:
		cursor_put32(c, 0);
		break;
	case FIELD_SPLIT:
	case FIELD_DYN_RATE:
		cursor_put_split(c, *(const uint64_t *)member);
		break;
	case FIELD_U64:
		cursor_put64(c, *(const uint64_t *)member);
		break;
	case FIELD_ADDRESS:
		put_address(c, word_size, *(const uint64_t *)member);
		break;
	case FIELD_TIMESPEC:
		put_timespec(c, word_size, record);
		break;
	case FIELD_CPUFLAGS:
		c->overrun |= (record->cpu | record->flags) > 0xffff;
		cursor_put32(c, record->cpu << 16 | record->flags);
		break;
	case FIELD_PAGE_SHIFT:
		cursor_put_bytes(c, &page_shift, 1, 4);
		break;
	case FIELD_NAME: /* cut to fit, as the kernel cuts names */
		cursor_put_bytes(c, text, strnlen(text, field->size - 1),
		    field->size);
		break;
	case FIELD_PATH:
		put_string(c, text);
		break;
	case FIELD_NOTE:
		c->overrun |= strlen(text) > NOTE_TEXT_MAX;
		if (record->data == PMCLOG_NOTE && text[0] != '\0')
			put_string(c, text);
		break;
	case FIELD_PC:
		c->overrun |= record->depth != 1;
		put_words(c, word_size, record->pcs, record->depth);
		break;
	case FIELD_CHAIN:
		if (record->flags & PMCLOG_SAMPLE_MULTIPART)
			put_payloads(c, word_size, record);
		put_words(c, word_size, record->pcs, record->depth);
		break;
	}
}

static void
put_time(struct cursor *c, unsigned abi, uint64_t time)
{
	if (abi == 3) {
		cursor_put32(c, time / NANOSECONDS);
		cursor_put32(c, time % NANOSECONDS);
	} else {
		cursor_put32(c, 0);
		cursor_put64(c, time);
	}
}

static bool
ends_at(const struct field *field, const struct pmclog_record *record)
{
	const void *member = (const char *)record + field->member;

	return (field->kind == FIELD_END ||
	    (field->kind == FIELD_OPTIONAL && *(const uint32_t *)member == 0));
}

/*
 * Fills in what a caller may leave out. It reads nothing of the members that a
 * reader sets, so that those can grow while callers keep a smaller structure.
 */
static struct pmclog_record
completed(const struct pmclog_record *given, unsigned abi)
{
	struct pmclog_record record = { 0 };

	memcpy(&record, given, offsetof(struct pmclog_record, format));
	if (record.text == NULL)
		record.text = "";
	if (record.version == 0)
		record.version = abi << 24;
	if (record.payload_count > 0)
		record.flags |= PMCLOG_SAMPLE_MULTIPART;
	return (record);
}

size_t
pmclog_encode(struct pmclog_format format, const struct pmclog_record *given,
    void *buffer, size_t size)
{
	const struct field *field = layout_of(format.abi, given->type);
	struct pmclog_record record = completed(given, format.abi);
	size_t room = MIN(size, PMCLOG_RECORD_MAX);
	struct cursor c = cursor_on(buffer, room, format.big_endian), head = c;

	if (!layout_knows_format(format) || field == NULL ||
	    record.version >> 24 != format.abi ||
	    record.depth > PMCLOG_DEPTH_MAX ||
	    record.payload_count > PMCLOG_PAYLOADS_MAX)
		return (0);
	cursor_take(&c, 4);
	put_time(&c, format.abi, record.time);
	for (; !ends_at(field, &record); field++)
		put_field(&c, format.word_size, field, &record);
	if (c.overrun)
		return (0);
	cursor_put32(&head,
	    HEADER_MAGIC << 24 |
		layout_wire_type(format.abi, record.type) << 16 |
		(room - c.left));
	return (room - c.left);
}
