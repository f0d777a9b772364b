/* Between the counting of a survey's facts and their use. */
#ifndef INFO_FACTS_H
#define INFO_FACTS_H

#include "libpmclog/support/parallel_count.h"
#include "log_stats.h"

/* A fact as a key: all up to the end of its image, which has no padding. */
#define STAT_KEY_SIZE (offsetof(struct stat_row, image) + sizeof(void *))

/* Gives the survey the facts that a census of its log counts. */
struct pmclog_error stat_rows_count(struct log_stats *,
    const struct count_task *, unsigned jobs);

#endif
