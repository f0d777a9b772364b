/* The short cuts for plain samples must change nothing, on any threads. */
#include "libpmclog/file/prescan.h"
#include "libpmclog/wire/parser.h"
#include "libpmclog/wire/plain.h"
#include "randomlog.h"
#include "same.h"

#define SAMPLES_MAX 80000
#define PMCIDS 1500 /* more than the caches of them hold */
#define LOG_SIZE (3 << 20)

/* Long runs of samples, with a few other records between. */
static struct busy_log {
	struct log *log;
	size_t count;
	struct pmclog_record records[SAMPLES_MAX];
	uint64_t pcs[SAMPLES_MAX + RANDOM_DEPTH_MAX];
	size_t offsets[SAMPLES_MAX + 1];
} busy;

/* From some address on, this chain looks like a run of samples. */
static void
make_decoy(uint64_t *pcs, struct pmclog_format format)
{
	uint64_t word = (uint64_t)HEADER_MAGIC << 24 |
	    PMCLOG_TYPE_CALLCHAIN << 16 | 40;

	for (size_t i = 0; i < RANDOM_DEPTH_MAX; i++)
		pcs[i] = format.word_size == 4 ? word : word << 32 | word;
}

static struct pmclog_record
busy_record(uint64_t *seed, struct pmclog_format format, const uint64_t *pcs)
{
	uint64_t time = random_word(seed, 3) << 32 | random_word(seed, 3);

	if (random_below(seed, 2000) == 0)
		return (*RECORD(PROCFORK, .time = time, .pid = 1, .child = 2));
	return (*RECORD(CALLCHAIN, .time = time,
	    .pid = random_below(seed, 99999),
	    .tid = format.abi == 3 ? 0 : random_below(seed, 99999),
	    .pmcid = random_below(seed, PMCIDS) << 8,
	    .cpu = random_below(seed, 256), .flags = random_below(seed, 2),
	    .pcs = pcs, .depth = 1 + random_below(seed, RANDOM_DEPTH_MAX)));
}

/* The seed chooses the format too. */
static void
make_busy_log(uint64_t seed)
{
	struct random_log *r = random_log(seed);
	struct pmclog_format format = r->log->format;

	for (size_t i = 0; i < nitems(busy.pcs); i++)
		busy.pcs[i] = random_address(&seed, format.word_size);
	for (size_t i = 1000; i < SAMPLES_MAX; i += 150)
		make_decoy(&busy.pcs[i], format);
	busy.log = empty_log(format);
	busy.records[0] = r->records[0];
	/* It shows the word size. */
	busy.records[1] = *RECORD(MAP_IN, .text = "/boot/kernel/kernel");
	for (busy.count = 0; busy.log->size < LOG_SIZE; busy.count++) {
		if (busy.count > 1)
			busy.records[busy.count] = busy_record(&seed, format,
			    &busy.pcs[busy.count]);
		busy.offsets[busy.count] = add(busy.log,
		    &busy.records[busy.count]);
	}
	busy.offsets[busy.count] = busy.log->size;
}

static struct pmclog_file *
open_on(unsigned threads)
{
	int fd = file_with(busy.log->bytes, busy.log->size);
	struct pmclog_error error;
	struct pmclog_file *file = pmclog_file_fdopen_with(fd, threads,
	    (struct pmclog_watcher){ NULL }, &error);

	close(fd);
	return (SOME(file));
}

/* It must have all records but one, and have counted and timed just those. */
static void
assert_has_all_but(struct pmclog_file *file, size_t lost)
{
	struct pmclog_reader *reader = SOME(pmclog_reader_new(file));
	uint64_t samples = 0, latest = 0;

	for (size_t i = 0; i < busy.count; i++) {
		const struct pmclog_record *record;

		if (i == lost)
			continue;
		assert_same(record = next(reader), &busy.records[i]);
		assert_int_equal(record->offset, busy.offsets[i]);
		if (record->time > latest)
			latest = record->time;
		if (!pmclog_is_sample(record))
			continue;
		assert_int_equal(record->counter->pmcid, record->pmcid);
		samples++;
	}
	assert_null(pmclog_reader_next(reader));
	assert_null(pmclog_reader_error(reader));
	assert_int_equal(pmclog_file_part(file, 0)->end_time, latest);
	for (size_t i = 0; i < pmclog_file_events(file); i++)
		samples -= pmclog_file_event(file, i)->samples;
	assert_int_equal(samples, 0);
	pmclog_reader_free(reader);
	pmclog_file_close(file);
}

