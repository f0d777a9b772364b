/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns names and times into what they mean in one log. */
#include <math.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"

#include "events.h"
#include "selectors.h"

/* What the parts of a file have in the way of clocks and threads. */
struct abilities {
	bool some_have_rate, some_lack_rate;
	bool some_are_rough, some_lack_threads, some_lack_jails;
};

static struct abilities
abilities_of(const struct pmclog_file *log)
{
	struct abilities abilities = { 0 };
	const struct pmclog_part *part;

	for (size_t i = 0; (part = pmclog_file_part(log, i)) != NULL; i++) {
		abilities.some_have_rate |= part->tsc_freq != 0;
		abilities.some_lack_rate |= part->tsc_freq == 0;
		abilities.some_are_rough |= part->in_file_order;
		abilities.some_lack_threads |= part->format.abi == 3;
		abilities.some_lack_jails |= !part->is_annotated;
	}
	return (abilities);
}

/* A bare number is ticks only if it can be nothing else. */
static int
check_time(const struct input *input, struct abilities abilities,
    const char *option, const struct offset_in_time *time)
{
	if (time->text == NULL || time->unit == TIME_TICKS ||
	    !abilities.some_lack_rate)
		return (EX_OK);
	if (time->unit == TIME_SECONDS || abilities.some_have_rate ||
	    time->amount != (long double)(uint64_t)time->amount)
		return (fail_usage(
		    "%s: has no clock rate for %s %s; give one with --tsc-freq, "
		    "or the time in ticks, as in 5000t",
		    input->name, option, time->text));
	note("%s: has no clock rate, so %s %s is in ticks; for seconds, give "
	     "--tsc-freq",
	    input->name, option, time->text);
	return (EX_OK);
}

static long double
ticks_of(const struct pmclog_part *part, const struct offset_in_time *time)
{
	bool is_in_ticks = time->unit == TIME_TICKS || part->tsc_freq == 0;

	return (time->amount * (is_in_ticks ? 1 : (long double)part->tsc_freq));
}

static int
select_time(struct selection *selection, const struct input *input,
    const struct options *options)
{
	struct abilities abilities = abilities_of(input->log);
	size_t count = pmclog_file_parts(input->log);
	int status = check_time(input, abilities, "--from", &options->from);

	if (status != EX_OK ||
	    (status = check_time(input, abilities, "--to", &options->to)) !=
		EX_OK)
		return (status);
	if (abilities.some_are_rough)
		note(
		    "%s: the times in a version 3 log are accurate only to one "
		    "second",
		    input->name);
	if ((selection->windows = array_new(count, sizeof(struct window))) ==
	    NULL)
		return (fail_memory());
	for (size_t i = 0; i < count; i++) {
		const struct pmclog_part *part = pmclog_file_part(input->log,
		    i);
		struct window window = window_of(part,
		    ticks_of(part, &options->from),
		    options->to.text != NULL ? ticks_of(part, &options->to) :
					       INFINITY);

		if (options->to.text != NULL && window.from > window.to)
			return (fail_usage("--from %s is after --to %s",
			    options->from.text, options->to.text));
		selection->windows[i] = window;
	}
	return (EX_OK);
}

/* A log without jails would otherwise pass for one of the host alone. */
static int
select_jails(struct selection *selection, const struct input *input,
    const struct words *patterns)
{
	if (abilities_of(input->log).some_lack_jails)
		return (fail(EX_DATAERR,
		    "%s: does not record which jail a process was in; to use "
		    "--jail, record the whole system with pmclog-record on "
		    "FreeBSD",
		    input->name));
	return (selection_match_jails(selection, input->log, patterns->all,
		    patterns->count) ?
		EX_OK :
		fail_memory());
}

void
selectors_note_threads(const struct input *input, const struct options *options)
{
	if (options->tids.count + options->threads.count > 0 &&
	    abilities_of(input->log).some_lack_threads)
		note("%s: a version 3 log does not record thread ids",
		    input->name);
}

int
selectors_apply(struct selection *selection, const struct input *input,
    const struct options *options)
{
	int status = EX_OK;

	*selection = (struct selection){ .pids = options->pids,
		.tids = options->tids,
		.cpus = options->cpus,
		.kernel_only = options->kernel && !options->user,
		.user_only = options->user && !options->kernel,
		.inverted = options->invert };
	if (!selection_match_processes(selection, input->log, input->images,
		options->processes.all, options->processes.count) ||
	    !selection_match_threads(selection, input->log,
		options->threads.all, options->threads.count))
		return (fail_memory());
	selectors_note_threads(input, options);
	if (options->jails.count > 0)
		status = select_jails(selection, input, &options->jails);
	if (status == EX_OK && options->events.count > 0)
		status = events_select(input, &options->events,
		    &selection->events);
	if (status == EX_OK &&
	    (options->from.text != NULL || options->to.text != NULL))
		status = select_time(selection, input, options);
	if (status == EX_OK && options->invert && selection->events == NULL &&
	    !selection_splits_events(selection))
		return (fail_usage("--invert needs a selector, such as --pid"));
	return (status);
}
