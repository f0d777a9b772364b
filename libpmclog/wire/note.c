/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads and writes notes by one table. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/sized.h"

#include "note.h"

enum shape {
	SHAPE_END,
	SHAPE_PID,
	SHAPE_DECIMAL,
	SHAPE_HEX,
	SHAPE_WORD,
	SHAPE_DIGITS, /* a word of hex digits */
	SHAPE_REST
};

struct note_item {
	enum shape shape;
	size_t member;
};

/* clang-format off */
#define ITEM(shape, member) { SHAPE_##shape, offsetof(struct pmclog_note, member) }
#define PID	ITEM(PID, pid)
#define RANGE	ITEM(HEX, start), ITEM(HEX, end)
#define REST	ITEM(REST, text)

static const struct form {
	const char *key;
	struct note_item items[6];
} forms[] = {
	[PMCLOG_NOTE_SYSTEM] = { "system=",
	    { ITEM(WORD, word), ITEM(WORD, architecture), REST } },
	[PMCLOG_NOTE_MAX_DEPTH] = { "max-depth=", { ITEM(DECIMAL, count) } },
	[PMCLOG_NOTE_BUILD_ID] = { "build-id=", { ITEM(DIGITS, word), REST } },
	[PMCLOG_NOTE_MAPPING] = { "mapping=", { PID, RANGE, ITEM(HEX, offset), REST } },
	[PMCLOG_NOTE_SYMBOL] = { "symbol=", { RANGE, ITEM(WORD, word), REST } },
	[PMCLOG_NOTE_JIT_FILE] = { "jit-file=",
	    { PID, ITEM(DECIMAL, count), ITEM(HEX, crc), REST } },
	[PMCLOG_NOTE_JIT_OWNER] = { "jit-owner=", { PID, ITEM(DECIMAL, count) } },
	[PMCLOG_NOTE_OVERWRITTEN] = { "overwritten=", { ITEM(DECIMAL, count) } },
	[PMCLOG_NOTE_UNIT] = { "unit=", { ITEM(WORD, word), REST } },
	[PMCLOG_NOTE_HWPMC] = { "hwpmc=", { ITEM(WORD, architecture), REST } },
	[PMCLOG_NOTE_FILE] = { "file=",
	    { ITEM(DECIMAL, count), ITEM(DECIMAL, inode), ITEM(DECIMAL, changed),
	    ITEM(HEX, crc), REST } },
	[PMCLOG_NOTE_EVENT] = { "event=", { ITEM(HEX, pmcid), REST } },
	[PMCLOG_NOTE_FREQUENCY] = { "frequency=", { ITEM(DECIMAL, count), REST } },
	[PMCLOG_NOTE_RTLD] = { "rtld=", { PID, ITEM(HEX, bias), REST } },
	[PMCLOG_NOTE_ROOT] = { "root=", { PID, REST } },
	[PMCLOG_NOTE_JAIL] = { "jail=", { PID, REST } },
};
/* clang-format on */

/* These return what follows an item, or NULL if it is malformed. */
static const char *
read_number(const char *text, int base, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	return (isxdigit((unsigned char)*text) && end > text && errno == 0 ?
		end :
		NULL);
}

static const char *
read_pid(const char *text, int32_t *pid)
{
	bool is_negative = text[0] == '-';
	uint64_t number;

	text = read_number(text + is_negative, 10, &number);
	if (number > INT32_MAX)
		return (NULL);
	*pid = is_negative ? -(int32_t)number : (int32_t)number;
	return (text);
}

static const char *
read_item(const char *text, enum shape shape, void *member)
{
	size_t length = shape == SHAPE_DIGITS ?
	    strspn(text, "0123456789abcdefABCDEF") :
	    strcspn(text, " ");

	switch (shape) {
	case SHAPE_PID:
		return (read_pid(text, member));
	case SHAPE_DECIMAL:
	case SHAPE_HEX:
		return (read_number(text, shape == SHAPE_HEX ? 16 : 10,
		    member));
	case SHAPE_REST:
		*(const char **)member = text;
		return (text + strlen(text));
	default:
		memcpy(member, text, MIN(length, PMCLOG_NAME_MAX));
		return (text + length);
	}
}

