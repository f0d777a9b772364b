/* The directories and files of -g. */
#ifndef STAT_GMONFILES_H
#define STAT_GMONFILES_H

#include "tools/stat/formats/gmons.h"

#include "analysis.h"

/* Writes those of the analysis's style. Returns an exit status. */
int gmon_files_write(struct analysis *, const struct profile *);

#endif
