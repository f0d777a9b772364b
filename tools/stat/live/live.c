/* SPDX-License-Identifier: BSD-2-Clause */
/* The live view: waits for records, keys, signals and the time to draw. */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libimage/history/reorder_buffer.h"
#include "libpmclog/stream/stream.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/cli/signals.h"
#include "tools/command/output/output.h"
#include "tools/command/stream_input.h"
#include "tools/stat/analysis.h"

#include "screen.h"

struct feed {
	struct analysis *analysis;
	struct stream_input incoming;
	struct reorder_buffer buffer;
	struct profile period; /* for the caller to take away */
	double now;	       /* of this step */
	uint64_t dropped, uncounted_drops;
};

/* Samples wait for their process this many seconds, in this many bytes. */
#define PATIENCE 2
#define SAMPLE_BYTES_MAX ((size_t)16 << 20)

/* Returns a sysexits(3) status. Only what has opened is to be closed. */
static int
feed_open(struct feed *feed, struct analysis *analysis)
{
	*feed = (struct feed){ .analysis = analysis };
	return (stream_input_open(&feed->incoming, &analysis->input));
}

static void
settle(struct feed *feed, double overdue, bool is_last)
{
	struct analysis *analysis = feed->analysis;
	const struct options *options = &analysis->request->options;
	struct input *input = &analysis->input;
	struct profile profile = { 0 };
	struct pmclog_error error;

	if (feed->buffer.start.size == 0 || is_error(feed->incoming.error))
		return;
	if ((input->log = reorder_buffer_cut(&feed->buffer, overdue, &error)) !=
	    NULL) {
		error.fault = PMCLOG_FAULT_MEMORY;
		if (input_supply(input, options, !is_last || options->quiet) ==
			EX_OK &&
		    input_use_images(input, analysis->images) == EX_OK)
			error = analysis_profile(analysis, &profile,
			    feed->buffer.new_offset);
		if (!is_error(error))
			error = profile_add(&feed->period, &profile);
		if (is_last)
			analysis_report_gaps(analysis);
		profile_release(&profile);
		input_close(input);
	}
	stream_input_fail(&feed->incoming, error);
}

/*
 * Adds the samples so far to the period, but for those that may yet get a name.
 */
static void
feed_flush(struct feed *feed, double now)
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
		feed_flush(feed, feed->now);
	return (true);
}

/* Takes some records. Call it if there is more, or input is ready. */
static void
feed_step(struct feed *feed, double now)
{
	feed->now = now;
	stream_input_step(&feed->incoming, take_record, feed);
}

/* Says what has been found wrong since the last time. */
static void
feed_report(struct feed *feed)
{
	stream_input_report(&feed->incoming, false);
	analysis_report_files(feed->analysis);
}

/* Adds all samples that are left, and says what the log lacked. */
static void
feed_finish(struct feed *feed)
{
	feed->analysis->input.is_excerpt = true;
	settle(feed, INFINITY, true);
	stream_input_report(&feed->incoming, true);
	analysis_report_files(feed->analysis);
	input_report_drops(&feed->analysis->input, feed->dropped,
	    feed->uncounted_drops);
	if (feed->incoming.source.is_dry &&
	    !stream_is_all_closed(feed->incoming.stream) &&
	    !feed->analysis->request->options.quiet)
		input_report_lost_end(&feed->analysis->input);
	analysis_report(feed->analysis);
}

/* Reports its error, and returns a sysexits(3) status. */
static int
feed_close(struct feed *feed)
{
	profile_release(&feed->period);
	reorder_buffer_release(&feed->buffer);
	return (stream_input_close(&feed->incoming));
}

/* What they choose, besides the style and the view. All zero is the start. */
struct controls {
	bool quits, is_paused, accumulates;
	bool awaits_mode; /* the last key was c */
};

static const char *
toggle(bool *flag, const char *on, const char *off)
{
	return ((*flag = !*flag) ? on : off);
}

