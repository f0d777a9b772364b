/* Hops over the samples of a segment, a window at a time. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/thread_pool.h"

#include "libpmclog/support/io.h"
#include "libpmclog/wire/parser.h"
#include "libpmclog/wire/part.h"
#include "libpmclog/wire/plain.h"
#include "libpmclog/wire/pmcid.h"
#include "prescan.h"

#define SEGMENT_SIZE ((uint64_t)2 << 20)

/* For less, it is not worth the pass's while to stop reading. */
#ifndef SKIM_STRETCH_MIN
#define SKIM_STRETCH_MIN 4096
#endif

#define RECENT_BITS 10

/* Even the shortest sample is longer than 16 bytes. */
#define COUNTS_MAX (SKIM_WINDOW / 16)

struct skimmer {
	uint8_t window[SKIM_WINDOW];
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

/* The stretch of the samples that start before limit. It may be empty. */
static struct stretch
hop(struct skimmer *skimmer, struct pmclog_format format, const uint8_t *bytes,
    size_t size, size_t limit)
{
	struct stretch stretch = { .earliest = UINT64_MAX };
	struct plain sample;

	while (stretch.size < limit &&
	    get_sure_sample(format, bytes + stretch.size, size - stretch.size,
		&sample)) {
		stretch.size += sample.length;
		if (sample.time < stretch.earliest)
			stretch.earliest = sample.time;
		if (sample.time > stretch.latest)
			stretch.latest = sample.time;
		if (format.abi == 3 && is_whole_stamp(sample.time))
			stretch.has_whole_stamps = true;
		stretch.count = count_sample(skimmer, stretch.count,
		    sample.pmcid);
	}
	return (stretch);
}

static void
keep(struct segment *segment, struct stretch stretch,
    const struct pmcid_count *counts)
{
	struct stretch *all = array_room(segment->stretches, segment->count,
	    sizeof(*all));

	if (all == NULL)
		return;
	segment->stretches = all;
	if ((stretch.counts = array_new(stretch.count, sizeof(*counts))) ==
	    NULL)
		return;
	memcpy(stretch.counts, counts, stretch.count * sizeof(*counts));
	all[segment->count++] = stretch;
}

/* Returns how far it came: to limit, or to a record that the window cuts. */
static size_t
skim_window(struct skimmer *skimmer, struct segment *segment,
    struct pmclog_format format, uint64_t offset, size_t size, size_t limit)
{
	size_t at = 0;

	while (at < limit && size - at >= PLAIN_HEAD) {
		const uint8_t *bytes = skimmer->window + at;
		size_t length = parser_claimed_length(bytes, size - at);
		struct stretch stretch;

		if (length + 4 > size - at)
			break;
		if (length == 0) {
			at++;
			continue;
		}
		stretch = hop(skimmer, format, bytes, size - at, limit - at);
		stretch.offset = offset + at;
		if (stretch.size >= SKIM_STRETCH_MIN)
			keep(segment, stretch, skimmer->counts);
		at += stretch.size > 0 ? stretch.size : length;
	}
	return (at);
}

/* A segment has the records that start in it. */
static bool
skim_segment(void *context, size_t index)
{
	struct skim *skim = context;
	struct skimmer *skimmer = malloc(sizeof(*skimmer));
	uint64_t offset = skim->start + index * SEGMENT_SIZE;
	uint64_t end = offset + SEGMENT_SIZE;

	if (skimmer == NULL)
		return (false);
	memset(skimmer->recent, 0, sizeof(skimmer->recent));
	for (size_t done = 1; done > 0 && offset < end; offset += done) {
		size_t size = MIN(skim->log.size - offset,
		    MIN(SKIM_WINDOW, end - offset + PARSER_LOOKAHEAD));

		if (!io_read_part(skim->log, skimmer->window, size, offset))
			break;
		done = skim_window(skimmer, &skim->segments[index],
		    skim->format, offset, size, end - offset);
	}
	free(skimmer);
	return (true);
}

void
skim_from(struct skim *skim, struct pmclog_bytes log,
    struct pmclog_format format, uint64_t offset, unsigned threads)
{
	uint64_t size = MIN(log.size - offset, SKIM_SEGMENTS * SEGMENT_SIZE);

	skim_release(skim);
	*skim = (struct skim){ .log = log,
		.format = format,
		.start = offset,
		.end = offset + size };
	parallel_for((size + SEGMENT_SIZE - 1) / SEGMENT_SIZE, threads,
	    skim_segment, skim);
}

const struct stretch *
skim_next(struct skim *skim, uint64_t offset)
{
	for (; skim->next < SKIM_SEGMENTS; skim->next++) {
		struct segment *segment = &skim->segments[skim->next];

		for (; segment->next < segment->count; segment->next++)
			if (segment->stretches[segment->next].offset >= offset)
				return (&segment->stretches[segment->next]);
	}
	return (NULL);
}

void
skim_release(struct skim *skim)
{
	for (size_t i = 0; i < SKIM_SEGMENTS; i++) {
		struct segment *segment = &skim->segments[i];

		for (size_t j = 0; j < segment->count; j++)
			free(segment->stretches[j].counts);
		free(segment->stretches);
	}
}
