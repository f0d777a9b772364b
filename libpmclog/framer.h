/*
 * Finds the records in plain bytes as they arrive. What it finds does not
 * depend on how they were cut, and a sound record is given without waiting for
 * the next.
 */
#ifndef LIBPMCLOG_FRAMER_H
#define LIBPMCLOG_FRAMER_H

#include "parser.h"
#include "queue.h"

/* Start one as all zero, and free its queue's memory at the end. */
struct framer {
	struct queue bytes; /* for the caller to fill */
	bool at_end;	    /* the caller has no more, for now */
	uint64_t offset;    /* of the queue's head */
	bool in_damage;	    /* and it has been reported */
	struct parser parser;
};

/*
 * As parser_take(), but it steps over what it has seen, and reports damage
 * once. A record has its offset, and a preamble its bytes.
 */
enum parsed framer_take(struct framer *, struct pmclog_record *);

#endif
