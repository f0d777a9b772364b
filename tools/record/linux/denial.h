/* Explains why the kernel will not sample, and what to change. */
#ifndef LINUX_DENIAL_H
#define LINUX_DENIAL_H

#include "tools/formats/outbuf.h"

/* Each is the highest perf_event_paranoid that allows it. */
enum privilege {
	PRIVILEGE_SYSTEM,
	PRIVILEGE_KERNEL,
	PRIVILEGE_OWN
};

struct denial {
	int errnum;
	enum privilege needed;
	long paranoid;
	bool is_root;
};

/* That of a call which has just failed. */
struct denial denial_now(enum privilege needed);

void denial_describe(struct outbuf *, struct denial);

/* Says so of an event, and returns an exit status. */
int denial_report(const char *event, struct denial);

#endif
