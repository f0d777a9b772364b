/*
 * The closing summary: how many samples have a name, and why the rest have
 * none.
 */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "tools/profile/profile.h"

/* Returns an exit status. */
int summary_print(const struct profile *);

#endif
