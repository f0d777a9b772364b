/* As in pmcstat, an interrupt ends a piped log, and what came is analysed. */
#ifndef STAT_INTERRUPT_H
#define STAT_INTERRUPT_H

#include "tools/command/input.h"

/* As input_open() on standard input. */
int input_open_until_interrupt(struct input *, const struct options *);

#endif
