/* Between the counting of a survey's facts and their use. */
#ifndef INFO_FACTS_H
#define INFO_FACTS_H

#include "libpmclog/support/parallel_count.h"
#include "log_stats.h"

/* A fact as a key: all up to the end of its image, which has no padding. */
#define FACT_KEY_SIZE (offsetof(struct fact, image) + sizeof(void *))

/* Gives the survey the facts that a census of its log counts. */
struct pmclog_error facts_count(struct survey *, const struct census *,
    unsigned jobs);

#endif
