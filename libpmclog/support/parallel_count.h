/* A pass over a log, on several threads, that counts things into one table. */
#ifndef LIBPMCLOG_SUPPORT_PARALLEL_COUNT_H
#define LIBPMCLOG_SUPPORT_PARALLEL_COUNT_H

#include "pmclog.h"
#include "table.h"

struct census {
	/* Adds a record's keys. Returns false when memory runs out. */
	bool (*count)(struct table *, const struct pmclog_record *,
	    const void *context, void *scratch);
	const void *context;
	size_t
	    scratch_size;   /* each thread has as many bytes, zeroed at first */
	const char *things; /* what the keys are, for the error at the limit */
};

/* The rows come in any order. Release the table even on an error. */
struct pmclog_error census_take(struct table *, const struct pmclog_file *,
    const struct census *, unsigned jobs);

#endif
