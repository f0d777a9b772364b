/*
 * A probe's line to its recorder. All is async-signal-safe, and nothing waits.
 */
#ifndef PROBE_LINE_H
#define PROBE_LINE_H

#include <sys/types.h>

#include <stdbool.h>

#include "protocol.h"

struct line {
	int fd; /* or -1; the program may close it, and use the number again */
	dev_t device;
	ino_t inode;
	pid_t recorder;
};

/* Fails if nobody listens, or one who may not look into this process. */
bool line_open(struct line *, uint32_t token);

/* Sends the hello, with the board and the memory map unless it has an error. */
bool line_greet(const struct line *, struct probe_hello, int board);

/* Moves the socket out of the program's way, to learn of the recorder's end. */
void line_keep(struct line *);

/* It works for a closed line too. */
bool line_is_dead(const struct line *);

void line_close(struct line *);

#endif
