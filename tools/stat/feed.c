/* Takes records into a backlog, and each of its logs through the analysis. */
#include <sys/mman.h>

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/cli/message.h"

#include "feed.h"

#define READ_SIZE 65536

/* So that keys are answered however far a read decompresses. */
#define RECORDS_IN_A_STEP 20000

/* Samples wait for their process so many seconds, in so many bytes. */
#define PATIENCE 2
#define SAMPLE_BYTES_MAX ((size_t)16 << 20)

int
feed_open(struct feed *feed, struct analysis *analysis)
{
	*feed = (struct feed){ analysis };
	if ((feed->stream = pmclog_open(PMCLOG_FD_NONE)) == NULL)
		return (fail_memory());
	return (EX_OK);
}

void
feed_fail(struct feed *feed, struct pmclog_error error)
{
	if (error.fault == PMCLOG_FAULT_NONE)
		return;
	if (feed->error.fault == PMCLOG_FAULT_NONE)
		feed->error = error;
	feed->has_ended = true;
}

static void
put(void *text, const void *bytes, size_t size)
{
	text_put(text, bytes, size);
}

/* The next of the backlog's logs, or NULL. */
static struct pmclog_file *
cut_log(struct backlog *backlog, struct cut *cut, struct pmclog_error *error)
{
	struct text text = { memfd_create("pmclog", MFD_CLOEXEC) };
	struct pmclog_file *log = NULL;

	*error = (struct pmclog_error){ PMCLOG_FAULT_MEMORY };
	if (text.fd < 0)
		return (NULL);
	cut->put = put;
	cut->context = &text;
	if (backlog_cut(backlog, cut) && text_flush(&text) &&
	    lseek(text.fd, 0, SEEK_SET) == 0)
		log = pmclog_file_fdopen(text.fd, error);
	close(text.fd);
	free(text.bytes);
	return (log);
}

static void
settle(struct feed *feed, double overdue, bool is_last)
{
	struct analysis *analysis = feed->analysis;
	const struct options *options = &analysis->request->options;
	struct input *input = &analysis->input;
	struct profile profile = { 0 };
	struct cut cut = { overdue };
	struct pmclog_error error;

	if (feed->backlog.count == 0 || feed->error.fault != PMCLOG_FAULT_NONE)
		return;
	if ((input->log = cut_log(&feed->backlog, &cut, &error)) != NULL) {
		error.fault = PMCLOG_FAULT_MEMORY;
		if (input_supply(input, options, !is_last || options->quiet) ==
		    EX_OK)
			error = analysis_profile(analysis, &profile, cut.news);
		if (error.fault == PMCLOG_FAULT_NONE)
			error = profile_add(&feed->period, &profile);
		if (is_last)
			analysis_report_gaps(analysis);
		profile_release(&profile);
		input_close(input);
	}
	feed_fail(feed, error);
}

void
feed_settle(struct feed *feed, double now)
{
	settle(feed, now - PATIENCE, false);
	if (feed->backlog.sample_bytes > SAMPLE_BYTES_MAX / 2)
		settle(feed, INFINITY, false);
}

static void
take_record(struct feed *feed, const struct pmclog_record *record, double now)
{
	if (record->type == PMCLOG_TYPE_INITIALIZE) {
		settle(feed, INFINITY, false);
		backlog_release(&feed->backlog);
	} else if (record->type == PMCLOG_TYPE_DROPNOTIFY) {
		feed->dropped += record->dropped;
		feed->uncounted_drops += record->dropped == 0;
	}
	if (!backlog_add(&feed->backlog, record,
		pmclog_stream_part(feed->stream), now))
		feed_fail(feed, (struct pmclog_error){ PMCLOG_FAULT_MEMORY });
	if (feed->backlog.sample_bytes > SAMPLE_BYTES_MAX)
		feed_settle(feed, now);
}

static void
take_fault(struct feed *feed, struct pmclog_error error)
{
	enum pmclog_fault fault = error.fault;
	bool goes_on = fault == PMCLOG_FAULT_DAMAGE ||
	    fault == PMCLOG_FAULT_VERSION;
	bool is_flaw = goes_on || fault == PMCLOG_FAULT_CUT_SHORT ||
	    fault == PMCLOG_FAULT_COMPRESSION;

	feed->has_ended |= !goes_on;
	if (!is_flaw || pmclog_stream_part(feed->stream) == NULL)
		feed_fail(feed, error);
	else if (feed->flaw_count++ < FEED_FLAWS_MAX)
		feed->flaws[feed->flaw_count - 1] = error;
}

static void
read_more(struct feed *feed)
{
	char bytes[READ_SIZE];
	ssize_t got = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (got < 0 && errno != EAGAIN && errno != EINTR)
		feed_fail(feed,
		    (struct pmclog_error){ PMCLOG_FAULT_READ, errno,
			feed->offset });
	if (got < 0)
		return;
	feed->offset += got;
	feed->is_dry = got == 0;
	if (pmclog_feed(feed->stream, got == 0 ? NULL : bytes, (int)got) != 0)
		feed_fail(feed, (struct pmclog_error){ PMCLOG_FAULT_MEMORY });
}

void
feed_step(struct feed *feed, double now)
{
	const struct pmclog_record *record;

	if (!feed->has_more)
		read_more(feed);
	for (int i = 0; i < RECORDS_IN_A_STEP && !feed->has_ended; i++) {
		enum pmclog_state state = pmclog_stream_next(feed->stream,
		    &record);

		feed->has_more = state == PMCLOG_OK || state == PMCLOG_ERROR;
		if (state == PMCLOG_OK)
			take_record(feed, record, now);
		else if (state == PMCLOG_ERROR || feed->is_dry)
			take_fault(feed, *pmclog_stream_error(feed->stream));
		else
			break;
	}
}

void
feed_report(struct feed *feed)
{
	while (feed->flaws_reported < feed->flaw_count &&
	    feed->flaws_reported < FEED_FLAWS_MAX) {
		int status = input_fail(&feed->analysis->input,
		    &feed->flaws[feed->flaws_reported++]);

		if (feed->status == EX_OK)
			feed->status = status;
	}
	analysis_report_files(feed->analysis);
}

void
feed_finish(struct feed *feed)
{
	settle(feed, INFINITY, true);
	feed_report(feed);
	if (feed->flaw_count > FEED_FLAWS_MAX)
		note("%s: and %zu more such flaws", feed->analysis->input.name,
		    feed->flaw_count - FEED_FLAWS_MAX);
	input_report_drops(&feed->analysis->input, feed->dropped,
	    feed->uncounted_drops);
	analysis_report(feed->analysis);
}

int
feed_close(struct feed *feed)
{
	int status = input_fail(&feed->analysis->input, &feed->error);

	profile_release(&feed->period);
	backlog_release(&feed->backlog);
	pmclog_close(feed->stream);
	return (status != EX_OK ? status : feed->status);
}
