/*
 * A file and a stream give the same records and the same status: for any field
 * values, cut at any byte, and fed in any pieces.
 */
#include "libpmclog/stream/stream.h"
#include "libpmclog/wire/parser.h"
#include "randomlog.h"

#define EVENTS_MAX 1000
#define PLANTED_WORDS 150
#define CUT_RECORDS 12 /* the first so many are cut at each byte */

/* What a reader gave. A stream gives no CLOSELOG and no length of damage. */
struct reading {
	struct span {
		uint64_t offset, length, part, type;
	} records[EVENTS_MAX];
	struct place {
		uint64_t fault, offset;
	} flaws[EVENTS_MAX];
	size_t record_count, flaw_count;
	enum pmclog_fault refusal;
	const char *cause; /* of the refusal, or of the last flaw with one */
};

static void
note_record(struct reading *reading, const struct pmclog_record *record)
{
	assert_true(reading->record_count < EVENTS_MAX);
	if (record->type != PMCLOG_TYPE_CLOSELOG)
		reading->records[reading->record_count++] = (struct span){
			record->offset, record->length, record->part,
			record->type
		};
}

static void
note_flaw(struct reading *reading, struct pmclog_error flaw)
{
	if (flaw.fault == PMCLOG_FAULT_NONE ||
	    flaw.fault == PMCLOG_FAULT_UNKNOWN_TYPE ||
	    flaw.fault == PMCLOG_FAULT_UNKNOWN_MINOR)
		return;
	assert_true(reading->flaw_count < EVENTS_MAX);
	reading->flaws[reading->flaw_count++] = (struct place){ flaw.fault,
		flaw.offset };
	if (flaw.detail != NULL)
		reading->cause = flaw.detail;
}

static void
note_refusal(struct reading *reading, struct pmclog_error error)
{
	reading->record_count = reading->flaw_count = 0;
	reading->refusal = error.fault;
	reading->cause = error.detail;
}

static void
start_reading(struct reading *reading)
{
	note_refusal(reading, (struct pmclog_error){ PMCLOG_FAULT_NONE });
}

static const struct reading *
read_file(const struct log *log)
{
	static struct reading reading;
	const struct pmclog_record *record;
	struct pmclog_reader *reader;
	struct pmclog_error error;
	struct pmclog_file *file = try_log(log, &error);

	start_reading(&reading);
	if (file == NULL) {
		note_refusal(&reading, error);
		return (&reading);
	}
	reader = SOME(pmclog_reader_new(file));
	while ((record = pmclog_reader_next(reader)) != NULL)
		note_record(&reading, record);
	assert_null(pmclog_reader_error(reader));
	for (size_t i = 0; pmclog_file_flaw(file, i) != NULL; i++)
		note_flaw(&reading, *pmclog_file_flaw(file, i));
	pmclog_reader_free(reader);
	pmclog_file_close(file);
	return (&reading);
}

static void
drain(void *stream, struct reading *reading, bool at_end)
{
	while (reading->refusal == PMCLOG_FAULT_NONE) {
		const struct pmclog_record *record;
		enum pmclog_state state = pmclog_stream_next(stream, &record);
		struct pmclog_error error = *pmclog_stream_error(stream);

		note_flaw(reading, stream_pop_cut(stream));
		if (state == PMCLOG_OK) {
			note_record(reading, record);
			continue;
		}
		if (state != PMCLOG_ERROR && !at_end)
			return;
		assert_int_not_equal(state, PMCLOG_REQUIRE_DATA);
		if (error.fault == PMCLOG_FAULT_NOT_A_LOG ||
		    error.fault == PMCLOG_FAULT_EMPTY ||
		    (error.fault == PMCLOG_FAULT_VERSION &&
			pmclog_stream_part(stream) == NULL))
			note_refusal(reading, error);
		else
			note_flaw(reading, error);
		if (state == PMCLOG_EOF)
			return;
	}
}

/* The pieces have from 1 to `most` bytes. */
static const struct reading *
read_stream(const struct log *log, uint64_t *seed, size_t most)
{
	static struct reading reading;
	void *stream = SOME(pmclog_open(PMCLOG_FD_NONE));

	start_reading(&reading);
	for (size_t at = 0, size; at < log->size; at += size) {
		size = 1 + random_below(seed, most);
		size = MIN(size, log->size - at);
		assert_int_equal(pmclog_feed(stream,
				     (const char *)log->bytes + at, (int)size),
		    0);
		drain(stream, &reading, false);
	}
	pmclog_feed(stream, NULL, 0);
	drain(stream, &reading, true);
	pmclog_close(stream);
	return (&reading);
}

