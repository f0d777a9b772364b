/* Chooses the file that names the JIT code of a process. */
#ifndef LIBIMAGE_JITFILES_H
#define LIBIMAGE_JITFILES_H

#include "libpmclog/note.h"

#include "set.h"

struct placer;

/* The files that a log notes, by pid. A table of them is NULL at first. */
struct jit_files;

/* Takes a note of one. This and the next fail only when memory runs out. */
bool jit_files_learn(struct jit_files **table, const struct note *);

/* Gives an image that has code for the log, or NULL. */
bool jit_files_choose(const struct placer *, int32_t pid, struct pmcimage **);

void jit_files_release(struct jit_files **table);

#endif
