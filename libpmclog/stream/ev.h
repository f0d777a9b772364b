/* Copies a record into the structure of pmclog(3). */
#ifndef LIBPMCLOG_STREAM_EV_H
#define LIBPMCLOG_STREAM_EV_H

#include "pmclog.h"

/* Fills in all but pl_state, pl_count and pl_data. */
void ev_from_record(struct pmclog_ev *, const struct pmclog_record *);

#endif
