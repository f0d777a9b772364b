/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The wire layout of each record type, as data for the decoder and the encoder.
 * A new type is a row in layout.c.
 */
#pragma once

#include "compat/clock.h"
#include "libpmclog/support/cursor.h"
#include "pmclog.h"

/* A record's first word is HEADER_MAGIC << 24 | type << 16 | length. */
#define HEADER_MAGIC 0xeeU

/* The payload types of a multipart chain that stand for no payload. */
#define PAYLOAD_NONE 0
#define PAYLOAD_CHAIN 1

enum field_kind {
	FIELD_END,
	FIELD_U32,
	FIELD_PAD,
	FIELD_SPLIT,	/* 64 bits, low word first */
	FIELD_U64,	/* 64 bits in the kernel's order */
	FIELD_ADDRESS,	/* of the kernel's word size */
	FIELD_TIMESPEC, /* a time_t and a long, into sec and nsec */
	FIELD_CPUFLAGS, /* cpu << 16 | flags */
	FIELD_PAGE_SHIFT,
	FIELD_DYN_RATE, /* a FIELD_SPLIT, unless the name comes first */
	FIELD_NAME,	/* text in a field of fixed size */
	FIELD_PATH,	/* text up to a NUL */
	FIELD_NOTE,	/* the same, if data says that it is there */
	FIELD_PC,	/* a chain of one address */
	FIELD_CHAIN,	/* the rest of the record */
	FIELD_OPTIONAL	/* the record may end here; it does if member is 0 */
};

struct field {
	uint8_t kind;
	uint8_t size;	 /* of a name */
	uint16_t member; /* an offset in struct pmclog_record */
};

bool layout_knows_abi(unsigned abi);
bool layout_knows_format(struct pmclog_format format);

/* Whether the minor number of `version` is a known one for its ABI. */
bool layout_knows_minor(uint32_t version);

/* The fields after the header, up to a FIELD_END; NULL if the ABI lacks it. */
const struct field *layout_of(unsigned abi, enum pmclog_type type);

enum pmclog_type layout_type(unsigned abi, unsigned wire_type);
unsigned layout_wire_type(unsigned abi, enum pmclog_type type);

static inline size_t
layout_header_size(unsigned abi)
{
	return (abi == 3 ? 12 : 16);
}

/* The stamp, which follows a record's first word. */
static inline uint64_t
layout_get_time(struct cursor *c, unsigned abi)
{
	uint64_t seconds = cursor_get32(c); /* a spare word after ABI 3 */

	if (abi == 3)
		return (seconds * NANOSECONDS + cursor_get32(c));
	return (cursor_get64(c));
}
