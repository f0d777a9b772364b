/* What only a program can ask of the public interface: sizes, errno, notes. */
#include <errno.h>
#include <fcntl.h>

#include "logs.h"
#include "pmcimage.h"

#define NOTE(note) RECORD(USERDATA, .data = PMCLOG_NOTE, .text = (note))

static struct pmclog_file *
three_samples(void)
{
	struct log *log = start_log();

	for (int pid = 1; pid <= 3; pid++)
		add(log, RECORD(CALLCHAIN, .pid = pid, CHAIN(1)));
	return (SOME(pmclog_file_memopen(log->bytes, log->size, NULL)));
}

/* The samples that `options` select, or minus the errno. */
static int
selected_by(const void *options)
{
	struct pmcimage_set *set = SOME(pmcimage_set_new());
	struct pmclog_file *log = three_samples();
	struct pmcimage_profile *profile = pmcimage_profile_new(set, log,
	    options, NULL);
	int result = profile == NULL ?
	    -errno :
	    (int)pmcimage_profile_totals(profile)->samples;

	pmcimage_profile_free(profile);
	pmclog_file_close(log);
	pmcimage_set_free(set);
	return (result);
}

TEST(options_may_be_older_or_newer_than_the_library)
{
	struct {
		struct pmcimage_options known;
		uint64_t future;
	} options = { .known = { .pids = (int32_t[]){ 3, 1 },
			  .pid_count = 2 } };

	assert_int_equal(selected_by(&options), -EINVAL);
	options.known.size = sizeof(options);
	assert_int_equal(selected_by(&options), 2);
	options.future = 1;
	assert_int_equal(selected_by(&options), -EINVAL);
	options.known.size = sizeof(options.known);
	assert_int_equal(selected_by(&options), 2);
	options.known.size = offsetof(struct pmcimage_options, pids);
	assert_int_equal(selected_by(&options), 3);
}

TEST(a_failure_sets_errno_and_needs_no_error)
{
	struct pmclog_error error;

	assert_null(pmclog_file_open("testdata/absent", NULL));
	assert_int_equal(errno, ENOENT);
	assert_null(pmclog_file_open("LICENSE", NULL));
	assert_int_equal(errno, EBADMSG);
	assert_null(pmclog_file_memopen(NULL, 0, &error));
	assert_int_equal(error.fault, PMCLOG_FAULT_EMPTY);
	assert_null(pmclog_file_memopen("\x1f\x8b\x08\0\0\0\0\0\0\3", 10,
	    &error));
	assert_non_null(strstr(SOME(error.detail), "compressed or"));
}

TEST(notes_are_parsed_into_the_size_that_is_given)
{
	struct pmclog_note note = { .size = 0 };

	assert_int_equal(pmclog_note_parse(NOTE("max-depth=9"), &note), -1);
	note.size = sizeof(note);
	assert_int_equal(pmclog_note_parse(RECORD(SYSEXIT, .pid = 1), &note),
	    0);
	assert_int_equal(pmclog_note_parse(NOTE("build-id=ab12 /bin/a b"),
			     &note),
	    1);
	assert_int_equal(note.kind, PMCLOG_NOTE_BUILD_ID);
	assert_string_equal(note.word, "ab12");
	assert_string_equal(note.text, "/bin/a b");
	assert_int_equal(pmclog_note_parse(NOTE("colour=a=b"), &note), 1);
	assert_int_equal(note.kind, PMCLOG_NOTE_UNKNOWN);
	assert_string_equal(note.word, "colour");
	assert_string_equal(note.text, "a=b");

	note.size = offsetof(struct pmclog_note, word);
	assert_int_equal(pmclog_note_parse(NOTE("mapping=7 0x10 0x20 0x4 /c"),
			     &note),
	    1);
	assert_int_equal(note.pid, 7);
	assert_int_equal(note.end, 0x20);
	assert_string_equal(note.word, "colour");
}

