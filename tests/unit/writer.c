/* The writer: what it refuses, how it fails, and that all formats read back. */
#include <sys/mman.h>

#include <errno.h>
#include <fcntl.h>

#include "logs.h"

#define SAMPLES 20000 /* more than a writer buffers */

static void
write_samples(int fd, struct pmclog_format format)
{
	struct pmclog_writer *writer = SOME(pmclog_writer_new(fd, format));
	int failures = 0;

	failures += pmclog_writer_put(writer,
	    RECORD(INITIALIZE, .cputype = format.big_endian ? 0x380 : SKYLAKE));
	failures += pmclog_writer_put(writer,
	    RECORD(PROCEXEC, .pid = 1, .text = "/bin/sh"));
	for (int i = 0; i < SAMPLES; i++)
		failures += pmclog_writer_put(writer,
		    RECORD(CALLCHAIN, .pid = i, CHAIN(0x80000000U + i, 7)));
	assert_int_equal(failures + pmclog_writer_close(writer), 0);
}

static void
assert_reads_back(struct pmclog_format format)
{
	int fd = file_with("", 0);
	struct pmclog_reader *reader;
	struct pmclog_error error;
	struct pmclog_file *file;

	write_samples(fd, format);
	lseek(fd, 0, SEEK_SET);
	file = SOME(pmclog_file_fdopen(fd, &error));
	reader = SOME(pmclog_reader_new(file));
	assert_int_equal(next(reader)->version >> 24, format.abi);
	assert_string_equal(next(reader)->text, "/bin/sh");
	for (int i = 0; i < SAMPLES; i++) {
		const struct pmclog_record *sample = next(reader);

		assert_memory_equal(&sample->format, &format, sizeof(format));
		assert_int_equal(sample->pid, i);
		assert_int_equal(sample->depth, 2);
		assert_int_equal(sample->pcs[0], 0x80000000U + i);
	}
	assert_null(pmclog_reader_next(reader));
	pmclog_reader_free(reader);
	pmclog_file_close(file);
	close(fd);
}

TEST(every_format_reads_back)
{
	static const uint8_t abis[] = { 3, 9, 10 };

	for (size_t i = 0; i < 4 * nitems(abis); i++)
		assert_reads_back((struct pmclog_format){ abis[i / 4],
		    i & 1 ? 4 : 8, (i & 2) != 0 });
}

static size_t
encode(struct pmclog_format format, const struct pmclog_record *record)
{
	static uint8_t buffer[2 * PMCLOG_RECORD_MAX];

	return (pmclog_encode(format, record, buffer, sizeof(buffer)));
}

TEST(what_a_format_cannot_hold_is_refused)
{
	static const struct pmclog_format old = { 3, 4, false };
	static const uint64_t pcs[PMCLOG_DEPTH_MAX + 1];
	static char path[PMCLOG_RECORD_MAX];

	memset(path, 'a', sizeof(path) - 1);
	assert_false(encode(AMD64, RECORD(MAP_IN, .text = path)));
	assert_true(encode(AMD64, RECORD(CALLCHAIN, .pcs = pcs, .depth = 512)));
	assert_false(encode(AMD64,
	    RECORD(CALLCHAIN, .pcs = pcs, .depth = 513)));
	assert_false(encode(AMD64, RECORD(CALLCHAIN, .cpu = 0x10000)));
	assert_false(encode(AMD64, RECORD(PCSAMPLE, CHAIN(1))));
	assert_false(encode(AMD64, RECORD(UNKNOWN, .pid = 1)));
	assert_false(encode(AMD64, RECORD(INITIALIZE, .version = 9 << 24)));
	assert_false(encode(old, RECORD(THR_EXIT, .tid = 1)));
	assert_false(encode(old, RECORD(MAP_IN, .start = 0x100000000)));
}

TEST(a_buffer_is_not_overrun)
{
	uint8_t buffer[25] = { 0 };

	buffer[23] = 0xa5;
	assert_false(pmclog_encode(AMD64, RECORD(SYSEXIT, .pid = 1), buffer,
	    23));
	assert_int_equal(buffer[23], 0xa5);
	assert_int_equal(pmclog_encode(AMD64, RECORD(SYSEXIT, .pid = 1), buffer,
			     24),
	    24);
}

TEST(a_log_must_have_a_known_format_and_a_start)
{
	int fd = file_with("", 0);
	struct pmclog_writer *writer = SOME(pmclog_writer_new(fd, AMD64));

	assert_null(pmclog_writer_new(fd, (struct pmclog_format){ 8, 8 }));
	assert_null(pmclog_writer_new(fd, (struct pmclog_format){ 10, 2 }));
	errno = 0;
	assert_int_equal(pmclog_writer_put(writer, RECORD(SYSEXIT, .pid = 1)),
	    -1);
	assert_int_equal(errno, EINVAL);
	assert_int_equal(pmclog_writer_close(writer), 0);
	assert_int_equal(lseek(fd, 0, SEEK_END), 0);
	close(fd);
}

TEST(a_full_disk_is_reported_to_the_end)
{
	int fd = open("/dev/full", O_WRONLY);
	struct pmclog_writer *writer = SOME(pmclog_writer_new(fd, AMD64));
	struct pmclog_record start = { PMCLOG_TYPE_INITIALIZE };

	assert_int_equal(pmclog_writer_put(writer, &start), 0);
	assert_int_equal(pmclog_writer_flush(writer), -1);
	assert_int_equal(pmclog_writer_put(writer, &start), -1);
	errno = 0;
	assert_int_equal(pmclog_writer_close(writer), -1);
	assert_int_equal(errno, ENOSPC);
	close(fd);
}

/* The record ends at a page that cannot be read, where a reader's members
 * start. */
TEST(a_program_with_a_smaller_record_can_write)
{
	size_t page = getpagesize(),
	       size = offsetof(struct pmclog_record, format);
	char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANON, -1, 0);
	const struct pmclog_record *whole = RECORD(SYSEXIT, .pid = 7);
	uint8_t wanted[24], got[24];

	assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
	assert_int_equal(pmclog_encode(AMD64, whole, wanted, sizeof(wanted)),
	    sizeof(wanted));
	assert_int_equal(pmclog_encode(AMD64,
			     memcpy(pages + page - size - size % 8, whole,
				 size),
			     got, sizeof(got)),
	    sizeof(got));
	assert_memory_equal(got, wanted, sizeof(got));
	munmap(pages, 2 * page);
}

RUN_TESTS(cmocka_unit_test(every_format_reads_back),
    cmocka_unit_test(a_program_with_a_smaller_record_can_write),
    cmocka_unit_test(what_a_format_cannot_hold_is_refused),
    cmocka_unit_test(a_buffer_is_not_overrun),
    cmocka_unit_test(a_log_must_have_a_known_format_and_a_start),
    cmocka_unit_test(a_full_disk_is_reported_to_the_end))
