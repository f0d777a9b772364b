/*
 * The recorder's side of a board. The process can write all over it, so nothing
 * there is trusted.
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

/* A whole one of a known kind, whose strings end. */
struct message {
	union {
		struct probe_header header;
		struct probe_block block;
		struct probe_code code;
	};
	uint32_t depth; /* of a block; at least 1 */
};

/* Returns an errno value. The descriptor stays the caller's. */
int inbox_open(struct inbox *inbox, int fd);

/* False if no message is ready. */
bool inbox_next(struct inbox *inbox, struct message *message);

/*
 * If the ring is empty, the next message goes to its start, whose pages are at
 * hand.
 */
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
