/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Counts and sums captures. A record costs a few additions; a chain is examined
 * only when it is located, which is once for many samples.
 */
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "capture.h"

enum recorder
recorder_of(const struct pmclog_file *log, const struct pmclog_part *part)
{
	if (part->system[0] == '\0')
		return (part->is_annotated ? RECORDER_ANNOTATED :
					     RECORDER_HWPMC);
	return (log_is_of_heap(log) ? RECORDER_PROBE : RECORDER_PERF);
}

unsigned
systems_of(const struct pmclog_part *part)
{
	if (part->system[0] == '\0')
		return (SYSTEM_HWPMC | SYSTEM_FREEBSD);
	return (strcmp(part->system, "FreeBSD") == 0 ? SYSTEM_FREEBSD :
						       SYSTEM_OTHER);
}

struct event_key
event_key_of(const struct pmclog_file *log, uint32_t index,
    const struct pmclog_event *event)
{
	const struct pmclog_part *part = pmclog_file_part(log, index);
	struct event_key key = { .part = index,
		.event = event->index,
		.recorder = recorder_of(log, part),
		.max_depth = part->max_depth };

	snprintf(key.name, sizeof(key.name), "%s", event->name);
	return (key);
}

struct sample_totals
capture_totals(const struct capture *capture, struct event_key key)
{
	uint32_t row = table_find(&capture->keys, &key, sizeof(key));

	return (row == TABLE_NO_ROW ? (struct sample_totals){ 0 } :
				      capture->events[row].totals);
}

uint32_t
capture_row(struct capture *capture, const struct event_key *key)
{
	uint32_t row = table_find(&capture->keys, key, sizeof(*key));
	struct event_counts *events;

	if (row != TABLE_NO_ROW)
		return (row);
	row = capture->keys.row_count;
	if ((events = array_room(capture->events, row, sizeof(*events))) ==
	    NULL)
		return (TABLE_NO_ROW);
	capture->events = events;
	events[row] = (struct event_counts){ .totals = { 0 } };
	return (table_add(&capture->keys, key, sizeof(*key), 0));
}

bool
event_counts_add(struct event_counts *sum, const struct event_counts *more)
{
	sum->totals.all += more->totals.all;
	sum->totals.idle += more->totals.idle;
	sum->totals.selected += more->totals.selected;
	sum->totals.busy += more->totals.busy;
	sum->totals.unmapped += more->totals.unmapped;
	sum->totals.user_stacks += more->totals.user_stacks;
	sum->totals.broken += more->totals.broken;
	sum->totals.cut += more->totals.cut;
	return (table_merge(&sum->cpus, &more->cpus, NULL) &&
	    table_merge(&sum->ends, &more->ends, NULL) &&
	    table_merge(&sum->broken, &more->broken, NULL));
}

bool
capture_add(struct capture *sum, const struct capture *more)
{
	sum->systems |= more->systems;
	for (uint32_t i = 0; i < more->keys.row_count; i++) {
		uint32_t row = capture_row(sum, capture_key(more, i));

		if (row == TABLE_NO_ROW ||
		    !event_counts_add(&sum->events[row], &more->events[i]))
			return (false);
	}
	return (true);
}

bool
capture_list_cpus(struct table *cpus, const struct capture *capture)
{
	for (uint32_t i = 0; i < capture->keys.row_count; i++)
		if (!table_merge(cpus, &capture->events[i].cpus, NULL))
			return (false);
	return (true);
}

void
event_counts_release(struct event_counts *counts)
{
	table_release(&counts->cpus);
	table_release(&counts->ends);
	table_release(&counts->broken);
}

void
capture_release(struct capture *capture)
{
	for (uint32_t i = 0; i < capture->keys.row_count; i++)
		event_counts_release(&capture->events[i]);
	free(capture->events);
	table_release(&capture->keys);
	*capture = (struct capture){ .events = NULL };
}

