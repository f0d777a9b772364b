/*
 * The origin of a sample: all that tells it from others with the same stack.
 * Its series stands for its event, so that logs can be summed.
 */
#ifndef LIBIMAGE_PROFILE_LABELS_H
#define LIBIMAGE_PROFILE_LABELS_H

#include <string.h>

#include "libimage/select/batches.h"
#include "libimage/select/task_names.h"

/* The most events that are shown side by side. docs/limits.md states it. */
#define SERIES_MAX 16
#define NO_SERIES UINT32_MAX

/* What an origin holds besides its series and its rate. The rest is zero. */
enum label_bit {
	BY_PROCESS = 1, /* its name */
	BY_PID = 2,
	BY_THREAD = 4, /* its name */
	BY_TID = 8,
	BY_CPU = 16,
	BY_IDLE = 32,
	BY_BATCH = 64,
	BY_JAIL = 128
};

#define BY_ANY_NAME (BY_PROCESS | BY_THREAD | BY_IDLE | BY_JAIL)

/* A key, with no padding. A table has only its first labels_size() bytes. */
struct labels {
	uint64_t rate;
	uint32_t series, batch;
	int32_t pid, tid;
	uint32_t cpu;
	uint32_t is_idle; /* by the name of its process */
	char process[NAME_LENGTH_MAX + 1], thread[NAME_LENGTH_MAX + 1];
	char jail[JAIL_LENGTH_MAX + 1];
};

/* Most origins have no jail, or one with a short name. */
static inline size_t
labels_size(const struct labels *origin)
{
	return (offsetof(struct labels, jail) +
	    (strlen(origin->jail) / 8 + 1) * 8);
}

struct label_rules {
	uint32_t *series; /* of each event of the log */
	unsigned label_mask;
	struct task_names *names;	   /* if some facet needs them */
	const struct batch_rules *batches; /* for BY_BATCH */
};

struct labels origin_of(const struct label_rules *,
    const struct pmclog_record *sample);

static inline const struct labels *
labels_at(const struct table *origins, uint32_t number)
{
	return (table_key(origins, number));
}

/*
 * Adds an origin with no facets for each counter that has a series. Returns the
 * row of each counter or TABLE_NO_ROW, to free; or NULL when memory runs out.
 */
uint32_t *labels_of_counters(struct table *origins, const struct pmclog_file *,
    const uint32_t *series);

/* Adds the keys of another table in order, with no counts. Fails as above. */
bool labels_add_in_order(struct table *origins, const struct table *);

#endif
