/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks the public options, and applies them to a log. */
#include <math.h>

#include "libimage/select/ranking.h"
#include "libpmclog/support/sized.h"

#include "query.h"

/* Each group of flags, up to its last. */
#define FLAGS(first, last) (2 * (uint64_t)(last) - (first))
#define KNOWN_FLAGS                                        \
	(FLAGS(PMCIMAGE_INLINES, PMCIMAGE_NO_DEMANGLE) |   \
	    FLAGS(PMCIMAGE_KERNEL_MODE, PMCIMAGE_INVERT) | \
	    FLAGS(PMCIMAGE_BY_PROCESS, PMCIMAGE_BY_MODE))

/* For the flags from PMCIMAGE_BY_PROCESS on. */
static const unsigned label_bits[] = { BY_PROCESS, BY_PID, BY_THREAD, BY_TID,
	BY_CPU, BY_JAIL, BY_PROGRAM, BY_MODE };

static bool
copy_patterns(struct patterns *patterns, const char *const *list)
{
	for (; list != NULL && *list != NULL; list++) {
		char *copy = strdup(*list);

		if (copy == NULL ||
		    !ARRAY_ADD(patterns->all, patterns->count, &copy)) {
			free(copy);
			return (false);
		}
	}
	return (true);
}

static bool
copy_numbers(struct ranges *ranges, const uint32_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!ranges_add(ranges,
			(struct range){ .first = numbers[i],
			    .last = numbers[i] }))
			return (false);
	ranges_finish(ranges);
	return (true);
}

/* Why `options` cannot be used with any log, or NULL. */
static const char *
fault_of(const struct pmcimage_options *options)
{
	if ((options->flags & ~KNOWN_FLAGS) != 0)
		return (NEEDS_NEWER_LIBRARY);
	if ((options->pids == NULL && options->pid_count > 0) ||
	    (options->tids == NULL && options->tid_count > 0) ||
	    (options->cpus == NULL && options->cpu_count > 0))
		return (
		    "a list of pids, tids or CPUs has a count but no items");
	if (!(options->from >= 0) || !(options->to >= 0) ||
	    (options->to > 0 && options->from > options->to))
		return ("the time `from` is negative, or is after `to`");
	if (options->step != 0 &&
	    !(options->step >= 1e-9 && options->step <= 1e9))
		return ("the step is not from a nanosecond to 10^9 seconds");
	return (NULL);
}

static struct profile_options
profile_options_of(const struct pmcimage_options *options)
{
	uint64_t flags = options->flags;
	struct profile_options result = { .label_mask = options->step > 0 ?
		    BY_SLICE :
		    0,
		.step = (uint64_t)(options->step * 1e9 + 0.5),
		.names = { .no_inlines = (flags & PMCIMAGE_NO_INLINES) != 0,
		    .no_inferred = (flags & PMCIMAGE_NO_INFERRED) != 0,
		    .no_demangle = (flags & PMCIMAGE_NO_DEMANGLE) != 0,
		    .lines = (flags & PMCIMAGE_LINES) != 0,
		    .by_address = (flags & PMCIMAGE_ADDRESSES) != 0 },
		.depth = options->depth,
		.jobs = options->jobs };

	for (size_t i = 0; i < nitems(label_bits); i++)
		if ((flags & (uint64_t)PMCIMAGE_BY_PROCESS << i) != 0)
			result.label_mask |= label_bits[i];
	return (result);
}

struct pmclog_error
query_init(struct query *query, struct pmcimage_set *set,
    const struct pmcimage_options *given)
{
	struct pmcimage_options options;
	struct pmclog_error error = sized_read(&options, sizeof(options),
	    given);

	*query = (struct query){ .set = set };
	if (is_error(error))
		return (error);
	if (fault_of(&options) != NULL)
		return (options_error(fault_of(&options)));
	query->options = profile_options_of(&options);
	query->from = options.from;
	query->to = options.to > 0 ? options.to : INFINITY;
	query->flags = options.flags;
	return (memory_error_unless(copy_patterns(&query->events,
					options.events) &&
	    copy_patterns(&query->processes, options.processes) &&
	    copy_patterns(&query->threads, options.threads) &&
	    copy_patterns(&query->jails, options.jails) &&
	    copy_numbers(&query->pids, (const uint32_t *)options.pids,
		options.pid_count) &&
	    copy_numbers(&query->tids, (const uint32_t *)options.tids,
		options.tid_count) &&
	    copy_numbers(&query->cpus, options.cpus, options.cpu_count)));
}

