/* SPDX-License-Identifier: BSD-2-Clause */
/* Fills in a template from a record. */
#include "tools/formats/digits.h"

#include "template.h"

/* More than a piece takes, apart from strings. */
#define PIECE_MAX \
	(sizeof(((struct piece *)NULL)->literal) + 2 * (size_t)DIGITS_MAX)

/* A value that is a string is left in *string, to be escaped. */
static inline char *
put_value(char *at, const struct piece *piece,
    const struct pmclog_record *record, const char **string)
{
	const void *member = (const char *)record + piece->member;

	switch ((enum value)piece->value) {
	case VALUE_END:
		break;
	case VALUE_INT32:
		return (put_signed(at, *(const int32_t *)member));
	case VALUE_UINT32:
		return (put_unsigned(at, *(const uint32_t *)member));
	case VALUE_INT64:
		return (put_signed(at, *(const int64_t *)member));
	case VALUE_UINT64:
		return (put_unsigned(at, *(const uint64_t *)member));
	case VALUE_HEX32:
		return (put_hex(at, *(const uint32_t *)member));
	case VALUE_HEX64:
		return (put_hex(at, *(const uint64_t *)member));
	case VALUE_WORD32:
		return (put_hex32(at, *(const uint32_t *)member));
	case VALUE_WORD64:
	case VALUE_COUNT64:
		return (put_hex64(at, *(const uint64_t *)member));
	case VALUE_TEXT:
		*string = record->text;
		break;
	case VALUE_WIRE_TYPE:
		return (put_unsigned(at, record->wire_type));
	case VALUE_CPU_NAME:
		if ((*string = pmclog_cpu_name(record->cputype)) == NULL)
			*string = "(null)";
		break;
	case VALUE_EVENT_NAME:
		*string = record->counter->event->name;
		break;
	case VALUE_MODE:
		*at++ = record->flags & PMCLOG_SAMPLE_USER ? 'u' : 's';
		break;
	case VALUE_CPUFLAGS:
		return (put_hex32(at, record->cpu << 16 | record->flags));
	case VALUE_CPUFLAGS_DECIMAL:
		return (put_unsigned(at, record->cpu << 16 | record->flags));
	case VALUE_LEAF:
		return (put_hex(at, record->pcs[0]));
	}
	return (at);
}

const struct piece *
template_of(const struct templates *templates,
    const struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_PROCEXEC && record->format.abi < 10)
		return (templates->old_exec);
	if (record->type == PMCLOG_TYPE_DROPNOTIFY && record->dropped > 0)
		return (templates->counted_drop);
	if (record->type == PMCLOG_TYPE_USERDATA && record->text[0] != '\0')
		return (templates->note);
	return (templates->by_type[record->type]);
}

void
template_render(struct outbuf *out, const struct piece *piece,
    enum dialect dialect, const struct pmclog_record *record)
{
	for (char *at; (at = outbuf_reserve(out, PIECE_MAX)) != NULL; piece++) {
		const char *string = NULL;

		memcpy(at, piece->literal, sizeof(piece->literal));
		outbuf_extend(out,
		    put_value(at + piece->length, piece, record, &string));
		if (string != NULL)
			outbuf_escape(out, dialect, string);
		if (piece->value == VALUE_END)
			break;
	}
}

void
template_render_value(struct outbuf *out, const struct piece *piece,
    enum dialect dialect, const struct pmclog_record *record)
{
	const struct piece alone[] = { { .literal = "",
					   .length = 0,
					   .value = piece->value,
					   .member = piece->member },
		DERIVED("", END) };

	template_render(out, alone, dialect, record);
}
