/* The calls of pmclog(3), as an analyzer written for FreeBSD makes them. */
#include <errno.h>
#include <fcntl.h>

#include "logs.h"

static struct log *
a_run(void)
{
	struct log *log = empty_log(AMD64);

	add(log,
	    RECORD(INITIALIZE, .cputype = SKYLAKE, .sec = 9, .text = "Intel"));
	add(log, RECORD(PMCALLOCATE, .pmcid = 3, .event = 0x6a, .rate = 100));
	add(log,
	    RECORD(PROCEXEC, .time = 77, .pid = 5, .baseaddr = 0x800000000,
		.dynaddr = 0x2a1c5000000, .text = "/bin/pie"));
	add(log,
	    RECORD(CALLCHAIN, .pid = 5, .tid = 6, .pmcid = 3, .cpu = 2,
		.flags = PMCLOG_SAMPLE_USER, CHAIN(0x2a1c5001234, 8)));
	add(log, RECORD(CLOSELOG, .time = 0));
	return (log);
}

static void
assert_in_run(const struct pmclog_ev *ev)
{
	static const enum pmclog_type types[] = { PMCLOG_TYPE_INITIALIZE,
		PMCLOG_TYPE_PMCALLOCATE, PMCLOG_TYPE_PROCEXEC,
		PMCLOG_TYPE_CALLCHAIN };
	const struct pmclog_ev_callchain *chain = &ev->pl_u.pl_cc;

	assert_int_equal(ev->pl_type, types[(ev->pl_count - 1) % 4]);
	if (ev->pl_type == PMCLOG_TYPE_INITIALIZE) {
		assert_int_equal(ev->pl_u.pl_i.pl_arch, SKYLAKE);
		assert_int_equal(ev->pl_u.pl_i.pl_ts.tv_sec, 9);
		assert_string_equal(ev->pl_u.pl_i.pl_cpuid, "Intel");
	} else if (ev->pl_type == PMCLOG_TYPE_PMCALLOCATE) {
		assert_string_equal(ev->pl_u.pl_a.pl_evname, "0x6a");
		assert_int_equal(ev->pl_u.pl_a.pl_rate, 100);
	} else if (ev->pl_type == PMCLOG_TYPE_PROCEXEC) {
		assert_int_equal(ev->pl_ts.tv_sec, 77);
		assert_int_equal(ev->pl_u.pl_x.pl_baseaddr, 0x800000000);
		assert_int_equal(ev->pl_u.pl_x.pl_dynaddr, 0x2a1c5000000);
		assert_string_equal(ev->pl_u.pl_x.pl_pathname, "/bin/pie");
	} else {
		assert_int_equal(chain->pl_tid, 6);
		assert_int_equal(chain->pl_cpuflags, 0x20001);
		assert_int_equal(chain->pl_npc, 2);
		assert_int_equal(chain->pl_pc[0], 0x2a1c5001234);
	}
}

TEST(from_a_descriptor)
{
	struct log *log = a_run();
	int fd = file_with(log->bytes, log->size);
	void *stream = SOME(pmclog_open(fd));
	struct pmclog_ev ev;
	int64_t offset = 0;

	while (pmclog_read(stream, &ev) == 0) {
		assert_in_run(&ev);
		assert_memory_equal(ev.pl_data, log->bytes + offset, ev.pl_len);
		assert_int_equal(ev.pl_offset, offset += ev.pl_len);
	}
	assert_int_equal(ev.pl_state, PMCLOG_EOF);
	assert_int_equal(ev.pl_count, 4);
	errno = 0;
	assert_int_equal(pmclog_feed(stream, "", 0), -1);
	assert_int_equal(errno, EINVAL);
	pmclog_close(stream);
	close(fd);
}

