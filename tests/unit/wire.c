/*
 * Records against bytes that are spelled out from the kernel's structures, in
 * both directions. In the spellings, 'text' is text and *N is N zero bytes.
 */
#include "same.h"

struct example {
	const struct pmclog_record *record;
	const char *spelling;
};

/* Ticks in the header of ABI 9 and 10; seconds and nanoseconds in ABI 3. */
#define T .time = 0x0102030405060708
#define LITTLE " *4 0807060504030201 "
#define BIG " *4 0102030405060708 "
#define T3 .time = 5000000007
#define OLD " 05000000 07000000 "

static void
spell(struct log *log, const char *at)
{
	while (*(at += strspn(at, " ")) != '\0') {
		uint8_t *to = log->bytes + log->size;
		size_t size = 1;

		if (*at == '\'') {
			size = strcspn(at + 1, "'");
			memcpy(to, at + 1, size);
			at += size + 2;
		} else if (*at == '*') {
			size = strtoul(at + 1, (char **)&at, 10);
			memset(to, 0, size);
		} else {
			*to = strtoul((char[]){ at[0], at[1], 0 }, NULL, 16);
			at += 2;
		}
		log->size += size;
	}
}

/* The examples make one log, so the first is an INITIALIZE. */
static void
assert_read(struct pmclog_format format, const struct example *examples)
{
	struct log *log = empty_log(format);
	const struct pmclog_part *part;
	struct pmclog_reader *reader;
	struct pmclog_file *file;

	for (const struct example *e = examples; e->record != NULL; e++)
		spell(log, e->spelling);
	reader = SOME(pmclog_reader_new(file = open_log(log)));
	assert_null(pmclog_file_flaw(file, 0));
	for (const struct example *e = examples; e->record != NULL; e++)
		assert_same(next(reader), e->record);
	assert_null(pmclog_reader_next(reader));
	part = SOME(pmclog_file_part(file, 0));
	assert_memory_equal(&part->format, &format, sizeof(format));
	pmclog_reader_free(reader);
	pmclog_file_close(file);
}

static void
assert_both_ways(struct pmclog_format format, const struct example *examples)
{
	assert_read(format, examples);
	for (const struct example *e = examples; e->record != NULL; e++) {
		struct log *log = empty_log(format);
		size_t length;

		spell(log, e->spelling);
		length = add(log, e->record);
		assert_int_equal(log->size - length, length);
		assert_memory_equal(log->bytes + length, log->bytes, length);
	}
}

#define EXAMPLES(...) ((const struct example[]){ __VA_ARGS__, { NULL } })

/* clang-format off */
#define AMD64_START \
	{ RECORD(INITIALIZE, T, .version = 0x0a000001, .cputype = SKYLAKE, \
	      .tsc_freq = 0x100000002, .sec = 3, .nsec = 4, .text = "Intel"), \
	  "700003ee" LITTLE "0100000a 98000000 0200000001000000 03 *7 04 *7" \
	  "'Intel' *59" }