TEST(a_stream_that_does_not_block_asks_to_be_called_again)
{
	struct pmcimage_set *set = SOME(pmcimage_set_new());
	struct log *log = start_log();
	struct pmcimage_samples *samples;
	struct pmcimage_stream *stream;
	struct pmclog_error error;
	int ends[2];

	assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
	stream = SOME(pmcimage_stream_new(ends[0],
	    &(struct pmcimage_stream_options){
		.size = sizeof(struct pmcimage_stream_options),
		.delay = 3600 },
	    NULL));
	samples = SOME(pmcimage_samples_of_stream(set, stream, NULL, NULL));
	add(log, RECORD(CALLCHAIN, .pid = 5, CHAIN(1)));
	assert_int_equal(write(ends[1], log->bytes, log->size), log->size);
	assert_null(pmcimage_samples_next(samples, &error));
	assert_int_equal(errno, EAGAIN);
	assert_int_equal(error.fault, PMCLOG_FAULT_AGAIN);
	close(ends[1]);
	assert_int_equal(SOME(pmcimage_samples_next(samples, &error))->pid, 5);
	assert_null(pmcimage_samples_next(samples, &error));
	assert_int_equal(error.fault, PMCLOG_FAULT_NONE);
	pmcimage_samples_free(samples);
	pmcimage_stream_free(stream);
	pmcimage_set_free(set);
	close(ends[0]);
}

#define REMAPS 150000

/* A process maps /first and keeps it, then maps and unmaps /again for ever. */
static int
endless_remapping(void)
{
	int fd = file_with("", 0);
	struct pmclog_writer *writer = SOME(pmclog_writer_new(fd, AMD64));
	uint64_t time = 1;

#define PUT(...) \
	assert_int_equal(pmclog_writer_put(writer, RECORD(__VA_ARGS__)), 0)
	PUT(INITIALIZE, .cputype = SKYLAKE);
	PUT(PROCEXEC, .time = time++, .pid = 1, .text = "/first");
	for (int i = 0; i < REMAPS; i++) {
		PUT(MAP_IN, .time = time++, .pid = 1, .start = 4096,
		    .text = "/again");
		if (i % 100 == 0)
			PUT(CALLCHAIN, .time = time++, .pid = 1, CHAIN(4096));
		PUT(MAP_OUT, .time = time++, .pid = 1, .start = 4096,
		    .end = 8192);
	}
	PUT(CALLCHAIN, .time = 3, .pid = 1, CHAIN(4096));
	assert_int_equal(pmclog_writer_close(writer), 0);
	lseek(fd, 0, SEEK_SET);
	return (fd);
}

TEST(a_stream_forgets_old_mappings_and_counts_a_sample_that_needed_them)
{
	int fd = endless_remapping();
	struct pmcimage_stream *stream = SOME(pmcimage_stream_new(fd,
	    &(struct pmcimage_stream_options){
		.size = sizeof(struct pmcimage_stream_options),
		.memory = 2 << 20 },
	    NULL));
	struct pmclog_file *log;
	uint64_t samples = 0;

	while ((log = pmcimage_stream_next(stream, NULL)) != NULL) {
		struct pmclog_reader *reader = SOME(pmclog_reader_new(log));
		size_t records = 0;

		samples += SOME(pmclog_file_event(log, 0))->samples;
		pmclog_reader_history(reader);
		assert_string_equal(next(reader)->text, "/first");
		while (pmclog_reader_next(reader) != NULL)
			records++;
		assert_in_range(records, 1, REMAPS);
		pmclog_reader_free(reader);
	}
	assert_int_equal(errno, 0);
	assert_int_equal(samples, REMAPS / 100);
	assert_int_equal(pmcimage_stream_totals_of(stream)->lost, 1);
	pmcimage_stream_free(stream);
	close(fd);
}

RUN_TESTS(cmocka_unit_test(options_may_be_older_or_newer_than_the_library),
    cmocka_unit_test(a_failure_sets_errno_and_needs_no_error),
    cmocka_unit_test(notes_are_parsed_into_the_size_that_is_given),
    cmocka_unit_test(a_stream_that_does_not_block_asks_to_be_called_again),
    cmocka_unit_test(
	a_stream_forgets_old_mappings_and_counts_a_sample_that_needed_them))
