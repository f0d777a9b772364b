/* The calls of pmclog(3): one pass, over bytes as they arrive. */
#include <errno.h>
#include <unistd.h>

#include "ev.h"
#include "file.h"

#define READ_SIZE ((size_t)64 * 1024)

struct stream {
	int fd;
	bool at_end;	/* the last read said so */
	bool closed;	/* the last record was a CLOSELOG */
	bool in_damage; /* and it has been reported */
	bool refused;	/* for good */
	uint8_t *buffer;
	size_t start, end, capacity;
	uint64_t offset; /* of start, in the stream */
	size_t count;
	struct pmclog_part part;
	struct counters counters;
	struct parser parser;
};

void *
pmclog_open(int fd)
{
	struct stream *stream = calloc(1, sizeof(*stream));

	if (stream == NULL)
		return (NULL);
	stream->fd = fd;
	stream->capacity = READ_SIZE;
	if ((stream->buffer = malloc(stream->capacity)) == NULL) {
		free(stream);
		return (NULL);
	}
	return (stream);
}

void
pmclog_close(void *handle)
{
	struct stream *stream = handle;

	if (stream == NULL)
		return;
	counters_release(&stream->counters);
	free(stream->buffer);
	free(stream);
}

static bool
make_room(struct stream *stream, size_t size)
{
	size_t held = stream->end - stream->start;
	uint8_t *larger;

	if (stream->capacity - stream->end >= size)
		return (true);
	memmove(stream->buffer, stream->buffer + stream->start, held);
	stream->start = 0;
	stream->end = held;
	if (stream->capacity - held >= size)
		return (true);
	if ((larger = realloc(stream->buffer, 2 * held + size)) == NULL)
		return (false);
	stream->buffer = larger;
	stream->capacity = 2 * held + size;
	return (true);
}

int
pmclog_feed(void *handle, const char *data, int length)
{
	struct stream *stream = handle;

	if (length < 0 || stream->fd != PMCLOG_FD_NONE ||
	    !make_room(stream, length))
		return (-1);
	if (length > 0)
		memcpy(stream->buffer + stream->end, data, length);
	stream->end += length;
	return (0);
}

static void
consume(struct stream *stream, size_t size)
{
	stream->start += size;
	stream->offset += size;
}

/* Returns whether the stream is at a true record again. */
static bool
skip_damage(struct stream *stream)
{
	size_t size = stream->end - stream->start, at = 0;

	stream->in_damage = !parser_resync(&stream->parser.state,
	    stream->buffer + stream->start, size, stream->at_end, size, &at);
	consume(stream, at);
	return (!stream->in_damage);
}

static enum pmclog_state
deliver(struct stream *stream, struct pmclog_record *record,
    struct pmclog_ev *ev)
{
	if (record->type == PMCLOG_TYPE_INITIALIZE)
		stream->part = part_of(record);
	if (record->type == PMCLOG_TYPE_PMCALLOCATE) {
		record->counter = counters_allocate(&stream->counters,
		    &stream->part, record);
		if (record->counter == NULL)
			return (PMCLOG_ERROR);
	}
	ev_from_record(ev, record);
	ev->pl_data = stream->buffer + stream->start - record->length;
	ev->pl_count = ++stream->count;
	return (PMCLOG_OK);
}

/* The next record among the bytes at hand. */
static enum pmclog_state
take(struct stream *stream, struct pmclog_ev *ev)
{
	struct pmclog_record record;

	while (!stream->refused) {
		enum parsed parsed;

		if (stream->in_damage && !skip_damage(stream))
			return (PMCLOG_REQUIRE_DATA);
		parsed = parser_take(&stream->parser,
		    stream->buffer + stream->start, stream->end - stream->start,
		    &record);
		if (parsed == PARSED_TOO_FEW)
			return (PMCLOG_REQUIRE_DATA);
		if (parsed == PARSED_DAMAGE || parsed == PARSED_VERSION) {
			stream->refused = parsed == PARSED_VERSION ||
			    stream->offset == 0;
			stream->in_damage = true;
			break;
		}
		record.offset = stream->offset;
		consume(stream, record.length);
		stream->closed = parsed == PARSED_RECORD &&
		    record.type == PMCLOG_TYPE_CLOSELOG;
		if (parsed == PARSED_RECORD && !stream->closed)
			return (deliver(stream, &record, ev));
	}
	return (PMCLOG_ERROR);
}

/* PMCLOG_OK means that there is more to look at. */
static enum pmclog_state
refill(struct stream *stream)
{
	bool was_at_end = stream->at_end;
	ssize_t got;

	if (stream->fd == PMCLOG_FD_NONE)
		return (stream->closed && stream->start == stream->end ?
			PMCLOG_EOF :
			PMCLOG_REQUIRE_DATA);
	if (!make_room(stream, READ_SIZE))
		return (PMCLOG_ERROR);
	got = read(stream->fd, stream->buffer + stream->end, READ_SIZE);
	if (got < 0)
		return (errno == EAGAIN || errno == EINTR ?
			PMCLOG_REQUIRE_DATA :
			PMCLOG_ERROR);
	stream->end += got;
	stream->at_end = got == 0;
	/* The end can confirm a last record after damage. */
	if (got == 0 && (was_at_end || !stream->in_damage))
		return (PMCLOG_EOF);
	return (PMCLOG_OK);
}

int
pmclog_read(void *handle, struct pmclog_ev *ev)
{
	struct stream *stream = handle;
	enum pmclog_state state;

	do
		state = take(stream, ev);
	while (state == PMCLOG_REQUIRE_DATA &&
	    (state = refill(stream)) == PMCLOG_OK);
	ev->pl_state = state;
	return (state == PMCLOG_OK ? 0 : -1);
}
