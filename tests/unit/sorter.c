/* Records in order of time, from per-CPU runs as a kernel writes them. */
#include "libpmclog/file/sorter.h"
#include "logs.h"

#define CPUS 5
#define SAMPLES 60000

/* Sample n has pid n, and two at a time share a stamp and a CPU. */
static struct log *
log_of_runs(void)
{
	struct log *log = empty_log(AMD64);
	static uint8_t cpu_of[SAMPLES / 2];
	int next_of[CPUS] = { 0 };
	uint64_t seed = 1;

	for (size_t i = 0; i < nitems(cpu_of); i++)
		cpu_of[i] = random_below(&seed, 1 + random_below(&seed, CPUS));
	add(log, RECORD(INITIALIZE, .time = 500, .pid = -1));
	for (int written = 0; written < SAMPLES;) {
		uint32_t cpu = random_below(&seed, CPUS);
		int *n = &next_of[cpu];

		for (int left = 3000; left > 0 && *n < SAMPLES; ++*n) {
			if (cpu_of[*n / 2] != cpu)
				continue;
			add(log,
			    RECORD(CALLCHAIN, .time = *n / 2, .pid = *n,
				CHAIN(1, 2, 3)));
			left--, written++;
		}
	}
	return (log);
}

TEST(each_part_is_sorted_behind_its_first_record)
{
	struct log *log = log_of_runs();
	struct pmclog_reader *reader;
	struct pmclog_file *file;

	log->format = (struct pmclog_format){ 3, 4, false };
	add(log, RECORD(INITIALIZE, .cputype = SKYLAKE));
	add(log, RECORD(MAP_OUT, .time = 9, .pid = 1));
	add(log, RECORD(MAP_OUT, .time = 1, .pid = 2)); /* a wrapped stamp */
	reader = SOME(pmclog_reader_new(file = open_log(log)));
	pmclog_reader_sort(reader);
	assert_int_equal(next(reader)->type, PMCLOG_TYPE_INITIALIZE);
	for (int n = 0; n < SAMPLES; n++)
		assert_int_equal(next(reader)->pid, n);
	assert_int_equal(next(reader)->part, 1);
	assert_int_equal(next(reader)->pid, 1);
	assert_int_equal(next(reader)->pid, 2);
	assert_null(pmclog_reader_next(reader));
	assert_null(pmclog_reader_error(reader));
	pmclog_reader_free(reader);
	pmclog_file_close(file);
}

TEST(blocks_that_find_no_room_are_read_again)
{
	struct log *log = log_of_runs();
	struct pmclog_file *file = open_log(log);
	struct sorter *sorter = SOME(sorter_new(file, BLOCK_MAX));
	struct kept kept;

	sorter_next(sorter, &kept);
	for (int n = 0; n < SAMPLES; n++) {
		assert_int_equal(sorter_next(sorter, &kept).fault,
		    PMCLOG_FAULT_NONE);
		assert_int_equal(kept.moment.time, n / 2);
		assert_memory_equal(kept.bytes, log->bytes + kept.moment.offset,
		    kept.length);
	}
	sorter_next(sorter, &kept);
	assert_int_equal(kept.length, 0);
	sorter_free(sorter);
	pmclog_file_close(file);
}

TEST(a_file_that_changes_is_seen_as_it_was_or_gives_an_error)
{
	struct log *log = log_of_runs();
	int fd = file_with(log->bytes, log->size), count = 0;
	struct pmclog_error error;
	struct pmclog_file *file = SOME(pmclog_file_fdopen(fd, &error));
	struct pmclog_reader *reader = SOME(pmclog_reader_new(file));

	assert_int_equal(pwrite(fd, log->bytes, 1000, (off_t)log->size), 1000);
	for (pmclog_reader_sort(reader); pmclog_reader_next(reader) != NULL;)
		count++;
	assert_int_equal(count, 1 + SAMPLES);
	assert_int_equal(ftruncate(fd, (off_t)log->size / 2), 0);
	pmclog_reader_sort(reader);
	assert_int_equal(fault_at_end(reader), PMCLOG_FAULT_CHANGED);
	pmclog_reader_free(reader);
	pmclog_file_close(file);
	close(fd);
}

RUN_TESTS(cmocka_unit_test(each_part_is_sorted_behind_its_first_record),
    cmocka_unit_test(blocks_that_find_no_room_are_read_again),
    cmocka_unit_test(a_file_that_changes_is_seen_as_it_was_or_gives_an_error))
