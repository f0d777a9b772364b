/* Which addresses follow calls, and where that places a PIE. */
#include <elf.h>
#include <unistd.h>

#include "libimage/code/calls.h"
#include "libimage/code/machinecode.h"
#include "libimage/timeline/infer.h"

#include "logs.h"

#define CODE_START 0x1000
#define BIAS 0x2a1c5000000

struct tiny_elf {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	uint8_t code[8];
};

/* Whether the end of a program with only this code can be returned to. */
static bool
ends_in_call(unsigned machine, const void *code, size_t size)
{
	const uint16_t one = 1;
	struct tiny_elf elf = {
		{ { ELFMAG0, 'E', 'L', 'F', ELFCLASS64,
		      *(const uint8_t *)&one ? ELFDATA2LSB : ELFDATA2MSB,
		      EV_CURRENT },
		    ET_DYN, machine, EV_CURRENT,
		    .e_phoff = offsetof(struct tiny_elf, segment),
		    .e_phentsize = sizeof(Elf64_Phdr), .e_phnum = 1 },
		{ PT_LOAD, PF_X, offsetof(struct tiny_elf, code), CODE_START,
		    .p_filesz = size, .p_memsz = size },
	};
	struct pmcimage image = { .blob = { (char[]){ "tiny" }, true } };
	uint64_t end = CODE_START + size;
	size_t false_returns;

	memcpy(elf.code, code, size);
	image.blob.bytes.fd = file_with(&elf, sizeof(elf));
	image.blob.bytes.size = sizeof(elf);
	image.layout.machine = machine_of(machine);
	image.layout.word_size = 8;
	assert_int_equal(pthread_mutex_init(&image.lock, NULL), 0);
	assert_true(elf_start());
	false_returns = pmcimage_false_returns(&image, &end, 1);
	machine_code_free(image.code);
	pthread_mutex_destroy(&image.lock);
	close(image.blob.bytes.fd);
	return (false_returns == 0);
}

#define X86(code) ends_in_call(EM_X86_64, code, sizeof(code) - 1)

TEST(each_form_of_an_indirect_call_is_known_on_x86)
{
	assert_true(X86("\xff\xd0"));			  /* *%rax */
	assert_true(X86("\xff\x10"));			  /* *(%rax) */
	assert_true(X86("\xff\x14\x24"));		  /* *(%rsp) */
	assert_true(X86("\xff\x50\x08"));		  /* *8(%rax) */
	assert_true(X86("\xff\x54\x24\x08"));		  /* *8(%rsp) */
	assert_true(X86("\xff\x15\x01\x02\x03\x04"));	  /* *n(%rip) */
	assert_true(X86("\xff\x90\x01\x02\x03\x04"));	  /* *n(%rax) */
	assert_true(X86("\xff\x14\xc5\x01\x02\x03\x04")); /* *n(,%rax,8) */
	assert_false(X86("\xff\x15"));
	assert_false(X86("\xff\xe0")); /* jmp *%rax */
}

static bool
arm64(uint32_t word)
{
	const uint8_t code[] = { word, word >> 8, word >> 16, word >> 24 };

	return (ends_in_call(EM_AARCH64, code, sizeof(code)));
}

TEST(each_form_of_a_call_is_known_on_arm64)
{
	assert_true(arm64(0x94000010));	 /* bl */
	assert_true(arm64(0xd63f0100));	 /* blr x8 */
	assert_true(arm64(0xd73f0911));	 /* blraa x8, x17 */
	assert_true(arm64(0xd63f0d1f));	 /* blrabz x8 */
	assert_false(arm64(0x14000010)); /* b */
	assert_false(arm64(0xd71f0911)); /* braa x8, x17 */
}

/*
 * Infers a bias from the first calls of a page of code, in which one address
 * in 16 follows a call. The first few of them are a byte off.
 */
static uint64_t
inferred(size_t count, size_t wrong)
{
	struct elf_segment code = { CODE_START, CODE_START + 0x1000 };
	struct elf_layout layout = { .machine = MACHINE_X86,
		.code = &code,
		.code_count = 1 };
	uint64_t all[256];
	struct clue clues[nitems(all)];
	struct call_sites sites = { all, nitems(all), &layout };

	for (size_t i = 0; i < nitems(all); i++) {
		all[i] = CODE_START + 16 * i + 5;
		clues[i] = (struct clue){ BIAS + all[i] - 1 + (i < wrong),
			true };
	}
	return (infer_bias(&sites, clues, count));
}

/* Two addresses fit once in 256 times, and three once in 4,096. */
TEST(a_fit_that_chance_could_give_places_nothing)
{
	assert_int_equal(inferred(2, 0), 0);
	assert_int_equal(inferred(3, 0), BIAS);
}

TEST(one_return_address_in_ten_may_be_wrong)
{
	assert_int_equal(inferred(22, 2), BIAS);
	assert_int_equal(inferred(22, 3), 0);
	assert_int_equal(inferred(9, 1), 0);
}

RUN_TESTS(cmocka_unit_test(each_form_of_an_indirect_call_is_known_on_x86),
    cmocka_unit_test(each_form_of_a_call_is_known_on_arm64),
    cmocka_unit_test(a_fit_that_chance_could_give_places_nothing),
    cmocka_unit_test(one_return_address_in_ten_may_be_wrong))