/* Returns what both gave. */
static const struct reading *
assert_agreement(const struct log *log, uint64_t *seed)
{
	const struct reading *file = read_file(log);
	const struct reading *stream = read_stream(log, seed,
	    (size_t)1 << random_below(seed, 13));

	assert_int_equal(stream->refusal, file->refusal);
	assert_ptr_equal(stream->cause, file->cause);
	assert_int_equal(stream->record_count, file->record_count);
	assert_memory_equal(stream->records, file->records,
	    file->record_count * sizeof(*file->records));
	assert_int_equal(stream->flaw_count, file->flaw_count);
	assert_memory_equal(stream->flaws, file->flaws,
	    file->flaw_count * sizeof(*file->flaws));
	return (file);
}

static bool
decodes_whole(const struct log *log)
{
	static struct parser parser;
	struct pmclog_record record;

	parser.state = (struct parser_state){ { 0 } };
	for (size_t at = 0; at < log->size; at += record.length)
		if (parser_next(&parser, log->bytes + at, log->size - at,
			&record) != PARSED_RECORD)
			return (false);
	return (true);
}

/* The first word of a log, a version, a record's header, or a line's end. */
static const void *
random_lookalike(struct random_log *r)
{
	static const char words[][4] = { "\x70\0\3\xee", "\x68\0\3\xee",
		"\x14\0\2\xee", "\xee\3\0\x70", "\xee\2\0\x14", "LCMP", "PMCL",
		"\0\0\0\x0a", "\0\0\0\x0b", "\r\n\r\n", "\0\0\0\0" };

	if (random_below(&r->seed, 3) > 0)
		return (words[random_below(&r->seed, nitems(words))]);
	return (r->log->bytes +
	    r->offsets[random_below(&r->seed, RANDOM_RECORDS)]);
}

/* A valid log, with such words in any fields, aligned or not. */
static struct random_log *
hostile_log(uint64_t seed)
{
	struct random_log *r = random_log(seed);

	for (int i = 0; i < PLANTED_WORDS; i++) {
		size_t index = 1 + random_below(&r->seed, RANDOM_RECORDS - 1);
		size_t length = r->offsets[index + 1] - r->offsets[index];
		size_t at = 4 + random_below(&r->seed, length - 7);
		uint8_t *field = r->log->bytes + r->offsets[index] +
		    (i % 2 == 0 ? at : at & ~(size_t)3);
		uint8_t old[4];

		memcpy(old, field, sizeof(old));
		memcpy(field, random_lookalike(r), sizeof(old));
		if (!decodes_whole(r->log))
			memcpy(field, old, sizeof(old));
	}
	return (r);
}

/* From `first` on it must have so many of r's records, `shift` bytes later. */
static void
assert_records(const struct reading *reading, size_t first,
    const struct random_log *r, size_t count, size_t shift)
{
	assert_true(reading->record_count >= first + count);
	for (size_t i = 0; i < count; i++) {
		const struct span *span = &reading->records[first + i];

		assert_int_equal(span->offset, r->offsets[i] + shift);
		assert_int_equal(span->type, r->records[i].type);
	}
}

static void
assert_only_flaw(const struct reading *reading, enum pmclog_fault fault,
    size_t offset)
{
	assert_int_equal(reading->flaw_count, 1);
	assert_int_equal(reading->flaws[0].fault, fault);
	assert_int_equal(reading->flaws[0].offset, offset);
}

static size_t
whole_records(const struct random_log *r, size_t size)
{
	size_t count = RANDOM_RECORDS;

	while (r->offsets[count] > size)
		count--;
	return (count);
}

TEST(a_valid_log_is_read_whole_whatever_its_fields_hold)
{
	for (int seed = 0; seed < 30 * FORMATS; seed++) {
		struct random_log *r = hostile_log(seed);
		const struct reading *both = assert_agreement(r->log, &r->seed);

		assert_records(both, 0, r, RANDOM_RECORDS, 0);
		assert_int_equal(both->record_count, RANDOM_RECORDS);
		assert_int_equal(both->flaw_count, 0);
	}
}

/*
 * Whether fields of the record at `start` spell one that ends just at the cut.
 * Then the bytes are also those of a log with one wrong length.
 */
static bool
is_ambiguous(const struct log *log, size_t start)
{
	for (size_t at = start + 1; at < log->size; at++)
		if (parser_claimed_length(log->bytes + at, log->size - at) ==
		    log->size - at)
			return (true);
	return (false);
}

TEST(a_cut_at_any_byte_keeps_the_whole_records)
{
	for (int seed = 0; seed < FORMATS; seed++) {
		struct random_log *r = hostile_log(seed);

		for (size_t size = r->offsets[CUT_RECORDS] + 1; size-- > 0;) {
			size_t count = whole_records(r, r->log->size = size);
			const struct reading *both = assert_agreement(r->log,
			    &r->seed);

			assert_records(both, 0, r, count, 0);
			if (is_ambiguous(r->log, r->offsets[count]))
				continue;
			assert_int_equal(both->record_count, count);
			if (size == r->offsets[count])
				assert_int_equal(both->flaw_count, 0);
			else if (size >= 4)
				assert_only_flaw(both, PMCLOG_FAULT_CUT_SHORT,
				    r->offsets[count]);
		}
	}
}

