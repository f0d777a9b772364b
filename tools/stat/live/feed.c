/* Takes records into a backlog, and each of its logs through the analysis. */
#include <sys/mman.h>

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "libpmclog/stream/stream.h"
#include "tools/cli/message.h"

#include "feed.h"

/* Samples wait for their process so many seconds, in so many bytes. */
#define PATIENCE 2
#define SAMPLE_BYTES_MAX ((size_t)16 << 20)

int
feed_open(struct feed *feed, struct analysis *analysis)
{
	*feed = (struct feed){ .analysis = analysis };
	return (stream_input_open(&feed->intake, &analysis->input));
}

/* Opens the buffer's next log. Returns NULL on an error. */
static struct pmclog_file *
cut_log(struct reorder_buffer *buffer, double overdue, uint64_t *new_offset,
    struct pmclog_error *error)
{
	struct outbuf out = { .fd = memfd_create("pmclog", MFD_CLOEXEC) };
	struct pmclog_file *log = NULL;

	*error = (struct pmclog_error){ .fault = PMCLOG_FAULT_MEMORY };
	if (out.fd < 0)
		return (NULL);
	if (reorder_buffer_write(buffer, overdue, &out, new_offset) &&
	    outbuf_flush(&out) && lseek(out.fd, 0, SEEK_SET) == 0)
		log = pmclog_file_fdopen(out.fd, error);
	close(out.fd);
	free(out.bytes);
	return (log);
}

static void
settle(struct feed *feed, double overdue, bool is_last)
{
	struct analysis *analysis = feed->analysis;
	const struct options *options = &analysis->request->options;
	struct input *input = &analysis->input;
	struct profile profile = { 0 };
	uint64_t new_offset;
	struct pmclog_error error;

	if (feed->buffer.history.count == 0 ||
	    feed->intake.error.fault != PMCLOG_FAULT_NONE)
		return;
	if ((input->log = cut_log(&feed->buffer, overdue, &new_offset,
		 &error)) != NULL) {
		error.fault = PMCLOG_FAULT_MEMORY;
		if (input_supply(input, options, !is_last || options->quiet) ==
			EX_OK &&
		    input_use_images(input, analysis->images) == EX_OK)
			error = analysis_profile(analysis, &profile,
			    new_offset);
		if (error.fault == PMCLOG_FAULT_NONE)
			error = profile_add(&feed->period, &profile);
		if (is_last)
			analysis_report_gaps(analysis);
		profile_release(&profile);
		input_close(input);
	}
	stream_input_fail(&feed->intake, error);
}

void
feed_settle(struct feed *feed, double now)
{
	settle(feed, now - PATIENCE, false);
	if (feed->buffer.sample_bytes > SAMPLE_BYTES_MAX / 2)
		settle(feed, INFINITY, false);
}

static bool
take_record(void *context, const struct pmclog_record *record,
    const struct pmclog_part *part)
{
	struct feed *feed = context;

	if (record->type == PMCLOG_TYPE_INITIALIZE) {
		settle(feed, INFINITY, false);
		reorder_buffer_release(&feed->buffer);
	} else if (record->type == PMCLOG_TYPE_DROPNOTIFY) {
		feed->dropped += record->dropped;
		feed->uncounted_drops += record->dropped == 0;
	}
	if (!reorder_buffer_add(&feed->buffer, record, part, feed->now))
		return (false);
	if (feed->buffer.sample_bytes > SAMPLE_BYTES_MAX)
		feed_settle(feed, feed->now);
	return (true);
}

void
feed_step(struct feed *feed, double now)
{
	feed->now = now;
	stream_input_step(&feed->intake, take_record, feed);
}

void
feed_report(struct feed *feed)
{
	stream_input_report(&feed->intake, false);
	analysis_report_files(feed->analysis);
}

void
feed_finish(struct feed *feed)
{
	feed->analysis->input.is_excerpt = true;
	settle(feed, INFINITY, true);
	stream_input_report(&feed->intake, true);
	analysis_report_files(feed->analysis);
	input_report_drops(&feed->analysis->input, feed->dropped,
	    feed->uncounted_drops);
	if (feed->intake.is_dry && !stream_is_all_closed(feed->intake.stream) &&
	    !feed->analysis->request->options.quiet)
		input_report_lost_end(&feed->analysis->input);
	analysis_report(feed->analysis);
}

int
feed_close(struct feed *feed)
{
	profile_release(&feed->period);
	reorder_buffer_release(&feed->buffer);
	return (stream_input_close(&feed->intake));
}
