/* Any bytes as a file and as a stream. The ways to read them must agree. */
#include "fuzz.h"

/* A stream has no limit on decompression, since it keeps nothing. */
#define STREAM_READS_MAX 1000

struct total {
	uint64_t records, samples, offsets;
	bool is_broken; /* a stream has ended in an error */
};

static struct total
read_all(const struct pmclog_file *log, bool sorted)
{
	struct pmclog_reader *reader = pmclog_reader_new(log);
	static uint8_t buffer[PMCLOG_RECORD_MAX];
	const struct pmclog_record *record;
	struct pmclog_record last = { 0 };
	struct total total = { 0 };

	if (sorted)
		pmclog_reader_sort(reader);
	while ((record = pmclog_reader_next(reader)) != NULL) {
		bool in_file_order = !sorted ||
		    pmclog_file_part(log, record->part)->in_file_order;

		if (record->type != PMCLOG_TYPE_INITIALIZE &&
		    last.type != PMCLOG_TYPE_INITIALIZE)
			REQUIRE(record->part == last.part &&
			    pmclog_moment_compare(pmclog_moment_of(&last),
				pmclog_moment_of(record), in_file_order) < 0);
		if (!sorted) /* which looks at all that it points to */
			pmclog_encode(record->format, record, buffer,
			    sizeof(buffer));
		total.records++;
		total.samples += pmclog_is_sample(record);
		total.offsets += record->offset;
		last = *record;
	}
	REQUIRE(pmclog_reader_error(reader) == NULL);
	pmclog_reader_free(reader);
	return (total);
}

static void
read_file(const struct pmclog_file *log)
{
	struct total plain = read_all(log, false), sorted = read_all(log, true);
	uint64_t samples = 0;

	for (size_t i = 0; i < pmclog_file_events(log); i++)
		samples += pmclog_file_event(log, i)->samples;
	REQUIRE(plain.samples == samples);
	REQUIRE(plain.records == sorted.records &&
	    plain.offsets == sorted.offsets);
}

/* An error may be for good, so only so many are passed. */
static void
drain(void *stream, struct total *total, size_t errors_left)
{
	static struct pmclog_ev ev;

	while (total->records < STREAM_READS_MAX) {
		if (pmclog_read(stream, &ev) == 0) {
			total->records++;
			total->offsets += ev.pl_offset;
		} else if (ev.pl_state != PMCLOG_ERROR || errors_left-- == 0) {
			total->is_broken = ev.pl_state == PMCLOG_ERROR;
			break;
		}
	}
}

static struct total
feed(const uint8_t *bytes, size_t size, size_t piece)
{
	void *stream = pmclog_open(PMCLOG_FD_NONE);
	struct total total = { 0 };

	for (size_t at = 0; at < size; at += piece) {
		pmclog_feed(stream, (const char *)bytes + at,
		    (int)(size - at < piece ? size - at : piece));
		drain(stream, &total, 1);
	}
	pmclog_feed(stream, NULL, 0);
	drain(stream, &total, STREAM_READS_MAX);
	pmclog_close(stream);
	return (total);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct pmclog_file *log = open_input(bytes, size);
	struct total whole = feed(bytes, size, size);
	struct total cut = feed(bytes, size, 1 + size % 97);

	/* How soon liblzma sees corrupt data depends on the cuts. */
	REQUIRE((whole.is_broken && cut.is_broken) ||
	    (whole.records == cut.records && whole.offsets == cut.offsets));
	if (log != NULL)
		read_file(log);
	pmclog_file_close(log);
	return (0);
}
