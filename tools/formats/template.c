/* Fills in a template from a record. */
#include "template.h"
#include "digits.h"

/* More than a piece takes, apart from strings; and more than a pc takes. */
#define PIECE_MAX \
	(sizeof(((struct piece *)NULL)->literal) + 2 * (size_t)DIGITS_MAX)
#define PC_MAX 32

#define PUT(at, literal) \
	((char *)memcpy(at, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

static char *
put_pc_lines(char *at, const pmclog_word *pcs, uint32_t depth)
{
	for (uint32_t i = 0; i < depth; i++)
		at = put_hex(PUT(at, "\n...       0x"), pcs[i]);
	return (at);
}

static char *
put_pc_items(char *at, const pmclog_word *pcs, uint32_t depth)
{
	for (uint32_t i = 0; i < depth; i++)
		at = PUT(put_hex64(PUT(at, "\"0x"), pcs[i]), "\", ");
	return (depth == 0 ? at : at - strlen(", "));
}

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
	case VALUE_LEAF:
		return (put_hex(at, record->pcs[0]));
	case VALUE_PC_LINES:
		return (put_pc_lines(at, record->pcs, record->depth));
	case VALUE_PC_ITEMS:
		return (put_pc_items(at, record->pcs, record->depth));
	}
	return (at);
}

void
template_render(struct text *text, const struct templates *templates,
    enum dialect dialect, const struct pmclog_record *record)
{
	const struct piece *piece = templates->by_type[record->type];
	size_t room = PIECE_MAX + (size_t)PC_MAX * record->depth;
	char *at;

	if (record->type == PMCLOG_TYPE_PROCEXEC && record->format.abi < 10)
		piece = templates->old_exec;
	for (; piece != NULL && (at = text_reserve(text, room)) != NULL;
	     piece++) {
		const char *string = NULL;

		memcpy(at, piece->literal, sizeof(piece->literal));
		text_extend(text,
		    put_value(at + piece->length, piece, record, &string));
		if (string != NULL)
			text_escape(text, dialect, string);
		if (piece->value == VALUE_END)
			break;
	}
}
