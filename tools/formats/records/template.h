/* SPDX-License-Identifier: BSD-2-Clause */
/* The text of a record as data: literals, each with a value to follow it. */
#pragma once

#include "libpmclog/support/bounds.h"
#include "tools/formats/escape.h"

/* Each with the printf format that it stands for, or what it shows. */
enum value {
	VALUE_END,
	VALUE_INT32,   /* %d */
	VALUE_UINT32,  /* %u */
	VALUE_INT64,   /* %jd */
	VALUE_UINT64,  /* %ju */
	VALUE_HEX32,   /* %x */
	VALUE_HEX64,   /* %jx */
	VALUE_WORD32,  /* %08x */
	VALUE_WORD64,  /* %016jx */
	VALUE_COUNT64, /* the same, of what is no address */
	VALUE_TEXT,
	VALUE_WIRE_TYPE,
	VALUE_CPU_NAME,
	VALUE_EVENT_NAME,
	VALUE_MODE,	/* u or s */
	VALUE_CPUFLAGS, /* as on the wire, %08x */
	VALUE_CPUFLAGS_DECIMAL,
	VALUE_LEAF /* %jx */
};

struct piece {
	char literal[48]; /* of one size, which is quickest to copy */
	uint8_t length;
	uint8_t value;
	uint16_t member; /* an offset in struct pmclog_record */
	const char *key; /* in JSON, what the literal gives the value */
};

/* clang-format off */
#define PIECE(key, literal, value, member) { literal, sizeof(literal) - 1, \
	value, offsetof(struct pmclog_record, member), key }
#define MEMBER(literal, value, member) PIECE(NULL, literal, VALUE_##value, member)
#define DERIVED(literal, value) PIECE(NULL, literal, VALUE_##value, type)
#define PIECES(...) (const struct piece[]) { __VA_ARGS__ }
/* clang-format on */

/* Pieces up to a VALUE_END, or NULL for a type with no text. */
struct templates {
	const struct piece *by_type[RECORD_TYPES];
	const struct piece *old_exec; /* before ABI 10 */
	const struct piece *counted_drop;
	const struct piece *note;
};

const struct piece *template_of(const struct templates *templates,
    const struct pmclog_record *record);

void template_render(struct outbuf *out, const struct piece *piece,
    enum dialect dialect, const struct pmclog_record *record);

/* The value of one piece, without its literal. */
void template_render_value(struct outbuf *out, const struct piece *piece,
    enum dialect dialect, const struct pmclog_record *record);