static void
patterns_release(struct patterns *patterns)
{
	for (size_t i = 0; i < patterns->count; i++)
		free(patterns->all[i]);
	free(patterns->all);
}

void
query_release(struct query *query)
{
	patterns_release(&query->events);
	patterns_release(&query->processes);
	patterns_release(&query->threads);
	patterns_release(&query->jails);
	free(query->pids.all);
	free(query->tids.all);
	free(query->cpus.all);
}

static bool
has_span(const struct query *query)
{
	return (query->from > 0 || query->to < INFINITY);
}

static struct pmclog_error
check_parts(const struct query *query, const struct pmclog_file *log)
{
	const struct pmclog_part *part;

	for (size_t i = 0; (part = pmclog_file_part(log, i)) != NULL; i++) {
		if (part->tsc_freq == 0 &&
		    (has_span(query) || query->options.step > 0))
			return (options_error(
			    "has no clock rate, which options in seconds need"));
		if (!part->is_annotated && query->jails.count > 0)
			return (options_error(
			    "does not record which jail a process was in"));
	}
	return (no_error());
}

static bool
select_span(const struct query *query, const struct pmclog_file *log,
    struct selection *selection)
{
	size_t count = pmclog_file_parts(log);

	if (!has_span(query))
		return (true);
	selection->windows = array_new(count, sizeof(*selection->windows));
	for (size_t i = 0; selection->windows != NULL && i < count; i++) {
		const struct pmclog_part *part = pmclog_file_part(log, i);
		long double rate = part->tsc_freq;

		selection->windows[i] = window_of(part, query->from * rate,
		    query->to * rate);
	}
	return (selection->windows != NULL);
}

static struct pmclog_error
select_events(const struct patterns *words, const struct pmclog_file *log,
    struct selection *selection)
{
	if (words->count == 0)
		return (no_error());
	if ((selection->events = array_new(pmclog_file_events(log),
		 sizeof(bool))) == NULL)
		return (memory_error());
	for (size_t i = 0; i < words->count; i++)
		if (!events_mark(log, words->all[i], selection->events))
			return (options_error(
			    "lacks an event that the options select"));
	return (no_error());
}

#define PATTERNS(patterns) (const char *const *)(patterns).all, (patterns).count

struct pmclog_error
query_select(const struct query *query, struct pmclog_file *log,
    struct selection *selection)
{
	uint64_t modes = query->flags &
	    (PMCIMAGE_KERNEL_MODE | PMCIMAGE_USER_MODE);
	struct pmclog_error error = check_parts(query, log);

	*selection = (struct selection){ .pids = query->pids,
		.tids = query->tids,
		.cpus = query->cpus,
		.kernel_only = modes == PMCIMAGE_KERNEL_MODE,
		.user_only = modes == PMCIMAGE_USER_MODE,
		.inverted = (query->flags & PMCIMAGE_INVERT) != 0 };
	if (is_error(error))
		return (error);
	if (pmcimage_set_name_events(query->set, log) != 0 ||
	    !select_span(query, log, selection) ||
	    !selection_match_processes(selection, log, query->set,
		PATTERNS(query->processes)) ||
	    !selection_match_threads(selection, log,
		PATTERNS(query->threads)) ||
	    !selection_match_jails(selection, log, PATTERNS(query->jails)))
		return (memory_error());
	return (select_events(&query->events, log, selection));
}

struct pmclog_error
query_count(const struct query *query, const struct pmclog_file *log,
    const struct selection *selection, const struct pmclog_event *event,
    struct profile *profile, uint32_t **series)
{
	struct profile_options options = query->options;

	if ((*series = array_new(pmclog_file_events(log), sizeof(**series))) ==
	    NULL)
		return (memory_error());
	for (size_t i = 0; event != NULL && i < pmclog_file_events(log); i++)
		(*series)[i] = i == event->index ? 0 : NO_SERIES;
	options.log = log;
	options.images = query->set;
	options.selection = selection;
	options.series = *series;
	options.keeps_resolver = true;
	return (profile_build(profile, &options));
}
