/* Which records each log of a reorder buffer has. */
#include <math.h>

#include "libimage/history/reorder_buffer.h"

#include "logs.h"

#define USER .flags = PMCLOG_SAMPLE_USER

static struct reorder_buffer buffer;
static uint64_t clock_ticks;

/* A record with no time follows the last. */
static void
arrive(struct pmclog_record *record, double arrival)
{
	static const struct pmclog_part part = { .in_file_order = false };
	uint8_t bytes[256];

	if (record->time == 0)
		record->time = clock_ticks += 10;
	record->length = pmclog_encode(AMD64, record, bytes, sizeof(bytes));
	record->bytes = bytes;
	record->format = AMD64;
	assert_true(reorder_buffer_add(&buffer, record, &part, arrival));
	record->bytes = NULL;
}

static void
start(void)
{
	reorder_buffer_release(&buffer);
	arrive(RECORD(INITIALIZE, .cputype = SKYLAKE), 0);
}

/* The pids below 100 of the next log's records of a type, as in "1 3". */
static const char *
next_pids(enum pmclog_type type, double deadline)
{
	static char pids[256];
	const struct pmclog_record *record;
	struct pmclog_reader *reader;
	struct pmclog_file *file;
	size_t length = 0;

	file = SOME(reorder_buffer_cut(&buffer, deadline, NULL));
	reader = SOME(pmclog_reader_new(file));
	pids[1] = '\0';
	while ((record = pmclog_reader_next(reader)) != NULL)
		if (record->type == type && record->pid < 100)
			length += snprintf(pids + length, sizeof(pids) - length,
			    " %d", record->pid);
	pmclog_reader_free(reader);
	pmclog_file_close(file);
	return (pids + 1);
}

/* Short processes, whose pids come round again. */
static void
churn(int count)
{
	for (int i = 0; i < count; i++) {
		arrive(RECORD(PROCFORK, .pid = 100, .child = 101 + i % 30000),
		    0);
		arrive(RECORD(SYSEXIT, .pid = 101 + i % 30000), 0);
		if (i % 1000 == 0)
			next_pids(PMCLOG_TYPE_UNKNOWN, 0);
	}
}

TEST(a_sample_waits_for_its_process_but_not_for_ever)
{
	start();
	arrive(RECORD(PROCEXEC, .pid = 1, .text = "/a"), 1);
	for (int pid = 1; pid <= 3; pid++)
		arrive(RECORD(CALLCHAIN, .pid = pid, USER, CHAIN(1)), 1);
	arrive(RECORD(CALLCHAIN, .pid = 4, CHAIN(1)), 1);
	assert_string_equal(next_pids(PMCLOG_TYPE_CALLCHAIN, 0), "1");
	arrive(RECORD(PROCFORK, .pid = 1, .child = 2), 2);
	arrive(RECORD(MAP_IN, .pid = PMCLOG_KERNEL_PID, .text = "kernel"), 2);
	assert_string_equal(next_pids(PMCLOG_TYPE_CALLCHAIN, 0), "2 4");
	assert_string_equal(next_pids(PMCLOG_TYPE_CALLCHAIN, 1), "3");
	assert_string_equal(next_pids(PMCLOG_TYPE_CALLCHAIN, INFINITY), "");
	reorder_buffer_release(&buffer);
}

TEST(a_sample_after_an_exit_waits_for_the_next_process)
{
	start();
	arrive(RECORD(PROCEXEC, .pid = 1, .text = "/a"), 1);
	arrive(RECORD(SYSEXIT, .pid = 1), 1);
	arrive(RECORD(CALLCHAIN, .time = clock_ticks - 1, .pid = 1, USER), 1);
	arrive(RECORD(CALLCHAIN, .pid = 1, USER), 1);
	assert_string_equal(next_pids(PMCLOG_TYPE_CALLCHAIN, 0), "1");
	arrive(RECORD(PROCFORK, .pid = 2, .child = 1), 2);
	assert_string_equal(next_pids(PMCLOG_TYPE_CALLCHAIN, 0), "1");
	reorder_buffer_release(&buffer);
}

TEST(the_dead_are_forgotten_unless_the_living_have_their_mappings)
{
	start();
	for (int pid = 1; pid <= 7; pid++)
		arrive(RECORD(MAP_IN, .pid = pid, .text = "/a"), 0);
	/* 1 has a grandchild, and 2 a child that runs another program. */
	arrive(RECORD(PROCFORK, .pid = 1, .child = 11), 0);
	arrive(RECORD(PROCFORK, .pid = 11, .child = 12), 0);
	arrive(RECORD(PROCEXEC, .time = clock_ticks + 15, .pid = 21,
		   .text = "/b"),
	    0);
	arrive(RECORD(PROCFORK, .pid = 2, .child = 21), 0);
	arrive(RECORD(SYSEXIT, .pid = 11), 0);
	for (int pid = 1; pid <= 3; pid++)
		arrive(RECORD(SYSEXIT, .pid = pid), 0);
	/* 4 lives on, 5 is used again with no exit, and 6 and 7 end late. */
	arrive(RECORD(PROCFORK, .pid = 4, .child = 5), 0);
	churn(REORDER_RECENT / 2 - 100);
	assert_string_equal(next_pids(PMCLOG_TYPE_MAP_IN, 0), "1 2 3 4 5 6 7");
	churn(REORDER_RECENT + REORDER_RECENT / 4);
	arrive(RECORD(SYSEXIT, .pid = 6), 0);
	arrive(RECORD(PROCFORK, .pid = 4, .child = 7), 0);
	churn(REORDER_RECENT / 2 - 100);
	assert_string_equal(next_pids(PMCLOG_TYPE_MAP_IN, 0), "1 4 6 7");
	assert_string_equal(next_pids(PMCLOG_TYPE_PROCEXEC, 0), "21");
	churn(4 * REORDER_RECENT);
	assert_string_equal(next_pids(PMCLOG_TYPE_MAP_IN, 0), "1 4");
	assert_in_range(buffer.history.count, REORDER_RECENT,
	    2 * REORDER_RECENT + 4000);
	reorder_buffer_release(&buffer);
}

/* Without the first map-in, the second would hold from the log's start. */
TEST(a_live_process_keeps_replaced_mappings_for_late_samples)
{
	start();
	arrive(RECORD(MAP_OUT, .pid = 1, .start = 8192, .end = 12288), 0);
	arrive(RECORD(MAP_IN, .pid = 1, .start = 4096, .text = "/a"), 0);
	arrive(RECORD(MAP_OUT, .pid = 1, .start = 4096, .end = 8192), 0);
	arrive(RECORD(MAP_IN, .pid = 1, .start = 4096, .text = "/b"), 0);
	churn(2 * REORDER_RECENT);
	assert_string_equal(next_pids(PMCLOG_TYPE_MAP_IN, 0), "1 1");
	assert_string_equal(next_pids(PMCLOG_TYPE_MAP_OUT, 0), "1 1");
	reorder_buffer_release(&buffer);
}

RUN_TESTS(
    cmocka_unit_test(a_live_process_keeps_replaced_mappings_for_late_samples),
    cmocka_unit_test(a_sample_waits_for_its_process_but_not_for_ever),
    cmocka_unit_test(a_sample_after_an_exit_waits_for_the_next_process),
    cmocka_unit_test(
	the_dead_are_forgotten_unless_the_living_have_their_mappings))
