/* A table whose keys are strings. */
#ifndef LIBPMCLOG_SUPPORT_STRTAB_H
#define LIBPMCLOG_SUPPORT_STRTAB_H

#include "table.h"

/* The number of a string, or TABLE_NO_ROW when memory runs out. */
uint32_t strtab_add(struct table *, const char *);

/* It lasts until the next addition. */
static inline const char *
strtab_text(const struct table *table, uint32_t number)
{
	return (table_key(table, number));
}

#endif
