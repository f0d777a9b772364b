/* What the first pass learns of a sound log, and the ways to read it after. */
#include "logs.h"

static void
assert_event(const struct pmclog_file *file, size_t index, const char *name,
    uint64_t samples)
{
	const struct pmclog_event *event = SOME(pmclog_file_event(file, index));

	assert_string_equal(event->name, name);
	assert_int_equal(event->samples, samples);
}

TEST(counters_of_one_event_are_summed)
{
	struct log *log = start_log();
	struct pmclog_file *file;

	add(log, RECORD(CALLCHAIN, .pmcid = 0x100000)); /* before its counter */
	add(log, RECORD(PMCALLOCATEDYN, .pmcid = 0, .text = "cycles"));
	add(log, RECORD(PMCALLOCATEDYN, .pmcid = 0x100000, .text = "cycles"));
	add(log, RECORD(PMCALLOCATE, .pmcid = 1, .event = 0x6a));
	add(log, RECORD(PMCALLOCATE, .pmcid = 0x102, .event = 0x6a));
	add(log, RECORD(CALLCHAIN, .pmcid = 0));
	add(log, RECORD(CALLCHAIN, .pmcid = 1));
	add(log, RECORD(CALLCHAIN, .pmcid = 0x300711));
	file = open_log(log);
	assert_event(file, 0, "cycles", 2);
	assert_event(file, 1, "0x6a", 1);
	assert_event(file, 2, "0x6a#3", 0); /* another class */
	assert_event(file, 3, "pmcid-0x711", 1);
	assert_null(pmclog_file_event(file, 4));
	pmclog_file_close(file);
}

TEST(a_pmcid_that_is_used_again_goes_by_time)
{
	struct log *log = start_log();
	struct pmclog_file *file;

	add(log, RECORD(PMCALLOCATEDYN, .time = 10, .text = "first"));
	add(log, RECORD(PMCALLOCATEDYN, .time = 30, .text = "second"));
	add(log, RECORD(CALLCHAIN, .time = 40));
	add(log, RECORD(CALLCHAIN, .time = 20));
	add(log, RECORD(CALLCHAIN, .time = 29));
	file = open_log(log);
	assert_event(file, 0, "first", 2);
	assert_event(file, 1, "second", 1);
	pmclog_file_close(file);
}

TEST(blocks_hold_every_record_once)
{
	struct log *log = start_log();
	struct pmclog_reader *reader;
	struct pmclog_file *file;
	int last = 0, seen = 0;

	while (log->size < sizeof(log->bytes) - 100)
		add(log, RECORD(CALLCHAIN, .pid = ++last, CHAIN(1, 2, 3)));
	reader = SOME(pmclog_reader_new(file = open_log(log)));
	assert_true(pmclog_file_blocks(file) > 2);
	for (size_t i = 0; i < pmclog_file_blocks(file); i++) {
		const struct pmclog_record *record;

		pmclog_reader_block(reader, i);
		while ((record = pmclog_reader_next(reader)) != NULL)
			assert_int_equal(record->pid, seen++);
		assert_null(pmclog_reader_error(reader));
	}
	assert_int_equal(seen, last + 1);
	pmclog_reader_free(reader);
	pmclog_file_close(file);
}

/* The history's records must have the pids from 1 to count. */
static void
assert_history(const struct log *log, int count)
{
	struct pmclog_file *file = open_log(log);
	struct pmclog_reader *reader = SOME(pmclog_reader_new(file));

	pmclog_reader_history(reader);
	for (int pid = 1; pid <= count; pid++)
		assert_int_equal(next(reader)->pid, pid);
	assert_null(pmclog_reader_next(reader));
	pmclog_reader_free(reader);
	pmclog_file_close(file);
}

TEST(history_is_in_order_of_time_within_each_part)
{
	struct log *log = start_log();

	add(log, RECORD(PROCEXEC, .time = 30, .pid = 2));
	add(log, RECORD(CALLCHAIN, .time = 5, .pid = 9));
	add(log, RECORD(MAP_IN, .time = 30, .pid = 3));
	add(log, RECORD(PROCFORK, .time = 20, .pid = 1));
	add(log, RECORD(INITIALIZE, .cputype = SKYLAKE));
	add(log, RECORD(SYSEXIT, .time = 2, .pid = 5));
	add(log, RECORD(MAP_OUT, .time = 1, .pid = 4));
	assert_history(log, 5);
}

TEST(wrapped_stamps_of_abi3_do_not_reorder_it)
{
	struct log *log = empty_log((struct pmclog_format){ 3, 8, false });

	add(log, RECORD(INITIALIZE, .cputype = SKYLAKE));
	add(log, RECORD(PROCFORK, .time = 0xffffff0, .pid = 1));
	add(log, RECORD(SYSEXIT, .time = 0x10, .pid = 2));
	assert_history(log, 2);
}

TEST(joined_logs_are_parts)
{
	struct log *log = start_log();
	struct pmclog_reader *reader;
	struct pmclog_file *file;

	log->format = (struct pmclog_format){ 3, 4, true };
	add(log, RECORD(INITIALIZE, .cputype = 0x300));
	add(log, RECORD(MAP_OUT, .pid = 7, .start = 8, .end = 9));
	reader = SOME(pmclog_reader_new(file = open_log(log)));
	assert_int_equal(next(reader)->part, 0);
	assert_int_equal(next(reader)->part, 1);
	assert_int_equal(next(reader)->end, 9);
	assert_int_equal(SOME(pmclog_file_part(file, 1))->format.word_size, 4);
	assert_null(pmclog_file_part(file, 2));
	assert_int_equal(pmclog_file_parts(file), 2);
	assert_null(pmclog_file_flaw(file, 0));
	pmclog_reader_free(reader);
	pmclog_file_close(file);
}

RUN_TESTS(cmocka_unit_test(counters_of_one_event_are_summed),
    cmocka_unit_test(a_pmcid_that_is_used_again_goes_by_time),
    cmocka_unit_test(blocks_hold_every_record_once),
    cmocka_unit_test(history_is_in_order_of_time_within_each_part),
    cmocka_unit_test(wrapped_stamps_of_abi3_do_not_reorder_it),
    cmocka_unit_test(joined_logs_are_parts))
