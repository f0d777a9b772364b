/* Prepares what the counting of a log needs. */
#include "libpmclog/support/array.h"

#include "libimage/select/timeline_error.h"
#include "profile.h"

static bool
start_origins(struct label_rules *rules, const struct profile_task *task)
{
	size_t events = pmclog_file_events(task->log);

	rules->label_mask = task->label_mask;
	rules->batches = task->batches;
	if ((rules->series = array_new(events, sizeof(uint32_t))) == NULL)
		return (false);
	memcpy(rules->series, task->series, events * sizeof(uint32_t));
	return ((task->label_mask & BY_ANY_NAME) == 0 ||
	    ((rules->names = calloc(1, sizeof(*rules->names))) != NULL &&
		task_names_build(rules->names, task->log)));
}

struct pmclog_error
resolver_start(struct resolver *resolver, struct table *groups,
    const struct profile_task *task)
{
	*resolver = (struct resolver){ .log = task->log };
	meter_begin(task->meter, "finding files", 0);
	if ((resolver->timeline = pmcimage_timeline_new(task->images,
		 task->log)) == NULL)
		return (timeline_error());
	resolver->groups = task->series == NULL ?
	    groups_of_counters(groups, task->log) :
	    labels_of_counters(groups, task->log, task->series);
	resolver->rules = (struct chain_rules){ .timeline = resolver->timeline,
		.selection = task->selection,
		.groups = resolver->groups,
		.depth = task->depth == 0 ? PMCLOG_DEPTH_MAX : task->depth,
		.is_for_pmcstat = task->names.by_symbol,
		.infers_callers = !task->names.by_symbol &&
		    !task->names.no_inferred };
	return (memory_error_unless(resolver->groups != NULL &&
	    (task->series == NULL ||
		start_origins(&resolver->rules.origins, task))));
}

void
resolver_release(struct resolver *resolver)
{
	struct label_rules *origins = &resolver->rules.origins;

	pmcimage_timeline_free(resolver->timeline);
	free(resolver->groups);
	free(origins->series);
	if (origins->names != NULL)
		task_names_release(origins->names);
	free(origins->names);
	table_release(&resolver->places);
	frames_of_places_release(&resolver->frames);
	*resolver = (struct resolver){ 0 };
}
