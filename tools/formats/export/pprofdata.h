/* Between the samples of a pprof profile and the tables that they refer to. */
#ifndef FORMATS_EXPORT_PPROFDATA_H
#define FORMATS_EXPORT_PPROFDATA_H

#include "libraries.h"

#include "protobuf.h"

/* The fields of a Profile in pprof's profile.proto. */
enum profile_field {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_TYPE
};

/* A failure is left in the text, and the numbers are then of no use. */
struct pprof {
	struct outbuf *out;
	const struct frames *frames;
	struct table strings, locations, functions;
	struct libraries libraries;
	struct outbuf message, part, escaped;
};

void pprof_start(struct pprof *, struct outbuf *, const struct frames *);

/* These number things as they first appear. A location is outermost first. */
uint32_t pprof_string(struct pprof *, const char *);
uint32_t pprof_mapping(struct pprof *, const struct frame *);
uint32_t pprof_location(struct pprof *, const uint32_t *frames, size_t count);

/* Writes the tables, and releases all. */
void pprof_finish(struct pprof *);

#endif