/* Makes r's log that of `prefix`, and then the whole of itself. */
static void
join(struct random_log *r, const uint8_t *whole, const void *prefix,
    size_t size)
{
	memcpy(r->log->bytes, prefix, size);
	memcpy(r->log->bytes + size, whole, r->offsets[RANDOM_RECORDS]);
	r->log->size = size + r->offsets[RANDOM_RECORDS];
}

static uint8_t *
copy_of(const struct log *log)
{
	return (memcpy(SOME(calloc(1, log->size)), log->bytes, log->size));
}

/* A sample whose length reaches a sample is valid, whatever it holds. */
static bool
ends_at_sample(const struct random_log *r, size_t index)
{
	return (r->records[index].type == PMCLOG_TYPE_CALLCHAIN &&
	    parser_claims_sample(r->log->bytes + r->offsets[index + 1], 4));
}

TEST(a_log_that_is_cut_at_any_byte_does_not_cost_the_next)
{
	for (int seed = 0; seed < 2 * FORMATS; seed++) {
		bool is_hostile = seed >= FORMATS;
		struct random_log *r = is_hostile ? hostile_log(seed) :
						    random_log(seed);
		uint8_t *whole = copy_of(r->log);

		for (size_t cut = r->offsets[1];
		     cut < r->offsets[CUT_RECORDS / 2]; cut++) {
			size_t count = whole_records(r, cut);
			const struct reading *both;

			join(r, whole, whole, cut);
			both = assert_agreement(r->log, &r->seed);
			/* What follows the last whole record may discredit it.
			 */
			assert_records(both, 0, r, count - is_hostile, 0);
			if (is_hostile || ends_at_sample(r, count))
				continue;
			assert_records(both, count, r, RANDOM_RECORDS, cut);
			if (cut > r->offsets[count])
				assert_only_flaw(both, PMCLOG_FAULT_CUT_SHORT,
				    r->offsets[count]);
		}
		free(whole);
	}
}

TEST(a_banner_is_skipped_up_to_a_limit)
{
	static const size_t sizes[] = { 1, 2, 3, 21, 600, 65532, 65533 };
	static char banner[65533];

	memset(banner, '#', sizeof(banner));
	for (size_t seed = 0; seed < FORMATS; seed++) {
		struct random_log *r = hostile_log(seed);
		size_t size = sizes[seed % nitems(sizes)];
		uint8_t *whole = copy_of(r->log);
		const struct reading *both;

		join(r, whole, banner, size);
		both = assert_agreement(r->log, &r->seed);
		free(whole);
		if (size == sizeof(banner)) {
			assert_int_equal(both->refusal, PMCLOG_FAULT_NOT_A_LOG);
			continue;
		}
		assert_records(both, 0, r, RANDOM_RECORDS, size);
		assert_only_flaw(both, PMCLOG_FAULT_DAMAGE, 0);
	}
}

/* Changes, adds or takes out a few bytes. */
static void
spoil(struct log *log, uint64_t *seed)
{
	size_t at = random_below(seed, log->size - 8);
	size_t size = 1 + random_below(seed, 8);
	uint8_t *bytes = log->bytes + at;

	switch (random_below(seed, 3)) {
	case 0:
		memmove(bytes, bytes + size, log->size - at - size);
		log->size -= size;
		break;
	case 1:
		memmove(bytes + size, bytes, log->size - at);
		log->size += size;
		break;
	default:
		while (size-- > 0)
			bytes[size] = random_below(seed, 256);
	}
}

TEST(any_damage_is_judged_alike)
{
	for (int seed = 0; seed < 100 * FORMATS; seed++) {
		struct random_log *r = hostile_log(seed);
		uint8_t *whole = copy_of(r->log);

		join(r, whole, whole, random_below(&r->seed, r->log->size));
		free(whole);
		for (int i = seed % 23; i >= 0; i--)
			spoil(r->log, &r->seed);
		r->log->size -= random_below(&r->seed, 200);
		assert_agreement(r->log, &r->seed);
	}
}

RUN_TESTS(cmocka_unit_test(a_valid_log_is_read_whole_whatever_its_fields_hold),
    cmocka_unit_test(a_cut_at_any_byte_keeps_the_whole_records),
    cmocka_unit_test(a_log_that_is_cut_at_any_byte_does_not_cost_the_next),
    cmocka_unit_test(a_banner_is_skipped_up_to_a_limit),
    cmocka_unit_test(any_damage_is_judged_alike))