TEST(abi10_on_amd64)
{
	assert_both_ways(AMD64, EXAMPLES(AMD64_START,
	    { RECORD(DROPNOTIFY, T), "100002ee" LITTLE },
	    { RECORD(DROPNOTIFY, T, .pmcid = 1, .cpu = 2, .flags = 3, .dropped = 4),
	      "200002ee" LITTLE "01000000 02000000 03000000 04000000" },
	    { RECORD(PMCALLOCATE, T, .pmcid = 1, .event = 2, .flags = 3,
		  .rate = 0x500000004),
	      "280005ee" LITTLE "01000000 02000000 03000000 *4 04000000 05000000" },
	    { RECORD(PMCATTACH, T, .pmcid = 1, .pid = 2, .text = "/bin"),
	      "200006ee" LITTLE "01000000 02000000 '/bin' *4" },
	    { RECORD(PMCDETACH, T, .pmcid = 1, .pid = 2),
	      "180007ee" LITTLE "01000000 02000000" },
	    { RECORD(PROCCSW, T, .value = 0x200000001, .pmcid = 3, .pid = 4, .tid = 5),
	      "280008ee" LITTLE "01000000 02000000 03000000 04000000 05000000 *4" },
	    { RECORD(PROCEXEC, T, .pid = 1, .pmcid = 2, .baseaddr = 0x400000003,
		  .dynaddr = 0x600000005, .text = "/sh"),
	      "2c0009ee" LITTLE "01000000 02000000 03000000 04000000"
	      "05000000 06000000 '/sh' 00" },
	    { RECORD(PROCEXIT, T, .pmcid = 1, .pid = 2, .value = 0x400000003),
	      "20000aee" LITTLE "01000000 02000000 03000000 04000000" },
	    { RECORD(PROCFORK, T, .pid = 1, .child = 2),
	      "18000bee" LITTLE "01000000 02000000" },
	    { RECORD(SYSEXIT, T, .pid = 1), "18000cee" LITTLE "01000000 *4" },
	    { RECORD(USERDATA, T, .data = 1), "18000dee" LITTLE "01000000 *4" },
	    { RECORD(MAP_IN, T, .pid = -1, .page_shift = 12, .start = 0x200000001,
		  .text = "k"),
	      "24000eee" LITTLE "ffffffff 0c *3 01000000 02000000 'k' *3" },
	    { RECORD(MAP_OUT, T, .pid = 1, .start = 0x300000002, .end = 0x500000004),
	      "28000fee" LITTLE "01000000 *4 02000000 03000000 04000000 05000000" },
	    { RECORD(CALLCHAIN, T, .pid = 1, .tid = 2, .pmcid = 3, .cpu = 4, .flags = 1,
		  CHAIN(0x600000005, 7)),
	      "300010ee" LITTLE "01000000 02000000 03000000 0100 0400"
	      "05000000 06000000 07 *7" },
	    { RECORD(CALLCHAIN, T), "200010ee" LITTLE "*16" },
	    { RECORD(PMCALLOCATEDYN, T, .pmcid = 1, .event = 2, .flags = 3, .rate = 4,
		  .text = "cycles"),
	      "680011ee" LITTLE "01000000 02000000 03000000 *4 04 *7 'cycles' *58" },
	    { RECORD(THR_CREATE, T, .tid = 1, .pid = 2, .flags = 3, .text = "idle"),
	      "340012ee" LITTLE "01000000 02000000 03000000 *4 'idle' *16" },
	    { RECORD(THR_EXIT, T, .tid = 1), "180013ee" LITTLE "01000000 *4" },
	    { RECORD(PROC_CREATE, T, .pid = 1, .flags = 2, .text = "init"),
	      "2c0014ee" LITTLE "01000000 02000000 'init' *16" },
	    { RECORD(CLOSELOG, T), "100001ee" LITTLE }));
}

TEST(payloads_precede_a_multipart_chain)
{
	const struct pmclog_payload ibs = { 3, 2, (const uint64_t[]){ 8, 9 } };

	assert_both_ways(AMD64, EXAMPLES(AMD64_START,
	    { RECORD(CALLCHAIN, T, .flags = 2, .payloads = &ibs, .payload_count = 1,
		  CHAIN(7)),
	      "400010ee" LITTLE "*12 02000000 0302 0100 *4 08 *7 09 *7 07 *7" }));
}

TEST(forms_that_only_others_write)
{
	assert_read(AMD64, EXAMPLES(AMD64_START,
	    /* A kernel's: the rate takes room from the name. */
	    { RECORD(PMCALLOCATEDYN, T, .rate = 0x10000, .text = "cycles"),
	      "600011ee" LITTLE "*16 00000100 *4 'cycles' *50" },
	    /* As the structure is declared, with no rate. */
	    { RECORD(PMCALLOCATEDYN, T, .text = "instructions"),
	      "600011ee" LITTLE "*16 'instructions' *52" },
	    { RECORD(PMCALLOCATEDYN, T, .text = "tsc"),
	      "600011ee" LITTLE "*16 'tsc' *61" },
	    /* Rubbish in the spare word and the pad, and bytes past the fields. */
	    { RECORD(SYSEXIT, T, .pid = 1),
	      "1c000cee a5a5a5a5 0807060504030201 01000000 a5a5a5a5 'more'" },
	    /* A name that fills its field. */
	    { RECORD(PROC_CREATE, T, .text = "12345678901234567890"),
	      "2c0014ee" LITTLE "*8 '12345678901234567890'" }));
}

TEST(abi9_on_i386)
{
	assert_both_ways((struct pmclog_format){ 9, 4, false }, EXAMPLES(
	    { RECORD(INITIALIZE, T, .version = 0x09030000, .cputype = SKYLAKE,
		  .tsc_freq = 2, .sec = 3, .nsec = 4),
	      "680003ee" LITTLE "00000309 98000000 02 *7 03000000 04000000 *64" },
	    { RECORD(PROCEXEC, T, .pid = 1, .pmcid = 2, .entryaddr = 3, .text = "/sh"),
	      "200009ee" LITTLE "01000000 02000000 03000000 '/sh' 00" },
	    { RECORD(MAP_OUT, T, .pid = 1, .start = 2, .end = 0xf0000000),
	      "20000fee" LITTLE "01000000 *4 02000000 000000f0" },
	    { RECORD(CALLCHAIN, T, CHAIN(1, 2)),
	      "280010ee" LITTLE "*16 01000000 02000000" }));
}

