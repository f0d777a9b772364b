/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a descriptor into a reorder buffer, and decides when to cut a log. */
#include <fcntl.h>
#include <math.h>
#include <poll.h>

#include "compat/clock.h"
#include "libpmclog/stream/feed.h"
#include "libpmclog/support/sized.h"
#include "pmcimage.h"

#include "reorder_buffer.h"

#define DEFAULT_MEMORY ((size_t)64 << 20)
#define DEFAULT_DELAY 4

/* A log is cut when a sample has waited this many times the delay. */
#define OVERDUE 1.25

struct pmcimage_stream {
	struct pmcimage_stream_options options;
	struct feed_source source;
	void *parser;
	bool has_ended;
	struct pmclog_error error;	  /* that has ended it */
	const struct pmclog_record *held; /* it starts the next joined log */
	struct reorder_buffer buffer;
	struct pmclog_file *log;
	/* Samples do not age while the caller works, as none can arrive. */
	double paused, paused_at;
	struct pmcimage_stream_totals totals;
	struct pmclog_error first_flaw;
};

struct pmcimage_stream *
pmcimage_stream_new(int fd, const struct pmcimage_stream_options *given,
    struct pmclog_error *out)
{
	struct pmcimage_stream_options options;
	struct pmclog_error error = sized_read(&options, sizeof(options),
	    given);
	struct pmcimage_stream *stream;

	if (!is_error(error) && !(options.delay >= 0))
		error = options_error("the delay is negative");
	if (!is_error(error) && fcntl(fd, F_GETFL) < 0)
		error = (struct pmclog_error){ .fault = PMCLOG_FAULT_OPEN,
			.errnum = errno };
	if (is_error(error))
		return (result_or_error(NULL, error, out));
	if (options.memory == 0)
		options.memory = DEFAULT_MEMORY;
	if (options.delay == 0)
		options.delay = DEFAULT_DELAY;
	if ((stream = calloc(1, sizeof(*stream))) == NULL ||
	    (stream->parser = pmclog_open(PMCLOG_FD_NONE)) == NULL) {
		free(stream);
		return (result_or_error(NULL, memory_error(), out));
	}
	stream->options = options;
	stream->source.fd = fd;
	return (result_or_error(stream, error, out));
}

void
pmcimage_stream_free(struct pmcimage_stream *stream)
{
	if (stream == NULL)
		return;
	pmclog_file_close(stream->log);
	reorder_buffer_release(&stream->buffer);
	pmclog_close(stream->parser);
	free(stream);
}

const struct pmcimage_stream_totals *
pmcimage_stream_totals_of(const struct pmcimage_stream *stream)
{
	return (&stream->totals);
}

static double
now(const struct pmcimage_stream *stream)
{
	return (host_seconds() - stream->paused);
}

static void
end_with(struct pmcimage_stream *stream, struct pmclog_error error)
{
	stream->has_ended = true;
	stream->error = error;
}

/* Returns whether the buffer is to get `record`. */
static bool
count_record(struct pmcimage_stream *stream, const struct pmclog_record *record)
{
	struct pmcimage_stream_totals *totals = &stream->totals;

	if (record->type == PMCLOG_TYPE_DROPNOTIFY) {
		totals->dropped += record->dropped;
		totals->uncounted_drops += record->dropped == 0;
	}
	if (!pmclog_is_sample(record))
		return (true);
	totals->samples++;
	if (record->time < stream->buffer.forgotten) {
		totals->lost++;
		return (false);
	}
	totals->late += record->time < stream->buffer.cut_time;
	return (true);
}

static void
add_record(struct pmcimage_stream *stream, const struct pmclog_record *record)
{
	if (count_record(stream, record) &&
	    !reorder_buffer_add(&stream->buffer, record,
		pmclog_stream_part(stream->parser), now(stream))) {
		reorder_buffer_release(&stream->buffer);
		end_with(stream, memory_error());
	}
}

static void
add_fault(struct pmcimage_stream *stream, struct pmclog_error error)
{
	enum fault_effect effect = feed_effect_of(stream->parser, error.fault);

	if (effect != FAULT_ENDS && stream->totals.flaws++ == 0) {
		stream->first_flaw = error;
		stream->totals.first_flaw = &stream->first_flaw;
	}
	if (effect != FLAW_GOES_ON)
		end_with(stream, effect == FLAW_ENDS ? no_error() : error);
}