/* While an event's counters are merged, its first stands for them all. */
static const char *
show_next(struct screen *screen, const struct table *groups)
{
	struct stat_style *stat = &screen->analysis->stat;
	uint32_t *first = labels_first_alike(groups, false);

	if (first == NULL)
		outbuf_fail(screen->out, ENOMEM);
	if (first != NULL && groups->row_count > 0) {
		if (!stat->splits_events)
			stat->counter = first[stat->counter];
		do
			stat->counter = (stat->counter + 1) % groups->row_count;
		while (!stat->splits_events &&
		    first[stat->counter] != stat->counter);
	}
	free(first);
	return ("switching to the next PMC");
}

static const char *
switch_view(struct screen *screen)
{
	bool to_tree = screen->view == stat_top_write;

	screen->view = to_tree ? stat_top_tree_write : stat_top_write;
	return (to_tree ? "switching to calltree" : "switching to callgraph");
}

static const char *
effect_of(struct controls *controls, struct screen *screen,
    const struct table *groups, char key)
{
	struct stat_style *stat = &screen->analysis->stat;

	switch (key) {
	case 'q':
		controls->quits = true;
		return ("exiting");
	case ' ':
		return (toggle(&controls->is_paused, "paused; space goes on",
		    "going on"));
	case 'c':
		controls->awaits_mode = true;
		return ("d for deltas, or a for running totals");
	case 'm':
		return (toggle(&stat->splits_events, "merge off", "merge on"));
	case 'p':
		return (show_next(screen, groups));
	case 'n':
		return (switch_view(screen));
	case 'f':
		return (toggle(&stat->skips_links, "cheap frames as dots",
		    "cheap frames by name"));
	case 'A':
		return (toggle(&stat->leaf_addresses, "addresses on",
		    "addresses off"));
	case 'I':
		return (toggle(&stat->leaf_offsets, "offsets on",
		    "offsets off"));
	default:
		return ("the keys are q, space, c, m, p, n, f, A and I");
	}
}

/*
 * Leaves its effect in the screen's message. groups are those that are shown.
 */
static void
keys_press(struct controls *controls, struct screen *screen,
    const struct table *groups, char key)
{
	bool sets_mode = controls->awaits_mode && (key == 'a' || key == 'd');
	const char *effect = key == 'a' ? "running totals" : "deltas";

	controls->awaits_mode = false;
	if (sets_mode)
		controls->accumulates = key == 'a';
	else
		effect = effect_of(controls, screen, groups, key);
	snprintf(screen->message, sizeof(screen->message), "Key: %c => %s",
	    sets_mode ? 'c' : key, effect);
}

enum live_source {
	SOURCE_SIGNALS,
	SOURCE_KEYS,
	SOURCE_LOG,
	SOURCE_COUNT
};

struct live {
	struct feed feed;
	struct screen screen;
	struct controls controls;
	struct profile shown;
	int signals;
};

static const int caught_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP,
	SIGCONT, SIGWINCH, 0 };

static void
redraw(struct live *live)
{
	if (live->screen.is_taken)
		screen_redraw(&live->screen, &live->shown);
}

/* Moves the period's samples to those that are shown. */
static void
take_period(struct live *live)
{
	struct stat_style *stat = &live->feed.analysis->stat;
	struct feed *feed = &live->feed;

	if (live->controls.accumulates) {
		stream_input_fail(&feed->incoming,
		    profile_add(&live->shown, &feed->period));
		profile_release(&feed->period);
	} else {
		profile_release(&live->shown);
		live->shown = feed->period;
		feed->period = (struct profile){ 0 };
	}
	if (stat->counter >= live->shown.labels.row_count)
		stat->counter = 0;
}

/* Running totals lose nothing to a pause. */
static void
draw_period(struct live *live)
{
	feed_flush(&live->feed, host_seconds());
	if (live->controls.is_paused) {
		if (!live->controls.accumulates)
			profile_release(&live->feed.period);
		return;
	}
	take_period(live);
	live->screen.message[0] = '\0';
	if (is_error(live->feed.incoming.error))
		return;
	redraw(live);
	if (!live->screen.is_taken) {
		screen_print(&live->screen, &live->shown);
		feed_report(&live->feed);
	}
}

