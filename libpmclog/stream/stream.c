/* Streams, as pmclog(3) has them: one pass, over bytes as they arrive. */
#include <errno.h>
#include <unistd.h>

#include "ev.h"
#include "libpmclog/events/counters.h"
#include "libpmclog/input/framer.h"
#include "libpmclog/input/members.h"
#include "libpmclog/input/unpack.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/wire/part.h"
#include "stream.h"

#define READ_SIZE ((size_t)64 * 1024)

struct stream {
	int fd;
	bool closed;	   /* the last record was a CLOSELOG */
	bool has_failed;   /* for good */
	bool has_lost_end; /* an earlier log was not closed */
	size_t count;
	struct pmclog_record record;
	struct pmclog_error error;
	struct pmclog_error cut; /* of an earlier log, until it is taken */
	struct pending_header header;
	struct pmclog_part part;
	struct counters counters;
	struct unpacker unpacker;
	struct queue plain; /* what the framer has yet to use */
	struct framer framer;
};

void *
pmclog_open(int fd)
{
	struct stream *stream = calloc(1, sizeof(*stream));

	if (stream != NULL)
		stream->fd = fd;
	return (stream);
}

void
pmclog_close(void *handle)
{
	struct stream *stream = handle;

	if (stream == NULL)
		return;
	counters_release(&stream->counters);
	part_release(&stream->part);
	unpacker_release(&stream->unpacker);
	free(stream->header.bytes);
	free(stream->plain.memory);
	free(stream);
}

int
pmclog_feed(void *handle, const char *data, int length)
{
	struct stream *stream = handle;
	struct queue *input = &stream->unpacker.input;
	uint8_t *room;

	if (length < 0 || (data == NULL && length > 0) ||
	    stream->fd != PMCLOG_FD_NONE) {
		errno = EINVAL;
		return (-1);
	}
	if ((room = queue_room(input, length)) == NULL)
		return (-1);
	if (data != NULL)
		memcpy(room, data, length);
	input->size += length;
	stream->unpacker.at_end = data == NULL;
	return (0);
}

static enum pmclog_state
fail(struct stream *stream, struct pmclog_error error)
{
	stream->error = error;
	return (PMCLOG_ERROR);
}

