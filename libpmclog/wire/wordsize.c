/* Tells the records of a 32-bit kernel from those of a 64-bit one. */
#include "wordsize.h"

/* Of ABI 9 and 10. Only i386 has a 32-bit time_t. */
#define I386_INITIALIZE_LENGTH 104

struct word_size
word_size_of_start(const struct pmclog_record *record)
{
	enum pmclog_family family = pmclog_cpu_family(record->cputype);

	if (record->length == I386_INITIALIZE_LENGTH ||
	    family == PMCLOG_FAMILY_ARMV7)
		return ((struct word_size){ .bytes = 4, .certain = true });
	return ((struct word_size){ .bytes = 8,
	    .certain = family == PMCLOG_FAMILY_ARMV8 ||
		(family == PMCLOG_FAMILY_X86 && record->format.abi != 3) });
}

/*
 * Where a 32-bit kernel starts the path, a 64-bit one has part of an address or
 * a pmcid. Those have a byte of all zeros or all ones, which text has not.
 */
static bool
is_text(struct cursor c, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		uint8_t byte = cursor_get8(&c);

		if (byte < ' ' || byte == 0xff)
			return (false);
	}
	return (true);
}

/*
 * The second word of a chain is a 32-bit caller, or the top of a 64-bit leaf:
 * small in a program, and ones or a region's number in a kernel.
 */
static struct word_size
of_chain(struct cursor c)
{
	uint32_t high;

	if (c.left % 8 != 0)
		return ((struct word_size){ .bytes = 4, .certain = false });
	high = cursor_get_split(&c) >> 32;
	if (high <= 0xffff || high >= 0xffff0000 || (high & 0xffff) == 0)
		return ((struct word_size){ .bytes = 8, .certain = false });
	return ((struct word_size){ .bytes = 4, .certain = false });
}

/* Walks the record as a 32-bit kernel's, and looks at what is left. */
struct word_size
word_size_of_body(const struct field *field, struct cursor c)
{
	size_t extra = 0; /* bytes that a 64-bit kernel would have added */

	for (; field->kind != FIELD_END && field->kind != FIELD_PATH; field++) {
		if (field->kind == FIELD_CHAIN)
			return (of_chain(c));
		if (field->kind == FIELD_ADDRESS || field->kind == FIELD_PC)
			extra += 4;
		cursor_take(&c, 4);
	}
	if (extra == 0)
		return ((struct word_size){ .bytes = 0, .certain = false });
	if (field->kind == FIELD_END)
		return ((struct word_size){ .bytes = c.left < extra ? 4 : 8,
		    .certain = true });
	return ((struct word_size){
	    .bytes = c.left <= extra || is_text(c, extra) ? 4 : 8,
	    .certain = true });
}