/* A terminal that has hung up gives no key, for good. */
static void
read_key(struct live *live, short events)
{
	char key;

	if (read(live->screen.keys, &key, 1) == 1)
		keys_press(&live->controls, &live->screen, &live->shown.labels,
		    key);
	else if ((events & (POLLHUP | POLLERR | POLLNVAL)) != 0)
		live->controls.quits = true;
	redraw(live);
}

static void
read_signal(struct live *live)
{
	int number = signals_next().number;

	if (number == 0)
		return;
	if (number == SIGINT) {
		live->controls.quits = true;
	} else if (number != SIGWINCH) {
		screen_leave(&live->screen);
		signals_suffer(number);
		screen_enter(&live->screen);
	}
	redraw(live);
}

static void
wait_until(struct live *live, double time)
{
	struct pollfd sources[SOURCE_COUNT] = {
		[SOURCE_SIGNALS] = { live->signals, POLLIN },
		[SOURCE_KEYS] = { live->screen.has_keys ? live->screen.keys :
							  -1,
		    POLLIN },
		[SOURCE_LOG] = { STDIN_FILENO, POLLIN },
	};

	poll(sources, nitems(sources),
	    live->feed.incoming.has_more ? 0 : host_milliseconds_until(time));
	if (live->feed.incoming.has_more || sources[SOURCE_LOG].revents != 0)
		feed_step(&live->feed, host_seconds());
	if (sources[SOURCE_SIGNALS].revents != 0)
		read_signal(live);
	else if (sources[SOURCE_KEYS].revents != 0)
		read_key(live, sources[SOURCE_KEYS].revents);
}

static bool
goes_on(const struct live *live)
{
	return (!live->feed.incoming.has_ended && !live->controls.quits &&
	    live->screen.out->error == 0);
}

static void
watch(struct live *live, double interval)
{
	redraw(live);
	while (goes_on(live)) {
		double next = host_seconds() + interval;

		do
			wait_until(live, next);
		while (goes_on(live) && host_seconds() < next);
		if (goes_on(live))
			draw_period(live);
	}
}

/* What a terminal showed is gone, so it is printed again if nothing is new. */
static void
finish(struct live *live, bool was_redrawn)
{
	struct analysis *analysis = live->feed.analysis;

	feed_finish(&live->feed);
	if (!was_redrawn || live->feed.period.samples > 0 ||
	    live->shown.samples == 0)
		take_period(live);
	if (is_error(live->feed.incoming.error))
		return;
	if (!live->controls.quits)
		screen_print(&live->screen, &live->shown);
	if (analysis->request->verbosity > 0)
		stat_statistics_write(live->screen.out, &live->shown,
		    &analysis->stat);
}

static int
run(struct live *live, struct analysis *analysis)
{
	const struct stat_request *request = analysis->request;
	struct output output;
	int status = output_open(&output, request->options.output,
	    &analysis->input);
	bool was_redrawn;

	if (status != EX_OK)
		return (status);
	if ((live->signals = signals_catch(caught_signals)) < 0) {
		output_close(&output, false);
		return (EX_OSERR);
	}
	live->screen = (struct screen){ .out = &output.out,
		.analysis = analysis,
		.view = stat_top_write };
	screen_enter(&live->screen);
	watch(live, request->interval);
	was_redrawn = live->screen.is_taken;
	screen_leave(&live->screen);
	signals_release();
	finish(live, was_redrawn);
	live->screen.out = NULL;
	return (output_close(&output, !is_error(live->feed.incoming.error)));
}

int
analyze_live(struct analysis *analysis)
{
	struct live live = { .signals = -1 };
	int status = feed_open(&live.feed, analysis), flaws;

	if (status != EX_OK)
		return (status);
	status = run(&live, analysis);
	flaws = feed_close(&live.feed);
	profile_release(&live.shown);
	return (status != EX_OK ? status : flaws);
}