TEST(a_big_endian_kernel_writes_the_low_word_first)
{
	assert_both_ways((struct pmclog_format){ 10, 8, true }, EXAMPLES(
	    { RECORD(INITIALIZE, T, .version = 0x0a000001, .cputype = 0x390,
		  .tsc_freq = 2, .sec = 3, .nsec = 4),
	      "ee030070" BIG "0a000001 00000390 *7 02 *7 03 *7 04 *64" },
	    { RECORD(MAP_IN, T, .pid = 1, .start = 0x300000002, .text = "/sh"),
	      "ee0e0024" BIG "00000001 *4 00000002 00000003 '/sh' 00" },
	    { RECORD(PROCEXIT, T, .value = 0x200000001),
	      "ee0a0020" BIG "*8 00000001 00000002" },
	    { RECORD(CALLCHAIN, T, .cpu = 4, .flags = 1, CHAIN(0x600000005)),
	      "ee100028" BIG "*12 0004 0001 00000005 00000006" }));
}

TEST(a_later_record_shows_the_word_size)
{
	assert_both_ways((struct pmclog_format){ 10, 4, true }, EXAMPLES(
	    { RECORD(INITIALIZE, T, .version = 0x0a000001, .cputype = 0x300,
		  .sec = 3, .nsec = 4),
	      "ee030070" BIG "0a000001 00000300 *8 *7 03 00000004 *4 *64" },
	    { RECORD(MAP_IN, T, .pid = -1, .start = 0x100000, .text = "/boot/kernel"),
	      "ee0e002c" BIG "ffffffff *4 00100000 '/boot/kernel' *4" },
	    { RECORD(CALLCHAIN, T, CHAIN(0x100010, 0x100020)),
	      "ee100028" BIG "*16 00100010 00100020" }));
}

TEST(abi3_on_amd64)
{
	assert_both_ways((struct pmclog_format){ 3, 8, false }, EXAMPLES(
	    { RECORD(INITIALIZE, T3, .version = 0x03010000, .cputype = SKYLAKE,
		  .tsc_freq = 1000000000, .sec = 5, .nsec = 7),
	      "140002ee" OLD "00000103 98000000" },
	    { RECORD(DROPNOTIFY, T3), "0c0001ee" OLD },
	    { RECORD(PMCALLOCATE, T3, .pmcid = 1, .event = 2, .flags = 3),
	      "180005ee" OLD "01000000 02000000 03000000" },
	    { RECORD(PMCALLOCATEDYN, T3, .pmcid = 1, .event = 2, .flags = 3,
		  .text = "LOCK"),
	      "580011ee" OLD "01000000 02000000 03000000 'LOCK' *60" },
	    { RECORD(MAP_IN, T3, .pid = -1, .start = 0xffffffff80200000,
		  .text = "kernel"),
	      "20000eee" OLD "ffffffff 00002080 ffffffff 'kernel' *2" },
	    { RECORD(MAP_OUT, T3, .pid = 1, .start = 2, .end = 3),
	      "20000fee" OLD "01000000 02 *7 03 *7" },
	    { RECORD(PROCEXEC, T3, .pid = 1, .entryaddr = 0x300000002, .pmcid = 4,
		  .text = "/sh"),
	      "200009ee" OLD "01000000 02000000 03000000 04000000 '/sh' 00" },
	    { RECORD(PROCCSW, T3, .pmcid = 1, .value = 0x300000002, .pid = 4),
	      "1c0008ee" OLD "01000000 02000000 03000000 04000000" },
	    { RECORD(PROCEXIT, T3, .pmcid = 1, .value = 0x300000002, .pid = 4),
	      "1c000aee" OLD "01000000 02000000 03000000 04000000" },
	    { RECORD(SYSEXIT, T3, .pid = 1), "10000cee" OLD "01000000" },
	    { RECORD(USERDATA, T3, .data = 1), "10000dee" OLD "01000000" },
	    { RECORD(PCSAMPLE, T3, .pid = 1, CHAIN(2), .pmcid = 0x03000000, .cpu = 3,
		  .flags = 1),
	      "200004ee" OLD "01000000 02 *7 00000003 01000000" },
	    { RECORD(CALLCHAIN, T3, .pid = 1, .pmcid = 2, .cpu = 3, CHAIN(4)),
	      "200010ee" OLD "01000000 02000000 0000 0300 04 *7" },
	    { RECORD(CLOSELOG, T3), "0c0000ee" OLD }));
}
/* clang-format on */

RUN_TESTS(cmocka_unit_test(abi10_on_amd64),
    cmocka_unit_test(payloads_precede_a_multipart_chain),
    cmocka_unit_test(forms_that_only_others_write),
    cmocka_unit_test(abi9_on_i386),
    cmocka_unit_test(a_big_endian_kernel_writes_the_low_word_first),
    cmocka_unit_test(a_later_record_shows_the_word_size),
    cmocka_unit_test(abi3_on_amd64))
