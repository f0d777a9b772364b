/* No field of a log gives the kernel's word size, but some records show it. */
#ifndef LIBPMCLOG_WIRE_WORDSIZE_H
#define LIBPMCLOG_WIRE_WORDSIZE_H

#include "layout.h"
#include "libpmclog/support/cursor.h"

struct word_size {
	uint8_t bytes; /* 0 if the record says nothing */
	bool certain;
};

/* What a log's first record implies. */
struct word_size word_size_of_start(const struct pmclog_record *);

/* What the body of a record of this layout shows. */
struct word_size word_size_of_body(const struct field *, struct cursor body);

#endif
