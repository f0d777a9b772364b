/* What the recorder makes of kernels and settings that this machine lacks. */
#include "unit.h"

#ifdef __linux__
#include <errno.h>

#include "tools/record/linux/events.h"
#include "tools/record/linux/kernel_symbols.h"

static const char symbols[] = "0000000000000000 A fixed_percpu_data\n"
			      "ffffffff9a000000 T _stext\n"
			      "ffffffff9a000000 t first\n"
			      "ffffffff9a000100 T __softirqentry_text_start\n"
			      "ffffffff9a000100 T __do_softirq\n"
			      "ffffffff9a000200 T __memcpy\n"
			      "ffffffff9a000200 W memcpy\n"
			      "ffffffff9a000300 T _etext\n"
			      "ffffffff9b000000 t freed_init\n"
			      "ffffffffc0001800 t ext4_last\t[ext4]\n"
			      "ffffffffc0001000 T ext4_first\t[ext4]\n"
			      "ffffffffc0900000 d ext4_data\t[ext4]\n"
			      "ffffffffc0a00000 t bpf_prog_1\t[bpf]\n"
			      "ffffffffc0a00100 t bpf_prog_2\t[bpf]\n";

/* The notes that a pc brings, each on a line, when it is sampled twice. */
static const char *
notes_of(uint64_t pc)
{
	static char lines[1024];
	FILE *file = SOME(fmemopen((void *)symbols, strlen(symbols), "r"));
	struct log_writer writer = { .held = { OUTBUF_IN_MEMORY },
		.format = LOG_WRITER_FORMAT };
	struct kallsyms list = { NULL };
	char *end = lines;

	assert_true(kallsyms_read(&list, file));
	kallsyms_start(&list, &writer, 0);
	writer.held.size = 0;
	kallsyms_note(&list, &writer, 0, pc);
	kallsyms_note(&list, &writer, 0, pc);
	*end = '\0';
	for (size_t at = 0; at < writer.held.size;) {
		const char *text = writer.held.bytes + at + 24;

		end = stpcpy(stpcpy(end, text), "\n");
		at += 24 + strlen(text) / 4 * 4 + 4;
	}
	fclose(file);
	free(writer.held.bytes);
	kallsyms_release(&list);
	return (lines);
}

TEST(a_function_has_its_best_name_and_a_vaddr_from_the_text)
{
	assert_string_equal(notes_of(0xffffffff9a0000ff),
	    "symbol=0x0 0x100 [kernel] first\n");
	assert_string_equal(notes_of(0xffffffff9a000100),
	    "symbol=0x100 0x200 [kernel] __do_softirq\n");
	assert_string_equal(notes_of(0xffffffff9a0002ff),
	    "symbol=0x200 0x300 [kernel] memcpy\n");
	assert_string_equal(notes_of(0xffffffffc0001fff),
	    "mapping=-1 0xffffffffc0001800 0xffffffffc0002000 0x800 [ext4]\n"
	    "symbol=0x800 0x1000 [ext4] ext4_last\n");
}

TEST(code_that_the_list_may_not_know_has_no_name)
{
	static const uint64_t pcs[] = { 0xffffffff99ffffff, 0xffffffff9a000300,
		0xffffffff9b000000, 0xffffffffc0002000, 0xffffffffc0900000,
		0xffffffffc0a00010 };

	for (size_t i = 0; i < nitems(pcs); i++)
		assert_string_equal(notes_of(pcs[i]), "");
}

static bool
says(struct denial denial, const char *words)
{
	struct outbuf out = { OUTBUF_IN_MEMORY };
	bool has;

	denial_describe(&out, denial);
	has = strstr(outbuf_string(&out), words) != NULL;
	free(out.bytes);
	return (has);
}

TEST(a_denial_names_what_to_change)
{
	assert_true(says((struct denial){ EACCES, PRIVILEGE_OWN, 4 },
	    "is 4, which forbids all sampling; run 'sudo sysctl kernel.perf_event_paranoid=2'"));
	assert_true(says((struct denial){ EACCES, PRIVILEGE_SYSTEM, 1, true },
	    "paranoid=0', or give this container CAP_PERFMON"));
	assert_false(says((struct denial){ EACCES, PRIVILEGE_KERNEL, 1 },
	    "sysctl"));
	assert_true(says((struct denial){ ENOENT }, "no counter"));
}

RUN_TESTS(
    cmocka_unit_test(a_function_has_its_best_name_and_a_vaddr_from_the_text),
    cmocka_unit_test(code_that_the_list_may_not_know_has_no_name),
    cmocka_unit_test(a_denial_names_what_to_change))
#else
TEST(this_is_not_linux)
{
	skip();
}

RUN_TESTS(cmocka_unit_test(this_is_not_linux))
#endif