#define FAIL(stream, ...) \
	fail(stream, (struct pmclog_error){ PMCLOG_FAULT_##__VA_ARGS__ })

static enum pmclog_state
deliver(struct stream *stream, struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_INITIALIZE) {
		stream->has_lost_end = !stream_is_all_closed(stream);
		part_release(&stream->part);
		part_start(&stream->part, record, &stream->header);
	} else if (record->type == PMCLOG_TYPE_PMCALLOCATE) {
		if (stream->counters.count >= LIMIT_COUNTERS)
			return (FAIL(stream, LIMIT, .value = LIMIT_COUNTERS,
			    .detail = "counters"));
		if ((record->counter = counters_allocate(&stream->counters,
			 &stream->part, record)) == NULL)
			return (FAIL(stream, MEMORY));
	} else if (record->type == PMCLOG_TYPE_USERDATA) {
		struct note note = note_of(record);

		counters_take_note(&stream->counters, record->part, &note);
	}
	stream->count++;
	return (PMCLOG_OK);
}

bool
stream_is_archive(const void *handle)
{
	const struct stream *stream = handle;

	return (stream->error.fault == PMCLOG_FAULT_NOT_A_LOG &&
	    is_archive(stream->framer.bytes, stream->framer.size));
}

/* A file that has ended too soon to be a log may grow into one. */
static enum pmclog_state
refuse(struct stream *stream)
{
	struct framer *framer = &stream->framer;

	stream->error = framer->flaw;
	if (stream_is_archive(stream))
		stream->error.detail =
		    "an archive, which cannot be read as a stream; extract its "
		    "log with pmclog-filter";
	if (stream->fd != PMCLOG_FD_NONE)
		stream->unpacker.at_end = framer->at_end = false;
	return (PMCLOG_ERROR);
}

static enum framed
frame(struct stream *stream)
{
	struct framer *framer = &stream->framer;
	enum framed framed = framer_next(framer, &stream->record);

	queue_drop(&stream->plain, stream->plain.size - framer->size);
	if (framed == FRAMED_NEEDS_MORE || framed == FRAMED_END)
		return (framed);
	stream->closed = framed == FRAMED_RECORD &&
	    stream->record.type == PMCLOG_TYPE_CLOSELOG;
	return (framed);
}

/* The next record among the plain bytes at hand. */
static enum pmclog_state
take(struct stream *stream)
{
	const struct pmclog_error *flaw = &stream->framer.flaw;
	struct pmclog_record *record = &stream->record;

	while (!stream->has_failed) {
		switch (frame(stream)) {
		case FRAMED_RECORD:
			part_note_closing(&stream->part, record);
			if (!stream->closed)
				return (deliver(stream, record));
			break;
		case FRAMED_PREAMBLE:
			stream->has_failed = !part_hold_header(&stream->header,
			    record->bytes, record->length, record->offset);
			break;
		case FRAMED_NEEDS_MORE:
		case FRAMED_END:
			return (PMCLOG_REQUIRE_DATA);
		case FRAMED_DAMAGE_STARTS:
			return (fail(stream, *flaw));
		case FRAMED_FLAW:
			if (flaw->fault == PMCLOG_FAULT_VERSION)
				return (fail(stream, *flaw));
			if (flaw->fault == PMCLOG_FAULT_CUT_SHORT)
				stream->cut = *flaw;
			break;
		case FRAMED_REFUSED:
			return (refuse(stream));
		}
	}
	return (FAIL(stream, MEMORY));
}

/* PMCLOG_OK means that there are more plain bytes, or that they have ended. */
static enum pmclog_state
unpack_more(struct stream *stream)
{
	struct unpacker *unpacker = &stream->unpacker;
	struct framer *framer = &stream->framer;
	uint8_t *room = queue_room(&stream->plain, READ_SIZE);
	bool was_at_end = framer->at_end;
	size_t size;

	if (room == NULL)
		return (FAIL(stream, MEMORY));
	size = unpack(unpacker, room, READ_SIZE);
	stream->plain.size += size;
	framer->bytes = queue_head(&stream->plain);
	framer->size = stream->plain.size;
	framer->at_end = size == 0 &&
	    (unpacker->at_end || unpacker->fault != PMCLOG_FAULT_NONE);
	if (size > 0 || (framer->at_end && !was_at_end))
		return (PMCLOG_OK);
	if (unpacker->fault != PMCLOG_FAULT_NONE)
		return (fail(stream,
		    (struct pmclog_error){ .fault = unpacker->fault,
			.offset = framer->offset + framer->size }));
	return (framer->at_end ? PMCLOG_EOF : PMCLOG_REQUIRE_DATA);
}

/* PMCLOG_OK means that there is more input, or that it has ended. */
static enum pmclog_state
read_more(struct stream *stream)
{
	struct unpacker *unpacker = &stream->unpacker;
	uint8_t *room = queue_room(&unpacker->input, READ_SIZE);
	ssize_t got;

	if (room == NULL)
		return (FAIL(stream, MEMORY));
	if ((got = read(stream->fd, room, READ_SIZE)) < 0)
		return (errno == EAGAIN || errno == EINTR ?
			PMCLOG_REQUIRE_DATA :
			FAIL(stream, READ, errno, stream->framer.offset));
	unpacker->input.size += got;
	unpacker->at_end = got == 0;
	return (PMCLOG_OK);
}

/* PMCLOG_OK means that there is more to look at. */
static enum pmclog_state
refill(struct stream *stream)
{
	enum pmclog_state state = unpack_more(stream);
	bool has_fd = stream->fd != PMCLOG_FD_NONE;

	if (state == PMCLOG_REQUIRE_DATA && has_fd)
		state = read_more(stream);
	if (state == PMCLOG_EOF && has_fd)
		stream->unpacker.at_end = false; /* the file may grow */
	if (state == PMCLOG_REQUIRE_DATA && stream->closed &&
	    stream->plain.size + stream->unpacker.input.size == 0)
		return (PMCLOG_EOF);
	return (state);
}

static struct pmclog_error
ending_of(const struct stream *stream)
{
	const struct framer *framer = &stream->framer;

	if (stream->unpacker.decoder != NULL)
		return ((struct pmclog_error){
		    .fault = PMCLOG_FAULT_COMPRESSION,
		    .offset = framer->offset + framer->size });
	if (framer->at_end)
		return (framer->flaw);
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_NONE,
	    .offset = framer->offset });
}

enum pmclog_state
pmclog_stream_next(void *handle, const struct pmclog_record **record)
{
	struct stream *stream = handle;
	enum pmclog_state state;

	do
		state = take(stream);
	while (state == PMCLOG_REQUIRE_DATA &&
	    (state = refill(stream)) == PMCLOG_OK);
	if (state == PMCLOG_EOF)
		stream->error = ending_of(stream);
	*record = state == PMCLOG_OK ? &stream->record : NULL;
	return (state);
}

const struct pmclog_part *
pmclog_stream_part(const void *handle)
{
	const struct stream *stream = handle;

	return (stream->count == 0 ? NULL : &stream->part);
}

bool
stream_is_all_closed(const void *handle)
{
	const struct stream *stream = handle;

	return (stream->count == 0 ||
	    (stream->part.is_closed && !stream->has_lost_end));
}

struct pmclog_error
stream_take_cut(void *handle)
{
	struct stream *stream = handle;
	struct pmclog_error cut = stream->cut;

	stream->cut.fault = PMCLOG_FAULT_NONE;
	return (cut);
}

const struct pmclog_error *
pmclog_stream_error(const void *handle)
{
	return (&((const struct stream *)handle)->error);
}

int
pmclog_read(void *handle, struct pmclog_ev *ev)
{
	const struct stream *stream = handle;
	const struct pmclog_record *record;

	if ((ev->pl_state = pmclog_stream_next(handle, &record)) != PMCLOG_OK)
		return (-1);
	ev_from_record(ev, record);
	ev->pl_data = (void *)record->bytes;
	ev->pl_count = stream->count;
	return (0);
}
