/* The live view: waits for records, keys, signals and the time to draw. */
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/cli/signals.h"
#include "tools/command/output.h"

#include "feed.h"
#include "keys.h"

enum source {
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
		stream_input_fail(&feed->intake,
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
	feed_settle(&live->feed, host_seconds());
	if (live->controls.is_paused) {
		if (!live->controls.accumulates)
			profile_release(&live->feed.period);
		return;
	}
	take_period(live);
	live->screen.message[0] = '\0';
	if (live->feed.intake.error.fault != PMCLOG_FAULT_NONE)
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
		screen_take(&live->screen);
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
	    live->feed.intake.has_more ? 0 : host_milliseconds_until(time));
	if (live->feed.intake.has_more || sources[SOURCE_LOG].revents != 0)
		feed_step(&live->feed, host_seconds());
	if (sources[SOURCE_SIGNALS].revents != 0)
		read_signal(live);
	else if (sources[SOURCE_KEYS].revents != 0)
		read_key(live, sources[SOURCE_KEYS].revents);
}

static bool
goes_on(const struct live *live)
{
	return (!live->feed.intake.has_ended && !live->controls.quits &&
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
	if (live->feed.intake.error.fault != PMCLOG_FAULT_NONE)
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
	const struct request *request = analysis->request;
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
	screen_take(&live->screen);
	watch(live, request->interval);
	was_redrawn = live->screen.is_taken;
	screen_leave(&live->screen);
	signals_release();
	finish(live, was_redrawn);
	live->screen.out = NULL;
	return (output_close(&output,
	    live->feed.intake.error.fault == PMCLOG_FAULT_NONE));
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
