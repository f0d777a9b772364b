/* Writes every record of a log in a format, on several threads. */
#ifndef FORMATS_LISTING_H
#define FORMATS_LISTING_H

#include "formats.h"

/* Returns the log's error. If the text has one, that is the cause. */
struct pmclog_error listing_write(struct text *, const struct pmclog_file *,
    const struct format *, const struct style *, unsigned jobs);

#endif
