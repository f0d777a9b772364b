/* The text of a record as data: literals, each with a value to follow it. */
#ifndef FORMATS_TEMPLATE_H
#define FORMATS_TEMPLATE_H

#include "escape.h"
#include "pmclog.h"

/* Each with the printf format that it stands for, or what it shows. */
enum value {
	VALUE_END,
	VALUE_INT32,  /* %d */
	VALUE_INT64,  /* %jd */
	VALUE_UINT64, /* %ju */
	VALUE_HEX32,  /* %x */
	VALUE_HEX64,  /* %jx */
	VALUE_WORD32, /* %08x */
	VALUE_WORD64, /* %016jx */
	VALUE_TEXT,
	VALUE_WIRE_TYPE,
	VALUE_CPU_NAME,
	VALUE_EVENT_NAME,
	VALUE_MODE,	/* u or s */
	VALUE_CPUFLAGS, /* as on the wire, %08x */
	VALUE_LEAF,	/* %jx */
	VALUE_PC_LINES, /* a new line for each pc */
	VALUE_PC_ITEMS	/* the inside of a JSON array */
};

struct piece {
	char literal[48]; /* of one size, which is quickest to copy */
	uint8_t length;
	uint8_t value;
	uint16_t member; /* an offset in struct pmclog_record */
};

/* clang-format off */
#define MEMBER(literal, value, member) { literal, sizeof(literal) - 1, \
	VALUE_##value, offsetof(struct pmclog_record, member) }
#define DERIVED(literal, value) { literal, sizeof(literal) - 1, VALUE_##value }
#define PIECES(...) (const struct piece[]) { __VA_ARGS__ }
/* clang-format on */

struct templates {
	/* Pieces up to a VALUE_END, or NULL for a type with no text. */
	const struct piece *by_type[PMCLOG_TYPE_PROC_CREATE + 1];
	const struct piece *old_exec; /* before ABI 10 */
};

void template_render(struct text *, const struct templates *, enum dialect,
    const struct pmclog_record *);

#endif
