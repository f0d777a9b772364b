/* Any log through a ring that keeps little. Each sample is kept or counted. */
#include "tools/ring/ring.h"
#include "libpmclog/wire/note.h"
#include "tools/ring/log_ring.h"

#include "fuzz.h"

struct tally {
	uint64_t time, records;
};

static void
count(void *context, uint64_t time, const void *bytes, size_t size)
{
	struct tally *tally = context;

	REQUIRE(time >= tally->time && bytes != NULL && size > 0);
	tally->time = time;
	tally->records++;
}

static uint64_t
samples_in(struct log_ring *log)
{
	struct tally tally = { 0 };

	REQUIRE(log_ring_finish(log) && log_ring_merge(log, count, &tally));
	REQUIRE(tally.records >= log->samples + log->history.count);
	return (log->samples + log->overwritten);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct ring ring = { { "", size % 64, TIME_TICKS }, RING_SIZE_MIN };
	void *stream = pmclog_open(PMCLOG_FD_NONE);
	const struct pmclog_record *record;
	uint64_t samples = 0;

	REQUIRE(pmclog_feed(stream, (const char *)bytes, (int)size) == 0);
	for (int i = 0;
	     i < 10000 && pmclog_stream_next(stream, &record) == PMCLOG_OK;
	     i++) {
		struct pmclog_note note = note_of(record);

		REQUIRE(ring_add(&ring, record, pmclog_stream_part(stream)));
		samples += note.kind == PMCLOG_NOTE_OVERWRITTEN ?
		    note.count :
		    pmclog_is_sample(record);
	}
	REQUIRE(ring_finish(&ring));
	for (struct log_ring *log = ring.first; log != NULL; log = log->later)
		samples -= samples_in(log);
	REQUIRE(samples == 0);
	ring_release(&ring);
	pmclog_close(stream);
	return (0);
}
