/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The recorder's side of the shared memory. The process can overwrite all of
 * it, so nothing there is trusted.
 */
#pragma once

#include <stdbool.h>

#include "tools/probe/protocol.h"

struct shm_reader {
	struct probe_shm *shm;
	uint64_t tail;
	bool is_corrupt; /* so nothing more is read */
};

/* A complete message of a known kind, whose strings are terminated. */
struct message {
	union {
		struct probe_header header;
		struct probe_block block;
		struct probe_free freed;
		struct probe_code code;
	};
	uint32_t depth; /* of a block; at least 1 */
};

/* Maps `fd`, which the caller still owns. Returns an errno value. */
int shm_reader_open(struct shm_reader *reader, int fd);

/* False if no message is ready. */
bool shm_reader_next(struct shm_reader *reader, struct message *message);

/* If the ring is empty, moves to its start, whose pages are resident. */
void shm_reader_rewind(struct shm_reader *reader);

static inline bool
shm_is_live(const struct shm_reader *reader, uint32_t slot)
{
	return (slot < PROBE_BUCKETS * PROBE_WAYS &&
	    (reader->shm->live[slot / PROBE_WAYS] >> slot % PROBE_WAYS & 1) !=
		0);
}

void shm_reader_close(struct shm_reader *reader);
