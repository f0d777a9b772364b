/* Looks at the processes of this system, by sysctl(3). */
#ifndef FREEBSD_INSPECTOR_H
#define FREEBSD_INSPECTOR_H

#include "tools/hwpmc/process.h"

extern const struct inspector system_inspector;

/* Calls `take` for each thread of process `pid`. */
void inspect_threads(int32_t pid,
    void (*take)(void *context, int32_t tid, const char *name), void *context);

#endif
