/* One run of the recorder: what it does around the work of a sampler. */
#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include "child.h"
#include "log_writer.h"
#include "request.h"
#include "tools/record/files/cache.h"

struct recording {
	const struct record_request *request;
	struct caller caller;
	struct child child;
	struct log_writer writer;
	struct cache cache;
	bool is_open, has_begun, is_stopped;
	int signals; /* to poll */
	double end;  /* as host_seconds() has it */
};

/* It, its sampler and the three after it return exit statuses. */
int recording_run(const struct record_request *,
    int (*sample)(struct recording *));

/*
 * A sampler first has the command forked, if there is one, and may then open
 * many files. It opens the log once it can sample, and begins once it has
 * started it.
 */
int recording_fork(struct recording *);
int recording_open(struct recording *);
int recording_begin(struct recording *);

/*
 * Takes signals and writes out the log. Returns false if sampling is to stop.
 */
bool recording_goes_on(struct recording *);

/* The sampler of -P and -S. Each system has its own. */
int sample_events(struct recording *);

/* Puts a line in `names` for each event that sample_events() can take here. */
int list_events(struct outbuf *names);

#endif
