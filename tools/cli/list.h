/* The work of the commands that write a log's records. */
#ifndef CLI_LIST_H
#define CLI_LIST_H

#include "options.h"

/* Returns an exit status. */
int list_records(const char *log, const char *format, const struct options *);

#endif
