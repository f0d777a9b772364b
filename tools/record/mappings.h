/*
 * Logs executable memory by the records that hwpmc would write, and by notes
 * where those would mislead.
 */
#ifndef RECORD_MAPPINGS_H
#define RECORD_MAPPINGS_H

#include "tasks.h"

#define VDSO "[vdso]"

void mappings_take(struct tasks *, uint64_t time, struct task *,
    const struct mapped *);

#endif
