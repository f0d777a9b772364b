/* Logs that are cut short, damaged, changed, or of another kind. */
#include "logs.h"

#define START_SIZE 112
#define SAMPLE_SIZE 48
#define SAMPLES 10
#define AT(sample) ((size_t)START_SIZE + (size_t)(sample)*SAMPLE_SIZE)

struct outcome {
	unsigned samples; /* a bit for each */
	struct pmclog_error flaw;
};

static struct log *
ten_samples(void)
{
	struct log *log = start_log();

	for (int i = 0; i < SAMPLES; i++)
		add(log, RECORD(CALLCHAIN, .pid = i, CHAIN(0x1000, 0x2000)));
	return (log);
}

static struct outcome
read_all(const struct log *log)
{
	struct pmclog_file *file = open_log(log);
	struct pmclog_reader *reader = SOME(pmclog_reader_new(file));
	const struct pmclog_error *flaw = pmclog_file_flaw(file, 0);
	const struct pmclog_record *record;
	struct outcome outcome = { 0 };

	while ((record = pmclog_reader_next(reader)) != NULL)
		if (pmclog_is_sample(record))
			outcome.samples |= 1U << (record->pid & 15);
	assert_null(pmclog_reader_error(reader));
	if (flaw != NULL)
		outcome.flaw = *flaw;
	pmclog_reader_free(reader);
	pmclog_file_close(file);
	return (outcome);
}

static void
assert_outcome(const struct log *log, unsigned samples, enum pmclog_fault fault,
    uint64_t offset, uint64_t value)
{
	struct outcome outcome = read_all(log);

	assert_int_equal(outcome.samples, samples);
	assert_int_equal(outcome.flaw.fault, fault);
	assert_int_equal(outcome.flaw.offset, offset);
	assert_int_equal(outcome.flaw.value, value);
}

TEST(a_cut_at_any_byte_keeps_the_whole_records)
{
	struct log *log = ten_samples();

	for (; log->size >= START_SIZE; log->size--) {
		size_t whole = (log->size - START_SIZE) / SAMPLE_SIZE;
		unsigned samples = (1U << whole) - 1;

		if (log->size == AT(whole))
			assert_outcome(log, samples, PMCLOG_FAULT_NONE, 0, 0);
		else
			assert_outcome(log, samples, PMCLOG_FAULT_CUT_SHORT,
			    AT(whole), 0);
	}
}

TEST(an_overwritten_record_costs_only_itself)
{
	struct log *log = ten_samples();

	memset(log->bytes + AT(4), 0xee, SAMPLE_SIZE);
	assert_outcome(log, 0x3ef, PMCLOG_FAULT_DAMAGE, AT(4), SAMPLE_SIZE);
}

TEST(a_wrong_length_costs_only_its_record)
{
	static const uint16_t lengths[] = { 0, 16, 44, 49, 56, 104, 0xfff8 };

	for (size_t i = 0; i < nitems(lengths); i++) {
		struct log *log = ten_samples();

		log->bytes[AT(4)] = lengths[i] & 0xff;
		log->bytes[AT(4) + 1] = lengths[i] >> 8;
		assert_outcome(log, 0x3ef, PMCLOG_FAULT_DAMAGE, AT(4),
		    SAMPLE_SIZE);
	}
}

TEST(a_log_that_was_cut_short_may_have_another_after_it)
{
	struct log *log = ten_samples();

	log->size = AT(2) + 21;
	add(log, RECORD(INITIALIZE, .cputype = SKYLAKE));
	add(log, RECORD(CALLCHAIN, .pid = 7));
	assert_outcome(log, 0x83, PMCLOG_FAULT_CUT_SHORT, AT(2), 0);
}

TEST(an_unknown_type_is_passed_over)
{
	struct log *log = ten_samples();

	log->bytes[AT(0) + 2] = 99;
	assert_outcome(log, 0x3fe, PMCLOG_FAULT_UNKNOWN_TYPE, AT(0), 99);
}

/* Under ASan, this also shows that no read goes astray. */
TEST(one_wrong_byte_costs_at_most_its_record)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		uint32_t at = random_below(&seed, SAMPLES * SAMPLE_SIZE);
		struct log *log = ten_samples();
		unsigned others = 0x3ff & ~(1U << at / SAMPLE_SIZE);

		log->bytes[START_SIZE + at] ^= 1 + random_below(&seed, 255);
		assert_int_equal(read_all(log).samples & others, others);
	}
}

static void
assert_refused(const struct log *log, enum pmclog_fault fault, const char *why)
{
	struct pmclog_error error;
	char text[200];

	assert_null(try_log(log, &error));
	assert_int_equal(error.fault, fault);
	assert_non_null(strstr(pmclog_error_text(&error, text, sizeof(text)),
	    why));
}

TEST(what_cannot_be_read_is_refused_with_its_cause)
{
	struct log *log = ten_samples();

	log->bytes[19] = 11;
	assert_refused(log, PMCLOG_FAULT_VERSION, "version 11.0");
	memcpy(log->bytes, "PERFILE2", 9);
	assert_refused(log, PMCLOG_FAULT_NOT_A_LOG, "perf.data");
	log->size = 0;
	assert_refused(log, PMCLOG_FAULT_EMPTY, "empty");
}

TEST(a_file_that_shrinks_gives_an_error)
{
	struct log *log = ten_samples();
	int fd = file_with(log->bytes, log->size);
	struct pmclog_error error;
	struct pmclog_file *file = SOME(pmclog_file_fdopen(fd, &error));
	struct pmclog_reader *reader = SOME(pmclog_reader_new(file));

	assert_int_equal(ftruncate(fd, AT(3)), 0);
	assert_int_equal(fault_at_end(reader), PMCLOG_FAULT_CHANGED);
	pmclog_reader_free(reader);
	pmclog_file_close(file);
	close(fd);
}

RUN_TESTS(cmocka_unit_test(a_cut_at_any_byte_keeps_the_whole_records),
    cmocka_unit_test(an_overwritten_record_costs_only_itself),
    cmocka_unit_test(a_wrong_length_costs_only_its_record),
    cmocka_unit_test(a_log_that_was_cut_short_may_have_another_after_it),
    cmocka_unit_test(an_unknown_type_is_passed_over),
    cmocka_unit_test(one_wrong_byte_costs_at_most_its_record),
    cmocka_unit_test(what_cannot_be_read_is_refused_with_its_cause),
    cmocka_unit_test(a_file_that_shrinks_gives_an_error))