static bool
read_items(struct pmclog_note *note, const struct note_item *item,
    const char *text)
{
	for (; item->shape != SHAPE_END; item++) {
		text = read_item(text, item->shape,
		    (char *)note + item->member);
		if (text == NULL ||
		    *text++ != (item[1].shape == SHAPE_END ? '\0' : ' '))
			return (false);
	}
	return (note->start <= note->end);
}

struct pmclog_note
note_of(const struct pmclog_record *record)
{
	if (record->type != PMCLOG_TYPE_USERDATA || record->data != PMCLOG_NOTE)
		return ((struct pmclog_note){ .kind = PMCLOG_NOTE_NONE,
		    .text = "" });
	for (size_t kind = PMCLOG_NOTE_SYSTEM; kind < nitems(forms); kind++) {
		struct pmclog_note note = { .kind = kind, .text = "" };
		size_t length = strlen(forms[kind].key);

		if (strncmp(record->text, forms[kind].key, length) == 0 &&
		    read_items(&note, forms[kind].items, record->text + length))
			return (note);
	}
	return ((struct pmclog_note){ .kind = PMCLOG_NOTE_UNKNOWN,
	    .text = "" });
}

int
pmclog_note_parse(const struct pmclog_record *record, struct pmclog_note *note)
{
	struct pmclog_note whole = note_of(record);

	if (whole.kind == PMCLOG_NOTE_UNKNOWN) {
		size_t length = strcspn(record->text, "=");

		memcpy(whole.word, record->text, MIN(length, PMCLOG_NAME_MAX));
		whole.text = record->text + length +
		    (record->text[length] == '=');
	}
	if (!sized_write(note, &whole, sizeof(whole))) {
		errno = EINVAL;
		return (-1);
	}
	return (whole.kind != PMCLOG_NOTE_NONE);
}

static int
write_item(char *at, size_t room, enum shape shape, const void *member)
{
	switch (shape) {
	case SHAPE_PID:
		return (snprintf(at, room, "%" PRId32 " ",
		    *(const int32_t *)member));
	case SHAPE_DECIMAL:
	case SHAPE_HEX:
		return (snprintf(at, room,
		    shape == SHAPE_HEX ? "0x%" PRIx64 " " : "%" PRIu64 " ",
		    *(const uint64_t *)member));
	default:
		return (snprintf(at, room, "%s ",
		    shape == SHAPE_REST ? *(const char *const *)member :
					  (const char *)member));
	}
}

bool
note_to_record(const struct pmclog_note *note, struct pmclog_record *record,
    char buffer[PMCLOG_NOTE_MAX])
{
	const struct form *form = &forms[note->kind];
	size_t length = stpcpy(buffer, form->key) - buffer;

	for (const struct note_item *item = form->items;
	     item->shape != SHAPE_END; item++) {
		length += write_item(buffer + length, PMCLOG_NOTE_MAX - length,
		    item->shape, (const char *)note + item->member);
		if (length - 1 > NOTE_TEXT_MAX)
			return (false);
	}
	buffer[length - 1] = '\0';
	*record = (struct pmclog_record){ .type = PMCLOG_TYPE_USERDATA,
		.data = PMCLOG_NOTE,
		.text = buffer };
	return (true);
}

bool
note_crc_of(struct pmclog_bytes bytes, uint64_t size, uint64_t *crc)
{
	uint64_t span = MIN(size, NOTE_CRC_SPAN);
	uint32_t sum = 0;

	if (size > bytes.size ||
	    !io_crc32((struct pmclog_bytes){ .fd = bytes.fd,
			  .offset = bytes.offset + size - span,
			  .size = span },
		&sum))
		return (false);
	*crc = sum;
	return (true);
}
