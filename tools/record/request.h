/* The command line of pmclog-record. */
#ifndef RECORD_REQUEST_H
#define RECORD_REQUEST_H

#include "tools/cli/options.h"

#define WISHES_MAX 16

/* One -S or -P. */
struct wish {
	const char *spec;
	bool is_system;
	unsigned rate; /* 0 for the event's own */
	bool follows;  /* children */
};

/* -n and -d hold for the events after them. */
struct wishes {
	struct wish all[WISHES_MAX];
	size_t count;
	unsigned rate, toggles;
	char unused_flag; /* one of those, with no event after it */
};

/* Children are followed from the start, so only a second -d turns that off. */
static inline bool
wishes_follow(const struct wishes *wishes)
{
	return (wishes->toggles == 0 || wishes->toggles % 2 == 1);
}

struct record_request {
	struct options options; /* its operands are the command */
	const char *log;
	struct wishes wishes;
	struct words targets;
	unsigned depth; /* 0 for the system's limit */
	double seconds; /* 0 for no limit */
	bool allocations;
};

extern const struct option_row record_rows[];

/* Checks it, and adds the default event. Returns an exit status. */
int request_settle(struct record_request *);

bool request_has(const struct record_request *, bool is_system);

#endif