bool
capture_count_start(struct capture_count *count,
    const struct resolver *resolver, const int32_t *idle_pids)
{
	*count = (struct capture_count){ .resolver = resolver,
		.idle_pids = idle_pids,
		.counters =
		    array_new(pmclog_file_counters(resolver->options.log),
			sizeof(struct counter_counts)),
		.idle = calloc(1, sizeof(struct idle_cache)) };
	return (count->counters != NULL && count->idle != NULL);
}

bool
capture_count_counter(struct capture_count *count,
    const struct pmclog_record *record)
{
	const struct pmclog_counter *counter = record->counter;
	struct event_key key = event_key_of(count->resolver->options.log,
	    record->part, counter->event);
	uint32_t row = capture_row(&count->capture, &key);
	int32_t idle_pid = count->idle_pids[record->part];

	count->counters[counter->index] = (struct counter_counts){
		.is_known = row != TABLE_NO_ROW,
		.row = row,
		.has_idle_pid = idle_pid != NO_IDLE_PID &&
		    counter->mode != PMCLOG_MODE_PROCESS_SAMPLING,
		.idle_pid = idle_pid,
		.traits = (counter->flags & PMCLOG_COUNTER_CALLCHAINS) != 0 ?
		    WITH_CALLERS :
		    0
	};
	return (row != TABLE_NO_ROW);
}

/* A CPU that the user has left out is not silent. */
static bool
add_cpu(struct capture_count *count, uint32_t row, uint32_t cpu,
    uint64_t samples)
{
	const struct selection *selection = count->resolver->options.selection;

	if (selection->cpus.count > 0 &&
	    ranges_have(&selection->cpus, cpu) == selection->inverted)
		return (true);
	return (table_add(&count->capture.events[row].cpus, &cpu, sizeof(cpu),
		    samples) != TABLE_NO_ROW);
}

bool
capture_count_allocation(struct capture_count *count,
    const struct pmclog_record *record)
{
	const struct pmclog_counter *counter = record->counter;
	const struct counter_counts *counts = &count->counters[counter->index];

	if (count->resolver->groups[counter->index] == TABLE_NO_ROW)
		return (true);
	return ((counts->is_known || capture_count_counter(count, record)) &&
	    (counter->mode != PMCLOG_MODE_SYSTEM_SAMPLING ||
		add_cpu(count, counts->row, counter->cpu, 0)));
}

bool
capture_count_other_cpu(struct capture_count *count,
    const struct pmclog_record *sample)
{
	struct counter_counts *counts =
	    &count->counters[sample->counter->index];

	counts->elsewhere++;
	return (add_cpu(count, counts->row, sample->cpu, 1));
}

/* A marker is not where a program was stopped, so it has no callers. */
static bool
is_user_code(const struct pmcimage_place *place)
{
	const struct pmcimage_info *image;

	if (place->image == NULL)
		return (false);
	image = pmcimage_info_of(place->image);
	return (!image->is_marker &&
	    (image->kind == PMCIMAGE_USER || image->kind == PMCIMAGE_JIT));
}

/* Returns depth if there is none. */
static size_t
first_user_frame(const struct chain *chain, const struct pmcimage_place *places,
    size_t depth)
{
	size_t first = 0;

	if ((chain->traits & IN_USER_MODE) != 0)
		return (0);
	if (chain->view.user == NULL)
		return (depth);
	while (first < depth && !is_user_code(&places[first]))
		first++;
	return (first);
}

/*
 * Without frame pointers the kernel finds no caller, or takes data for callers.
 * pmclog-record leaves such data out, so every caller that it logs is code.
 * hwpmc logs it, and only the mappings tell it from code.
 */
