/* The groups of a profile of all events: one for each counter. */
#ifndef LIBIMAGE_PROFILE_GROUPS_H
#define LIBIMAGE_PROFILE_GROUPS_H

#include "libpmclog/support/table.h"
#include "pmclog.h"

/*
 * The key of a table of groups. It points to nothing, so it outlasts its log,
 * and joined logs that count an event with the same pmcid and rate share it.
 */
struct group {
	char event[PMCLOG_NAME_MAX + 32];
	uint32_t pmcid, zero;
	uint64_t rate;
};

static inline const struct group *
group_at(const struct table *groups, uint32_t number)
{
	return (table_key(groups, number));
}

/*
 * Adds the groups in order of allocation. Returns the group of each of the
 * log's counters, to free; or NULL when memory runs out.
 */
uint32_t *groups_of_counters(struct table *groups, const struct pmclog_file *);

/* For each group, the first of its event; to free, or NULL as above. */
uint32_t *groups_events(const struct table *groups);

/* The same for the first with its event and its rate. */
uint32_t *groups_rates(const struct table *groups);

#endif