TEST(fed_in_pieces_of_any_size)
{
	struct log *log = a_run();

	for (size_t piece = 1; piece <= log->size; piece++) {
		void *stream = SOME(pmclog_open(PMCLOG_FD_NONE));
		struct pmclog_ev ev = { PMCLOG_REQUIRE_DATA };

		for (size_t at = 0; at < log->size; at += piece) {
			size_t left = log->size - at;

			assert_int_equal(ev.pl_state, PMCLOG_REQUIRE_DATA);
			pmclog_feed(stream, (char *)log->bytes + at,
			    (int)(left < piece ? left : piece));
			while (pmclog_read(stream, &ev) == 0)
				assert_in_run(&ev);
		}
		assert_int_equal(ev.pl_state, PMCLOG_EOF);
		assert_int_equal(ev.pl_count, 4);
		pmclog_close(stream);
	}
}

/* The states of successive reads: Ok, End, Require data, or ! for an error. */
static void
assert_states(const struct log *log, const char *states)
{
	int fd = file_with(log->bytes, log->size);
	void *stream = SOME(pmclog_open(fd));
	struct pmclog_ev ev;
	char got[16] = "";

	for (size_t i = 0; states[i] != '\0'; i++) {
		pmclog_read(stream, &ev);
		got[i] = "OER!"[ev.pl_state];
	}
	assert_string_equal(got, states);
	pmclog_close(stream);
	close(fd);
}

TEST(damage_is_reported_once)
{
	struct log *log = start_log();
	size_t second = add(log, RECORD(SYSEXIT, .pid = 1));

	add(log, RECORD(SYSEXIT, .pid = 2));
	log->bytes[second + 3] = 0;
	assert_states(log, "O!OEE");
}

TEST(a_stream_may_end_inside_a_record)
{
	struct log *log = a_run();

	log->size -= 20;
	assert_states(log, "OOOEE");
}

TEST(what_is_no_log_stays_an_error)
{
	struct log *log = a_run();

	log->bytes[3] = 'x';
	assert_states(log, "!!!");
}

TEST(a_long_stream_passes_through_a_small_buffer)
{
	struct log *log = start_log();
	struct pmclog_ev ev;
	void *stream;
	int fd, pid = 0;

	for (int i = 1; i <= 50000; i++)
		add(log, RECORD(PROCFORK, .pid = i, .child = -i));
	stream = SOME(pmclog_open(fd = file_with(log->bytes, log->size)));
	for (pmclog_read(stream, &ev); pmclog_read(stream, &ev) == 0;) {
		assert_int_equal(ev.pl_u.pl_f.pl_oldpid, ++pid);
		assert_int_equal(-ev.pl_u.pl_f.pl_newpid, pid);
	}
	assert_int_equal(pid, 50000);
	pmclog_close(stream);
	close(fd);
}

static enum pmclog_state
state_of_next(void *stream)
{
	struct pmclog_ev ev;

	pmclog_read(stream, &ev);
	return (ev.pl_state);
}

TEST(a_pipe_that_does_not_block_asks_for_data)
{
	struct log *log = a_run();
	void *stream;
	int ends[2];

	assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
	stream = SOME(pmclog_open(ends[0]));
	assert_int_equal(state_of_next(stream), PMCLOG_REQUIRE_DATA);
	assert_int_equal(write(ends[1], log->bytes, 120), 120);
	assert_int_equal(state_of_next(stream), PMCLOG_OK);
	assert_int_equal(state_of_next(stream), PMCLOG_REQUIRE_DATA);
	assert_true(write(ends[1], log->bytes + 120, log->size - 120) > 0);
	for (int i = 0; i < 3; i++)
		assert_int_equal(state_of_next(stream), PMCLOG_OK);
	assert_int_equal(state_of_next(stream), PMCLOG_EOF); /* by CLOSELOG */
	pmclog_close(stream);
	close(ends[0]);
	close(ends[1]);
}

