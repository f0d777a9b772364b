/* Notes the names of the vdso's functions, which are in no file. */
#ifndef LINUX_VDSO_H
#define LINUX_VDSO_H

#include "tools/record/log_writer.h"

void vdso_note(struct log_writer *, uint64_t time);

#endif