static bool
count_user_stack(struct event_counts *counts, const struct event_key *key,
    const struct pmcimage_place *places, size_t depth, uint64_t samples)
{
	bool has_caller = depth > 1 && !recorder_is_hwpmc(key->recorder);

	if (recorder_is_hwpmc(key->recorder) && !is_user_code(places))
		return (true);
	for (size_t i = 1; i < depth && !has_caller; i++)
		has_caller = places[i].image != NULL;
	counts->totals.user_stacks += samples;
	if (has_caller)
		return (true);
	counts->totals.broken += samples;
	return (places->image == NULL ||
	    table_add(&counts->broken, &places->image,
		sizeof(struct pmcimage *), samples) != TABLE_NO_ROW);
}

/* The probe needs no frame pointers, and an entry point has no caller. */
static bool
should_have_caller(const struct event_key *key, const struct chain *chain,
    size_t first, size_t depth)
{
	bool is_outermost = first + 1 == depth;

	return (first < depth && key->recorder != RECORDER_PROBE &&
	    (chain->traits & WITH_CALLERS) != 0 &&
	    !(is_outermost &&
		(depth < chain->depth || depth == key->max_depth)));
}

static bool
count_end(struct event_counts *counts, const struct chain *chain,
    const struct pmcimage_place *places, size_t depth, uint64_t samples)
{
	const struct pmcimage_place *last = &places[depth - 1];
	struct chain_end end = { .image = last->image,
		.vaddr = last->image != NULL ? last->vaddr :
					       chain->pcs[depth - 1],
		.has_user_frames = chain->view.user != NULL ||
		    (chain->traits & IN_USER_MODE) != 0,
		.depth = depth };

	return (table_add(&counts->ends, &end, sizeof(end), samples) !=
	    TABLE_NO_ROW);
}

bool
capture_count_chain(struct capture_count *count, const struct chain *chain,
    const struct pmcimage_place *places, size_t depth, uint64_t samples)
{
	struct event_counts *counts =
	    &count->capture.events[chain->capture_row];
	const struct event_key *key = capture_key(&count->capture,
	    chain->capture_row);
	size_t first;
	int is_idle = (chain->traits & OF_IDLE_PROCESS) != 0;

	if ((chain->traits & (IN_USER_MODE | OF_IDLE_PROCESS)) == 0) {
		if ((is_idle = chain_is_idle(count->idle, places, depth)) < 0)
			return (false);
		counts->totals.idle += is_idle ? samples : 0;
	}
	counts->totals.selected += samples;
	counts->totals.busy += is_idle ? 0 : samples;
	if (chain->depth == 0)
		return (true);
	counts->totals.unmapped += places->image == NULL ? samples : 0;
	if (key->recorder == RECORDER_PERF && depth > 1 &&
	    chain->pcs[depth - 1] == PMCLOG_PC_CUT && depth != key->max_depth)
		counts->totals.cut += samples;
	first = first_user_frame(chain, places, depth);
	if (should_have_caller(key, chain, first, depth) &&
	    !count_user_stack(counts, key, places + first, depth - first,
		samples))
		return (false);
	return (count_end(counts, chain, places, depth, samples));
}

bool
capture_count_finish(struct capture_count *count, struct capture *capture)
{
	const struct pmclog_file *log = count->resolver->options.log;
	const struct pmclog_part *part;

	for (size_t i = 0; i < pmclog_file_counters(log); i++) {
		const struct pmclog_counter *counter = pmclog_file_counter(log,
		    i);
		const struct counter_counts *counts = &count->counters[i];

		if (counts->all == 0)
			continue;
		count->capture.events[counts->row].totals.all += counts->all;
		count->capture.events[counts->row].totals.idle += counts->idle;
		if (counter->mode == PMCLOG_MODE_SYSTEM_SAMPLING &&
		    counts->all > counts->elsewhere &&
		    !add_cpu(count, counts->row, counter->cpu,
			counts->all - counts->elsewhere))
			return (false);
	}
	for (size_t i = 0; (part = pmclog_file_part(log, i)) != NULL; i++)
		capture->systems |= systems_of(part);
	return (capture_add(capture, &count->capture));
}

void
capture_count_release(struct capture_count *count)
{
	free(count->counters);
	free(count->idle);
	capture_release(&count->capture);
}
