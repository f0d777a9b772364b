/* SPDX-License-Identifier: BSD-2-Clause */
/* Prepares a log for counting, and labels and locates its samples. */
#include <errno.h>
#include <stdio.h>

#include "libimage/code/links.h"
#include "libimage/select/extent.h"
#include "libimage/select/idle.h"
#include "libimage/timeline/timeline.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"

#include "resolver.h"

static bool
add_counter(struct resolver *resolver, struct table *table,
    const struct pmclog_counter *counter)
{
	const uint32_t *series = resolver->options.series;
	uint32_t *group = &resolver->groups[counter->index];
	struct labels labels = { .rate = counter->rate };

	if (resolver->options.images_only)
		return ((*group = labels_add(table, &labels)) != TABLE_NO_ROW);
	if (series == NULL) {
		labels.pmcid = counter->pmcid;
		snprintf(labels.event, sizeof(labels.event), "%s",
		    counter->event->name);
	} else if ((labels.series = series[counter->event->index]) ==
	    NO_SERIES) {
		*group = TABLE_NO_ROW;
		return (true);
	}
	return ((*group = labels_add(table, &labels)) != TABLE_NO_ROW);
}

struct pmclog_error
resolver_start(struct resolver *resolver, struct table *labels,
    const struct profile_options *options)
{
	const struct pmclog_file *log = options->log;
	size_t counters = pmclog_file_counters(log);
	bool ok;

	*resolver = (struct resolver){ .options = *options };
	meter_begin(options->meter, "finding files", 0);
	if ((resolver->timeline = timeline_new(options->images, log,
		 options->jobs)) == NULL)
		return (errno != EOVERFLOW ?
			memory_error() :
			limit_error(PMCIMAGE_TIMELINE_MAX >> 30,
			    "GiB of mappings to keep"));
	ok = (resolver->groups = array_new(counters, sizeof(uint32_t))) != NULL;
	for (size_t i = 0; ok && i < counters; i++)
		ok = add_counter(resolver, labels, pmclog_file_counter(log, i));
	return (memory_error_unless(ok &&
	    ((options->label_mask & BY_ANY_NAME) == 0 ||
		task_names_build(&resolver->names, log))));
}

void
resolver_release(struct resolver *resolver)
{
	pmcimage_timeline_free(resolver->timeline);
	free(resolver->groups);
	task_names_release(&resolver->names);
	places_release(&resolver->places);
	place_frames_release(&resolver->frames);
	*resolver = (struct resolver){ 0 };
}

struct labels
labels_of(const struct resolver *resolver, const struct pmclog_record *sample)
{
	const struct task_names *names = &resolver->names;
	unsigned mask = resolver->options.label_mask;
	struct labels labels = { .rate = sample->counter->rate,
		.series =
		    resolver->options.series[sample->counter->event->index],
		.pid = mask & BY_PID ? sample->pid : 0,
		.tid = mask & BY_TID ? sample->tid : 0,
		.cpu = mask & BY_CPU ? sample->cpu : 0 };

	if (mask & (BY_PROCESS | BY_IDLE)) {
		const char *name = name_text(names,
		    name_of_process(names, sample));

		if (mask & BY_PROCESS)
			memcpy(labels.process, name, sizeof(labels.process));
		if (mask & BY_IDLE)
			labels.is_idle = is_idle_process(sample, name);
	}
	if (mask & BY_THREAD)
		memcpy(labels.thread,
		    name_text(names, name_of_thread(names, sample)),
		    sizeof(labels.thread));
	if (mask & BY_JAIL)
		memcpy(labels.jail,
		    jail_text(names, jail_of_process(names, sample)),
		    sizeof(labels.jail));
	if (mask & BY_PROGRAM)
		labels.program = names_of_process(names, sample).program;
	if (mask & BY_MODE)
		labels.is_user = (sample->flags & PMCLOG_SAMPLE_USER) != 0;
	if (mask & BY_SLICE)
		labels.slice = slice_of(pmclog_file_part(resolver->options.log,
					    sample->part),
		    resolver->options.step, sample->time);
	if (mask & BY_BATCH)
		labels.batch = batch_of(resolver->options.batches, sample);
	return (labels);
}

size_t
chain_locate(const struct resolver *resolver, const struct chain *chain,
    struct pmcimage_place places[PMCLOG_DEPTH_MAX])
{
	bool by_symbol = resolver->options.names.by_symbol;
	bool is_mapped;
	size_t depth;

	if (chain->depth == 0) {
		places[0] = (struct pmcimage_place){ 0 };
		return (1);
	}
	is_mapped = view_locate_chain(chain->view, chain->pcs, chain->depth,
	    places);
	depth = pmcimage_stack_depth(chain->view, places, chain->depth);
	/* pmcstat has no frames for markers such as [sigtramp]. */
	for (size_t i = 0; i < depth && !is_mapped; i++)
		if (places[i].image == NULL ||
		    (by_symbol && pmcimage_info_of(places[i].image)->is_marker))
			places[i] = (struct pmcimage_place){
				.vaddr = i == 0 && by_symbol ? chain->pcs[0] : 0
			};
	return (depth);
}

size_t
chain_finish(const struct resolver *resolver, const struct chain *chain,
    struct link_cache *links, struct pmcimage_place places[PMCLOG_DEPTH_MAX],
    size_t depth)
{
	const struct profile_options *options = &resolver->options;

	if (depth > 0 && options->depth != 0 && chain->depth > options->depth) {
		struct chain cut = *chain;

		cut.depth = options->depth;
		depth = chain_locate(resolver, &cut, places);
	}
	if (depth == 0 || links == NULL ||
	    links_restore_leaf(links, chain->view, places, &depth))
		return (depth);
	return (0);
}
