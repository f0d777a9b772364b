/* Reads the logs, one at a time, into a study. */
#ifndef GRAPH_LOAD_H
#define GRAPH_LOAD_H

#include "series.h"

struct gathering {
	const struct plan *plan;
	struct report report;
	struct pmcimage_set *images[2]; /* the base's only if it has its own */
	struct reading **kept;		/* one for each of the study's trails */
	size_t kept_count;
	struct outbuf titles[2];  /* of the logs, and of the base */
	struct pmclog_part first; /* of all; only its numbers and cpuid last */
	int flaws; /* the status of the first log that is damaged */
};

/* Returns an exit status. Release the gathering whatever it is. */
int gather(struct gathering *, const struct plan *);
void gathering_release(struct gathering *);

#endif
