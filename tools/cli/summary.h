/*
 * The closing summary: how many samples have a name, and why the rest have
 * none.
 */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "tools/profile/account.h"

/* The first line starts with the prefix. */
void summary_print(const struct account *, const char *prefix);

#endif
