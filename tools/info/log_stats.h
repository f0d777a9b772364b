/* SPDX-License-Identifier: BSD-2-Clause */
/* The statistics of a log: its samples counted by several topics at once. */
#pragma once

#include "libimage/profile/profile.h"
#include "libpmclog/support/threads/parallel_count.h"
#include "tools/report/problems.h"

/* For the topics of a part as a whole. */
#define ALL_EVENTS UINT32_MAX

#define SLICES_MAX 60

/* Each with what tells its rows apart. */
enum topic {
	/* Of a part. */
	TOPIC_EVENT,   /* number: its index */
	TOPIC_MISSING, /* image: one with no file, anywhere in a chain */

	/* Of an event in a part. Its allocations make rows with no samples. */
	TOPIC_RATE,    /* value */
	TOPIC_COUNTER, /* number: the mode; value: whether it takes callers */
	TOPIC_CPU,     /* number */
	TOPIC_JAIL,    /* value: its number; only if the log notes some jail */
	TOPIC_PROCESS, /* number: the pid; value: the number of its name */
	TOPIC_IMAGE,   /* image: the leaf's, or NULL */
	TOPIC_SLICE,   /* number: of time */
	TOPIC_USER,

	/*
	 * Only from log_stats_count_names(). number is that of a process's
	 * name.
	 */
	TOPIC_NAME,
	TOPIC_NAME_WEIGHT /* each sample counts as its rate, if that is known */
};

struct stat_row {
	uint32_t part, event, topic, number;
	uint64_t value;
	uint64_t rate; /* only while the rows are counted; 0 if unknown */
	const struct pmcimage_info *image;
	uint64_t samples;
	double events;	 /* each sample times its rate */
	bool lacks_rate; /* some sample has none */
};

/*
 * Processes, names and images come with most events first, and others by
 * number.
 */
struct stat_rows {
	const struct stat_row *all;
	size_t count;
};

/* It points into the log and the set of images, which must outlive it. */
struct log_stats {
	const struct pmclog_file *log;
	struct task_names names;
	struct stat_row *rows;
	size_t row_count;
	struct profile profile;	  /* of images only */
	struct problems problems; /* sorted by part */
	struct part_end *ends;	  /* of each part */
};

/* A part's time, cut into equal slices. */
struct slicing {
	uint64_t start, ticks;
	uint32_t count;
};

/* The result is the same for any jobs. Release `stats` even after an error. */
struct pmclog_error log_stats_count(struct log_stats *stats,
    const struct pmclog_file *log, struct pmcimage_set *images, unsigned jobs);

/* Faster: counts only the names and the rates, and all in part 0. */
struct pmclog_error log_stats_count_names(struct log_stats *stats,
    const struct pmclog_file *log, unsigned jobs);

void log_stats_release(struct log_stats *stats);

struct stat_rows log_stats_find(const struct log_stats *stats, uint32_t part,
    uint32_t event, enum topic topic);
uint64_t stat_rows_samples(struct stat_rows rows);
double stat_rows_events(struct stat_rows rows);

/* The ticks from a part's start to its end. Wild stamps do not count. */
uint64_t log_stats_length(const struct log_stats *stats, uint32_t part);

struct slicing slicing_of(const struct log_stats *stats, uint32_t part);

/* Fills in the samples of an event in each slice of a part. */
void log_stats_slices(const struct log_stats *stats, uint32_t part,
    uint32_t event, uint64_t samples[SLICES_MAX]);

/* A stat_row as a key: up to the end of its image, with no padding. */
#define STAT_KEY_SIZE (offsetof(struct stat_row, image) + sizeof(void *))

/* Counts the keys of rows while a profile of images is built. */
struct topics {
	const struct log_stats *stats; /* with its names and ends */
	struct merger rows;
};

struct observer topics_observer(struct topics *topics);

/* The last step of log_stats_count(). Returns false if out of memory. */
bool log_stats_find_problems(struct log_stats *stats);

/* The result points into `stats`. */
struct problems problems_in_part(const struct log_stats *stats, uint32_t part);

struct outbuf;

/* Writes at most `rows` rows of each table, or all if `rows` is 0. */
void info_write_text(struct outbuf *out, const struct log_stats *stats,
    const char *title, size_t rows);
void info_write_json(struct outbuf *out, const struct log_stats *stats,
    const char *title);
