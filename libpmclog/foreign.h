/* Names the files that people take for a log. */
#ifndef LIBPMCLOG_FOREIGN_H
#define LIBPMCLOG_FOREIGN_H

#include <stddef.h>
#include <stdint.h>

/* A phrase in static storage for what starts with these bytes, or NULL. */
const char *foreign_kind(const uint8_t *bytes, size_t size);

#endif
