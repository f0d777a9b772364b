/* A log that comes over the network, from pmcstat -O host:port. */
#ifndef STAT_LISTEN_H
#define STAT_LISTEN_H

#include <stdbool.h>

/* Whether a word is host:port, and no file's name. */
bool is_address(const char *word);

/* Waits for one connection, as standard input. Returns an exit status. */
int listen_at(const char *address);

#endif