TEST(a_busy_log_is_read_whole_in_every_format)
{
	for (uint64_t seed = 0; seed < FORMATS; seed++) {
		struct pmclog_file *file;

		make_busy_log(seed);
		file = open_on(1 + seed % 5);
		assert_null(pmclog_file_flaw(file, 0));
		assert_has_all_but(file, SIZE_MAX);
	}
}

TEST(damage_within_a_run_costs_only_its_record)
{
	for (uint64_t seed = 0; seed < FORMATS; seed++) {
		size_t lost = 300 + 50 * seed; /* before the decoys */
		struct pmclog_file *file;

		make_busy_log(seed);
		memset(busy.log->bytes + busy.offsets[lost], 0, 4);
		file = open_on(2);
		assert_int_equal(SOME(pmclog_file_flaw(file, 0))->offset,
		    busy.offsets[lost]);
		assert_null(pmclog_file_flaw(file, 1));
		assert_has_all_but(file, lost);
	}
}

/* If this failed, the others would try only the parser. */
TEST(nearly_all_of_a_busy_log_is_skimmed)
{
	for (uint64_t seed = 0; seed < FORMATS; seed++) {
		struct prescan prescan = { { 0 } };
		const struct sample_run *run;
		uint64_t skimmed = 0;
		int fd;

		make_busy_log(seed);
		fd = file_with(busy.log->bytes, busy.log->size);
		prescan_from(&prescan,
		    (struct pmclog_bytes){ fd, 0, busy.log->size },
		    busy.log->format, 0, 2);
		for (size_t i = 0; i < busy.count; i++)
			if ((run = prescan_next(&prescan, busy.offsets[i])) !=
				NULL &&
			    run->offset == busy.offsets[i])
				skimmed += run->size;
		assert_true(skimmed > busy.log->size * 9 / 10);
		prescan_release(&prescan);
		close(fd);
	}
}

/* Each of its first bytes is spoilt in turn, with every value. */
TEST(a_sample_is_plain_only_if_the_parser_reads_it_alike)
{
	static struct parser parser;

	for (uint64_t seed = 0; seed < FORMATS; seed++) {
		struct pmclog_format format = random_log(seed)->log->format;
		size_t plains = 0;

		for (unsigned i = 0; i < PLAIN_HEAD * 256; i++) {
			struct log *log = empty_log(format);
			struct pmclog_record record;
			struct plain plain;

			add(log, RECORD(CALLCHAIN, CHAIN(1, 2, 3), .pid = 4));
			log->bytes[i / 256] = i % 256;
			if (!plain_get(format, log->bytes, 8192, &plain))
				continue;
			plains++;
			parser.state = (struct parser_state){ format, true, 1 };
			assert_int_equal(parser_next(&parser, log->bytes, 8192,
					     &record),
			    PARSED_RECORD);
			assert_int_equal(plain.length, record.length);
			assert_int_equal(plain.depth, record.depth);
			assert_int_equal(plain.time, record.time);
			assert_int_equal(plain.pmcid, record.pmcid);
			assert_int_equal(plain.cpuflags,
			    record.cpu << 16 | record.flags);
		}
		assert_in_range(plains, 24 * 256, 31 * 256);
	}
}

RUN_TESTS(cmocka_unit_test(a_busy_log_is_read_whole_in_every_format),
    cmocka_unit_test(damage_within_a_run_costs_only_its_record),
    cmocka_unit_test(nearly_all_of_a_busy_log_is_skimmed),
    cmocka_unit_test(a_sample_is_plain_only_if_the_parser_reads_it_alike))
