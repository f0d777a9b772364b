/* Signals as bytes on a pipe, so that a loop can wait for them with poll. */
#ifndef STAT_SIGNALS_H
#define STAT_SIGNALS_H

/*
 * Catches those that concern a terminal or end a program, unless they are
 * ignored. Returns the descriptor to read their numbers from, or -1.
 */
int signals_catch(void);

/* Lets one have the effect that it would have had. */
void signals_suffer(int number);

void signals_release(void);

#endif