/* Returns false if the parser needs more bytes. */
static bool
parse_record(struct pmcimage_stream *stream)
{
	const struct pmclog_record *record;
	enum pmclog_state state = pmclog_stream_next(stream->parser, &record);

	if (state == PMCLOG_OK && record->type == PMCLOG_TYPE_INITIALIZE)
		stream->held = record;
	else if (state == PMCLOG_OK)
		add_record(stream, record);
	else if (state == PMCLOG_ERROR || stream->source.is_dry)
		add_fault(stream, *pmclog_stream_error(stream->parser));
	else
		return (false);
	return (true);
}

/* Waits up to `milliseconds` for bytes. Returns false if none came. */
static bool
read_bytes(struct pmcimage_stream *stream, int milliseconds)
{
	struct pollfd input = { .fd = stream->source.fd, .events = POLLIN };
	int ready = poll(&input, 1, milliseconds);
	struct pmclog_error error = { .fault = PMCLOG_FAULT_AGAIN };

	if (ready > 0)
		error = feed_read(stream->parser, &stream->source);
	else if (ready < 0 && errno != EINTR && errno != EAGAIN)
		error = (struct pmclog_error){ .fault = PMCLOG_FAULT_READ,
			.errnum = errno,
			.offset = stream->source.offset };
	if (error.fault == PMCLOG_FAULT_AGAIN)
		return (false);
	if (is_error(error))
		end_with(stream, error);
	return (true);
}

/* Sets stream->log, unless no sample is due. */
static void
cut(struct pmcimage_stream *stream, double deadline, size_t bytes)
{
	bool has_samples = stream->buffer.pending.size > 0;
	struct pmclog_error error;
	struct pmclog_file *log = reorder_buffer_cut_in_order(&stream->buffer,
	    deadline, bytes, &error);

	if (log == NULL) {
		reorder_buffer_release(&stream->buffer);
		end_with(stream, error);
	} else if (has_samples) {
		pmclog_file_supply_tsc_freq(log, stream->options.tsc_freq);
		stream->log = log;
	} else {
		pmclog_file_close(log);
	}
}

/*
 * With no input ready, cuts a log if that is due, or else waits. Returns false
 * if it would have to wait and may not.
 */
static bool
cut_or_wait(struct pmcimage_stream *stream)
{
	double delay = stream->options.delay;
	double due = reorder_buffer_first_arrival(&stream->buffer) +
	    OVERDUE * delay;

	if (now(stream) >= due)
		cut(stream, now(stream) - delay, 0);
	else if ((fcntl(stream->source.fd, F_GETFL) & O_NONBLOCK) == 0)
		read_bytes(stream,
		    host_milliseconds_until(due + stream->paused));
	else
		return (false);
	return (true);
}

/* Returns false at the end, and as cut_or_wait() does. */
static bool
step(struct pmcimage_stream *stream)
{
	struct reorder_buffer *buffer = &stream->buffer;
	const struct pmclog_record *held = stream->held;

	if ((stream->has_ended || held != NULL) && buffer->pending.size > 0) {
		cut(stream, INFINITY, 0);
	} else if (stream->has_ended) {
		return (false);
	} else if (held != NULL) {
		stream->held = NULL;
		stream->totals.parts++;
		reorder_buffer_release(buffer);
		add_record(stream, held);
	} else if (buffer->pending.size + buffer->history_bytes >
	    stream->options.memory) {
		cut(stream, -INFINITY, buffer->pending.size / 2);
	} else if (!parse_record(stream) && !read_bytes(stream, 0)) {
		return (cut_or_wait(stream));
	}
	return (true);
}

struct pmclog_file *
pmcimage_stream_next(struct pmcimage_stream *stream, struct pmclog_error *error)
{
	if (stream->log != NULL)
		stream->paused += host_seconds() - stream->paused_at;
	pmclog_file_close(stream->log);
	stream->log = NULL;
	while (stream->log == NULL)
		if (!step(stream))
			return (result_or_error(NULL,
			    stream->has_ended ?
				stream->error :
				(struct pmclog_error){
				    .fault = PMCLOG_FAULT_AGAIN },
			    error));
	stream->paused_at = host_seconds();
	return (result_or_error(stream->log, no_error(), error));
}