TEST(a_file_that_grows_is_read_on_after_its_end)
{
	struct log *log = a_run();
	int fd = file_with(log->bytes, 120);
	void *stream = SOME(pmclog_open(fd));

	assert_int_equal(state_of_next(stream), PMCLOG_OK);
	assert_int_equal(state_of_next(stream), PMCLOG_EOF);
	assert_int_equal(pwrite(fd, log->bytes, log->size, 0), log->size);
	assert_int_equal(state_of_next(stream), PMCLOG_OK);
	pmclog_close(stream);
	close(fd);
}

TEST(a_log_that_was_cut_short_does_not_swallow_the_next)
{
	static const uint64_t pcs[100];

	for (size_t depth = 4; depth <= nitems(pcs); depth += 96) {
		struct log *log = start_log();
		size_t last = add(log,
		    RECORD(CALLCHAIN, .pcs = pcs, .depth = depth));

		log->size = last + 40;
		add(log, RECORD(INITIALIZE, .cputype = SKYLAKE));
		add(log, RECORD(SYSEXIT, .pid = 1));
		assert_states(log, "OOOEE");
	}
}

TEST(a_log_of_unknown_version_is_passed_over)
{
	struct log *log = start_log();
	size_t second = add(log, RECORD(INITIALIZE, .cputype = SKYLAKE));

	log->bytes[second + 19] = 11;
	add(log, RECORD(SYSEXIT, .pid = 1));
	add(log, RECORD(INITIALIZE, .cputype = SKYLAKE));
	assert_states(log, "O!OEE");
}

/* Appends a log of testdata, and returns the samples of its known stacks. */
static size_t
add_case(struct log *log, const char *name)
{
	char path[64], line[512];
	size_t samples = 0;
	FILE *file;

	snprintf(path, sizeof(path), "testdata/cases/%s.pmclog", name);
	file = SOME(fopen(path, "rb"));
	log->size += fread(log->bytes + log->size, 1,
	    sizeof(log->bytes) - log->size, file);
	fclose(file);
	snprintf(path, sizeof(path), "testdata/cases/%s.folded", name);
	file = SOME(fopen(path, "r"));
	while (fgets(line, sizeof(line), file) != NULL)
		samples += strtoul(SOME(strrchr(line, ' ')), NULL, 10);
	fclose(file);
	return (samples);
}

TEST(compressed_logs_are_fed_in_pieces_too)
{
	static const char *const names[] = { "xz", "static", "gzip", "zstd" };
	struct log *log = empty_log(AMD64);
	size_t samples = 0;

	for (size_t i = 0; i < nitems(names); i++)
		samples += add_case(log, names[i]);
	for (size_t piece = 1; piece < log->size; piece = 3 * piece + 1) {
		void *stream = SOME(pmclog_open(PMCLOG_FD_NONE));
		struct pmclog_ev ev;
		size_t seen = 0;

		for (size_t at = 0; at < log->size; at += piece) {
			pmclog_feed(stream, (char *)log->bytes + at,
			    (int)(log->size - at < piece ? log->size - at :
							   piece));
			while (pmclog_read(stream, &ev) == 0)
				seen += ev.pl_type == PMCLOG_TYPE_CALLCHAIN;
			assert_int_not_equal(ev.pl_state, PMCLOG_ERROR);
		}
		assert_int_equal(seen, samples);
		pmclog_close(stream);
	}
}

RUN_TESTS(cmocka_unit_test(compressed_logs_are_fed_in_pieces_too),
    cmocka_unit_test(a_pipe_that_does_not_block_asks_for_data),
    cmocka_unit_test(a_file_that_grows_is_read_on_after_its_end),
    cmocka_unit_test(a_log_that_was_cut_short_does_not_swallow_the_next),
    cmocka_unit_test(a_log_of_unknown_version_is_passed_over),
    cmocka_unit_test(from_a_descriptor),
    cmocka_unit_test(fed_in_pieces_of_any_size),
    cmocka_unit_test(damage_is_reported_once),
    cmocka_unit_test(a_stream_may_end_inside_a_record),
    cmocka_unit_test(what_is_no_log_stays_an_error),
    cmocka_unit_test(a_long_stream_passes_through_a_small_buffer))
