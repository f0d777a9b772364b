/* SPDX-License-Identifier: BSD-2-Clause */
/* Skips through the samples of a segment, a window at a time. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/threads/thread_pool.h"
#include "libpmclog/wire/parser.h"
#include "libpmclog/wire/part.h"
#include "libpmclog/wire/plain.h"
#include "libpmclog/wire/pmcid.h"

#include "prescan.h"

#define SEGMENT_SIZE ((uint64_t)2 << 20)

/* A shorter run would not repay the first pass for interrupting its reads. */
#ifndef PRESCAN_RUN_MIN
#define PRESCAN_RUN_MIN 4096
#endif

#define RECENT_BITS 10

/* Even the shortest sample is longer than 16 bytes. */
#define COUNTS_MAX (PRESCAN_WINDOW / 16)

struct skimmer {
	uint8_t window[PRESCAN_WINDOW];
	struct pmcid_count counts[COUNTS_MAX];
	uint16_t
	    recent[1 << RECENT_BITS]; /* guesses at a pmcid's index there */
};

/* Returns the new number of counts. */
static inline uint32_t
count_sample(struct skimmer *skimmer, uint32_t count, uint32_t pmcid)
{
	uint16_t *at = &skimmer->recent[PMCID_HASH(pmcid, RECENT_BITS)];

	if (*at >= count || skimmer->counts[*at].pmcid != pmcid) {
		*at = count++;
		skimmer->counts[*at] = (struct pmcid_count){ .pmcid = pmcid };
	}
	skimmer->counts[*at].samples++;
	return (count);
}

static inline bool
get_sure_sample(struct pmclog_format format, const uint8_t *bytes, size_t size,
    struct plain *sample)
{
	struct cursor next;
	uint32_t word;

	if (size < 4 || !plain_get(format, bytes, size - 4, sample))
		return (false);
	next = cursor_on(bytes + sample->length, 4, format.big_endian);
	word = cursor_get32(&next);
	return (plain_starts(word) && word % 4 == 0 &&
	    (word & 0xffff) >= layout_header_size(format.abi));
}

/* The run of the samples that start before limit. It may be empty. */
static struct sample_run
hop(struct skimmer *skimmer, struct pmclog_format format, const uint8_t *bytes,
    size_t size, size_t limit)
{
	struct sample_run run = { .earliest = UINT64_MAX };
	struct plain sample;

	while (run.size < limit &&
	    get_sure_sample(format, bytes + run.size, size - run.size,
		&sample)) {
		run.size += sample.length;
		if (sample.time < run.earliest)
			run.earliest = sample.time;
		if (sample.time > run.latest)
			run.latest = sample.time;
		if (format.abi == 3 && is_whole_stamp(sample.time))
			run.has_whole_stamps = true;
		run.count = count_sample(skimmer, run.count, sample.pmcid);
	}
	return (run);
}

static void
keep(struct prescan_segment *segment, struct sample_run run,
    const struct pmcid_count *counts)
{
	struct sample_run *all = array_room(segment->runs, segment->count,
	    sizeof(*all));

	if (all == NULL)
		return;
	segment->runs = all;
	if ((run.counts = array_new(run.count, sizeof(*counts))) == NULL)
		return;
	memcpy(run.counts, counts, run.count * sizeof(*counts));
	all[segment->count++] = run;
}

/* Returns how far it came: to limit, or to a record that the window cuts. */
static size_t
prescan_window(struct skimmer *skimmer, struct prescan_segment *segment,
    struct pmclog_format format, uint64_t offset, size_t size, size_t limit)
{
	size_t at = 0;

	while (at < limit && size - at >= PLAIN_HEAD) {
		const uint8_t *bytes = skimmer->window + at;
		size_t length = parser_claimed_length(bytes, size - at);
		struct sample_run run;

		if (length + 4 > size - at)
			break;
		if (length == 0) {
			at++;
			continue;
		}
		run = hop(skimmer, format, bytes, size - at, limit - at);
		run.offset = offset + at;
		if (run.size >= PRESCAN_RUN_MIN)
			keep(segment, run, skimmer->counts);
		at += run.size > 0 ? run.size : length;
	}
	return (at);
}

/* A segment has the records that start in it. */
static bool
prescan_segment(void *context, size_t index)
{
	struct prescan *prescan = context;
	struct skimmer *skimmer = malloc(sizeof(*skimmer));
	uint64_t offset = prescan->start + index * SEGMENT_SIZE;
	uint64_t end = offset + SEGMENT_SIZE;

	if (skimmer == NULL)
		return (false);
	memset(skimmer->recent, 0, sizeof(skimmer->recent));
	for (size_t done = 1; done > 0 && offset < end; offset += done) {
		size_t size = MIN(prescan->log.size - offset,
		    MIN(PRESCAN_WINDOW, end - offset + PARSER_LOOKAHEAD));

		if (!io_read_part(prescan->log, skimmer->window, size, offset))
			break;
		done = prescan_window(skimmer, &prescan->segments[index],
		    prescan->format, offset, size, end - offset);
	}
	free(skimmer);
	return (true);
}

void
prescan_from(struct prescan *prescan, struct pmclog_bytes log,
    struct pmclog_format format, uint64_t offset, unsigned threads)
{
	uint64_t size = MIN(log.size - offset, PRESCAN_SEGMENTS * SEGMENT_SIZE);

	prescan_release(prescan);
	*prescan = (struct prescan){ .log = log,
		.format = format,
		.start = offset,
		.end = offset + size };
	parallel_for((size + SEGMENT_SIZE - 1) / SEGMENT_SIZE, threads,
	    prescan_segment, prescan);
}

const struct sample_run *
prescan_next(struct prescan *prescan, uint64_t offset)
{
	for (; prescan->next < PRESCAN_SEGMENTS; prescan->next++) {
		struct prescan_segment *segment =
		    &prescan->segments[prescan->next];

		for (; segment->next < segment->count; segment->next++)
			if (segment->runs[segment->next].offset >= offset)
				return (&segment->runs[segment->next]);
	}
	return (NULL);
}

void
prescan_release(struct prescan *prescan)
{
	for (size_t i = 0; i < PRESCAN_SEGMENTS; i++) {
		struct prescan_segment *segment = &prescan->segments[i];

		for (size_t j = 0; j < segment->count; j++)
			free(segment->runs[j].counts);
		free(segment->runs);
	}
}
