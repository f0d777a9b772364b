/* What holds for any log, in any format, as a file and as a stream. */
#include "randomlog.h"
#include "same.h"

#define ROUNDS (20 * FORMATS)
#define NONE SIZE_MAX

/* The file must have the first records, but for one, and no others. */
static void
assert_file_has(const struct random_log *r, size_t count, size_t but)
{
	struct pmclog_file *file = open_log(r->log);
	struct pmclog_reader *reader = SOME(pmclog_reader_new(file));

	for (size_t i = 0; i < count; i++)
		if (i != but)
			assert_same(next(reader), &r->records[i]);
	assert_null(pmclog_reader_next(reader));
	assert_null(pmclog_reader_error(reader));
	assert_int_equal(pmclog_file_flaw(file, 0) != NULL,
	    but != NONE || r->log->size != r->offsets[count]);
	pmclog_reader_free(reader);
	pmclog_file_close(file);
}

struct trace {
	size_t ends[2 * RANDOM_RECORDS]; /* of records; 0 for an error */
	size_t count;
};

static void
drain(void *stream, const struct log *log, struct trace *trace)
{
	struct pmclog_ev ev;

	while (pmclog_read(stream, &ev) == 0 || ev.pl_state == PMCLOG_ERROR) {
		bool is_record = ev.pl_state == PMCLOG_OK;

		assert_true(trace->count < nitems(trace->ends));
		trace->ends[trace->count++] = is_record ? ev.pl_offset : 0;
		if (is_record)
			assert_memory_equal(ev.pl_data,
			    log->bytes + ev.pl_offset - ev.pl_len, ev.pl_len);
	}
}

/* Feeds the log in random pieces of at most that size. */
static struct trace
trace_of(struct random_log *r, size_t most, bool tells_end)
{
	void *stream = SOME(pmclog_open(PMCLOG_FD_NONE));
	struct trace trace = { { 0 } };

	for (size_t at = 0, size; at < r->log->size; at += size) {
		size = random_below(&r->seed, most + 1);
		size = size < r->log->size - at ? size : r->log->size - at;
		assert_int_equal(pmclog_feed(stream, (char *)r->log->bytes + at,
				     (int)size),
		    0);
		if (random_below(&r->seed, 4) > 0)
			drain(stream, r->log, &trace);
	}
	if (tells_end)
		pmclog_feed(stream, NULL, 0);
	drain(stream, r->log, &trace);
	pmclog_close(stream);
	return (trace);
}

/*
 * As for a file, with an error in the place of the one. Only the last record
 * may wait to be told of the end.
 */
static void
assert_stream_has(struct random_log *r, size_t count, size_t but)
{
	size_t most = 1 << random_below(&r->seed, 14);
	struct trace trace = trace_of(r, most, true);

	if (but == NONE)
		assert_in_range(trace_of(r, most, false).count + 1, count,
		    count + 1);
	assert_int_equal(trace.count, count);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(trace.ends[i],
		    i == but ? 0 : r->offsets[i + 1]);
}

TEST(what_is_written_is_read)
{
	for (int seed = 0; seed < ROUNDS; seed++)
		assert_file_has(random_log(seed), RANDOM_RECORDS, NONE);
}

TEST(any_cutting_of_a_stream_gives_its_records)
{
	for (int seed = 0; seed < ROUNDS; seed++)
		assert_stream_has(random_log(seed), RANDOM_RECORDS, NONE);
}

TEST(any_cutting_of_a_spoilt_stream_gives_the_same)
{
	for (int seed = 0; seed < ROUNDS; seed++) {
		struct random_log *r = random_log(seed);
		struct trace whole, cut;

		for (int i = 0; i < 8; i++) {
			size_t record = 1 +
			    random_below(&r->seed, RANDOM_RECORDS - 1);

			r->log->bytes[r->offsets[record] +
			    random_below(&r->seed, 4)] ^= 1
			    << random_below(&r->seed, 8);
		}
		whole = trace_of(r, 1 << 20, seed / FORMATS % 2);
		cut = trace_of(r, 1 << random_below(&r->seed, 8),
		    seed / FORMATS % 2);
		assert_memory_equal(&whole, &cut, sizeof(cut));
	}
}

TEST(any_truncation_gives_a_prefix)
{
	for (int seed = 0; seed < FORMATS; seed++) {
		struct random_log *r = random_log(seed);
		size_t count = RANDOM_RECORDS;

		for (; r->log->size >= 4; r->log->size -= r->log->size < 500 ?
			 1 :
			 1 + random_below(&r->seed, 40)) {
			while (r->offsets[count] > r->log->size)
				count--;
			assert_file_has(r, count, NONE);
			assert_stream_has(r, count, NONE);
		}
	}
}

TEST(a_log_that_is_cut_anywhere_does_not_cost_the_next)
{
	for (int seed = 0; seed < 4 * ROUNDS; seed++) {
		struct random_log *r = random_log(seed);
		size_t whole = 1 + random_below(&r->seed, RANDOM_RECORDS - 1);
		size_t words = (r->offsets[whole + 1] - r->offsets[whole]) / 4;
		struct pmclog_file *file;
		struct trace trace;

		r->log->size = r->offsets[whole] +
		    (size_t)4 * random_below(&r->seed, words);
		add(r->log, &r->records[0]);
		for (int i = 0; i < 20; i++)
			add(r->log, RECORD(PMCDETACH, .pid = i));
		file = open_log(r->log);
		assert_int_equal(pmclog_file_parts(file), 2);
		pmclog_file_close(file);
		trace = trace_of(r, 1 << random_below(&r->seed, 14), true);
		assert_int_equal(trace.count, whole + 21);
	}
}

/* The first says what the others mean, so it is spared. */
TEST(one_overwritten_record_costs_only_itself)
{
	static const int fills[] = { 0, 0xee, 0xff, 'x', -1, -1 };

	for (int seed = 0; seed < 4 * ROUNDS; seed++) {
		struct random_log *r = random_log(seed);
		size_t victim = 1 + random_below(&r->seed, RANDOM_RECORDS - 1);
		int fill = fills[random_below(&r->seed, nitems(fills))];

		for (size_t at = r->offsets[victim];
		     at < r->offsets[victim + 1]; at++)
			r->log->bytes[at] = fill >= 0 ?
			    fill :
			    (int)random_below(&r->seed, 256);
		assert_file_has(r, RANDOM_RECORDS, victim);
		assert_stream_has(r, RANDOM_RECORDS, victim);
	}
}

RUN_TESTS(cmocka_unit_test(what_is_written_is_read),
    cmocka_unit_test(any_cutting_of_a_stream_gives_its_records),
    cmocka_unit_test(any_cutting_of_a_spoilt_stream_gives_the_same),
    cmocka_unit_test(any_truncation_gives_a_prefix),
    cmocka_unit_test(a_log_that_is_cut_anywhere_does_not_cost_the_next),
    cmocka_unit_test(one_overwritten_record_costs_only_itself))
