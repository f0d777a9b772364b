/* Prepares what the counting of a log needs. */
#include "libpmclog/support/array.h"

#include "libpmclog/support/bounds.h"
#include "profile.h"

static bool
start_origins(struct origin_rules *rules, const struct profile_task *task)
{
	size_t events = pmclog_file_events(task->log);

	rules->facets = task->facets;
	rules->batches = task->batches;
	if ((rules->series = array_new(events, sizeof(uint32_t))) == NULL)
		return (false);
	memcpy(rules->series, task->series, events * sizeof(uint32_t));
	return ((task->facets & FACETS_OF_NAMES) == 0 ||
	    ((rules->names = calloc(1, sizeof(*rules->names))) != NULL &&
		names_build(rules->names, task->log)));
}

struct pmclog_error
trail_start(struct trail *trail, struct table *groups,
    const struct profile_task *task)
{
	*trail = (struct trail){ .log = task->log };
	meter_begin(task->meter, "finding files", 0);
	if ((trail->timeline = pmcimage_timeline_new(task->images,
		 task->log)) == NULL)
		return (timeline_error());
	trail->groups = task->series == NULL ?
	    groups_of_counters(groups, task->log) :
	    origins_of_counters(groups, task->log, task->series);
	trail->rules = (struct chain_rules){ .timeline = trail->timeline,
		.selection = task->selection,
		.groups = trail->groups,
		.depth = task->depth == 0 ? PMCLOG_DEPTH_MAX : task->depth,
		.is_for_pmcstat = task->names.by_symbol,
		.infers_callers = !task->names.by_symbol &&
		    !task->names.no_inferred };
	return (memory_error_unless(trail->groups != NULL &&
	    (task->series == NULL ||
		start_origins(&trail->rules.origins, task))));
}

void
trail_release(struct trail *trail)
{
	struct origin_rules *origins = &trail->rules.origins;

	pmcimage_timeline_free(trail->timeline);
	free(trail->groups);
	free(origins->series);
	if (origins->names != NULL)
		names_release(origins->names);
	free(origins->names);
	table_release(&trail->places);
	frames_of_places_release(&trail->frames);
	*trail = (struct trail){ 0 };
}
