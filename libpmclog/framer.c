/* Parts sound records from damage, with as little looking ahead as it can. */
#include "framer.h"

static void
consume(struct framer *framer, size_t size)
{
	queue_take(&framer->bytes, size);
	framer->offset += size;
}

/* Returns whether the framer is at a true record again. */
static bool
skip_damage(struct framer *framer)
{
	size_t size = framer->bytes.size, at = 0;

	framer->in_damage = !parser_resync(&framer->parser.state,
	    queue_head(&framer->bytes), size, framer->at_end, size, &at);
	consume(framer, at);
	return (!framer->in_damage);
}

/* Where another log or a true record starts inside these bytes; or length. */
static size_t
find_hidden(const struct parser_state *state, const uint8_t *bytes,
    size_t length)
{
	size_t at = 1, log = parser_find_log(bytes, length, at);

	return (parser_resync(state, bytes, length, true, log, &at) ? at : log);
}

/*
 * Drops the start of a record that is not as long as it claims. If a log
 * follows it was only cut short, which is no damage.
 */
static enum parsed
drop(struct framer *framer, size_t size)
{
	consume(framer, size);
	if (parser_find_log(queue_head(&framer->bytes), 4, 0) == 0)
		return (PARSED_TOO_FEW);
	return (PARSED_DAMAGE);
}

/*
 * A record has a wrong length if a log starts inside it, and may have if no
 * other follows it.
 */
static enum parsed
confirm(struct framer *framer, const struct parser_state *before,
    struct pmclog_record *record)
{
	const uint8_t *bytes = queue_head(&framer->bytes);
	size_t length = record->length, left = framer->bytes.size - length;
	bool is_followed = left == 0 && framer->at_end;
	size_t hidden;

	if (left >= 4)
		is_followed = parser_could_start(&framer->parser.state,
		    bytes + length, left);
	hidden = is_followed ? parser_find_log(bytes, length, 1) :
			       find_hidden(before, bytes, length);
	if (hidden == length) {
		consume(framer, length);
		return (PARSED_RECORD);
	}
	framer->parser.state = *before;
	if (left < 4 && !framer->at_end)
		return (PARSED_TOO_FEW);
	return (drop(framer, hidden));
}

static enum parsed
take(struct framer *framer, struct pmclog_record *record)
{
	const struct parser_state before = framer->parser.state;
	const uint8_t *bytes = queue_head(&framer->bytes);
	size_t size = framer->bytes.size, hidden;
	enum parsed parsed = parser_take(&framer->parser, bytes, size, record);

	record->offset = framer->offset;
	record->bytes = bytes;
	switch (parsed) {
	case PARSED_RECORD:
		return (confirm(framer, &before, record));
	case PARSED_PREAMBLE:
		consume(framer, record->length);
		break;
	case PARSED_TOO_FEW:
		if (framer->at_end &&
		    (hidden = find_hidden(&before, bytes, size)) < size)
			return (drop(framer, hidden));
		break;
	case PARSED_VERSION:
		parser_abandon_log(&framer->parser.state);
		/* FALLTHROUGH */
	case PARSED_DAMAGE:
		consume(framer, 1);
		framer->in_damage = true;
		break;
	}
	return (parsed);
}

enum parsed
framer_take(struct framer *framer, struct pmclog_record *record)
{
	enum parsed parsed;
	uint64_t offset;

	do {
		if (framer->bytes.size == 0 ||
		    (framer->in_damage && !skip_damage(framer)))
			return (PARSED_TOO_FEW);
		offset = framer->offset;
		parsed = take(framer, record);
	} while (parsed == PARSED_TOO_FEW && framer->offset > offset);
	return (parsed);
}
