/*
 * The recorder's side of the shared memory. The process can overwrite all of
 * it, so nothing there is trusted.
 */
#ifndef TOOLS_HEAP_SHM_READER_H
#define TOOLS_HEAP_SHM_READER_H

#include <stdbool.h>

#include "tools/probe/protocol.h"

struct inbox {
	struct probe_board *board;
	uint64_t tail;
	bool is_spoilt; /* so nothing more is read */
};

/* A complete message of a known kind, whose strings are terminated. */
struct message {
	union {
		struct probe_header header;
		struct probe_block block;
		struct probe_code code;
	};
	uint32_t depth; /* of a block; at least 1 */
};

/* Maps `fd`, which the caller still owns. Returns an errno value. */
int inbox_open(struct inbox *inbox, int fd);

/* False if no message is ready. */
bool inbox_next(struct inbox *inbox, struct message *message);

/* If the ring is empty, moves to its start, whose pages are resident. */
void inbox_rewind(struct inbox *inbox);

static inline bool
inbox_is_seated(const struct inbox *inbox, uint32_t seat)
{
	return (seat < PROBE_BUCKETS * PROBE_WAYS &&
	    (inbox->board->seated[seat / PROBE_WAYS] >> seat % PROBE_WAYS &
		1) != 0);
}

void inbox_close(struct inbox *inbox);

#endif
