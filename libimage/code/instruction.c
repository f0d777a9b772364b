/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes x86 through Zydis, and arm64 by a table. */
#include <Zydis/Zydis.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/cursor.h"

#include "instruction.h"

/* Whether an instruction is just these bytes, after a REX.W if it has one. */
static bool
x86_is(const uint8_t *bytes, size_t size, const char *wanted)
{
	size_t prefix = bytes[0] == 0x48;

	return (size == prefix + strlen(wanted) &&
	    memcmp(bytes + prefix, wanted, size - prefix) == 0);
}

static enum instruction_kind
x86_kind(const ZydisDecodedInstruction *decoded, const uint8_t *bytes)
{
	size_t size = decoded->length;

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return (INSTRUCTION_CALL);
	case ZYDIS_MNEMONIC_JMP:
		return (INSTRUCTION_JUMP);
	case ZYDIS_MNEMONIC_RET:
	case ZYDIS_MNEMONIC_UD2:
		return (INSTRUCTION_STOP);
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_ENDBR32:
	case ZYDIS_MNEMONIC_ENDBR64:
		return (INSTRUCTION_PADDING);
	case ZYDIS_MNEMONIC_PUSH:
		return (x86_is(bytes, size, "\x55") ? INSTRUCTION_SAVE_FP :
						      INSTRUCTION_PUSH);
	case ZYDIS_MNEMONIC_SUB: /* from the stack pointer */
		return (decoded->raw.modrm.mod == 3 &&
			    decoded->raw.modrm.rm == 4 && !decoded->raw.rex.B ?
			INSTRUCTION_PUSH :
			INSTRUCTION_OTHER);
	default:
		break;
	}
	if (x86_is(bytes, size, "\x89\xe5") || x86_is(bytes, size, "\x8b\xec"))
		return (INSTRUCTION_SET_FP);
	if (x86_is(bytes, size, "\x5d") || x86_is(bytes, size, "\xc9"))
		return (INSTRUCTION_RESTORE_FP);
	return (decoded->raw.imm[0].is_relative ? INSTRUCTION_BRANCH :
						  INSTRUCTION_OTHER);
}

static bool
x86_decode(bool is_wide, const uint8_t *bytes, size_t size, uint64_t vaddr,
    struct instruction *instruction)
{
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
	    is_wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
	    is_wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes,
		size, &decoded)))
		return (false);
	*instruction = (struct instruction){ .kind = x86_kind(&decoded, bytes),
		.size = decoded.length,
		.is_indirect = !decoded.raw.imm[0].is_relative,
		.target = vaddr + decoded.length + decoded.raw.imm[0].value.u };
	return (true);
}

/* The first row that matches counts. One with no offset is indirect. */
static const struct {
	uint32_t mask, value;
	enum instruction_kind kind;
	unsigned offset_shift, offset_bits;
} arm64_forms[] = {
	{ 0xfc000000, 0x94000000, INSTRUCTION_CALL, 0, 26 },   /* bl */
	{ 0xfc000000, 0x14000000, INSTRUCTION_JUMP, 0, 26 },   /* b */
	{ 0xff000000, 0x54000000, INSTRUCTION_BRANCH, 5, 19 }, /* b.cond */
	{ 0x7e000000, 0x34000000, INSTRUCTION_BRANCH, 5, 19 }, /* cbz */
	{ 0x7e000000, 0x36000000, INSTRUCTION_BRANCH, 5, 14 }, /* tbz */
	{ 0xfeff0000, 0xd63f0000, INSTRUCTION_CALL },	       /* blr */
	{ 0xfeff0000, 0xd61f0000, INSTRUCTION_JUMP },	       /* br */
	{ 0xffff0000, 0xd65f0000, INSTRUCTION_STOP },	       /* ret */
	{ 0xffe0001f, 0xd4200000, INSTRUCTION_STOP },	       /* brk */
	{ 0xfffff01f, 0xd503201f, INSTRUCTION_PADDING },       /* nop, bti */
	{ 0xffffffff, 0x00000000, INSTRUCTION_PADDING },
	{ 0xfe407fff, 0xa8007bfd, INSTRUCTION_SAVE_FP },    /* stp x29, x30 */
	{ 0xffc003ff, 0x910003fd, INSTRUCTION_SET_FP },	    /* add x29, sp */
	{ 0xfe407fff, 0xa8407bfd, INSTRUCTION_RESTORE_FP }, /* ldp x29, x30 */
};

/* The target of an arm64 instruction that has a word offset of `bits` bits. */
static uint64_t
arm64_target(uint64_t vaddr, uint32_t offset, unsigned bits)
{
	uint64_t sign = (uint64_t)1 << (bits - 1);

	return (vaddr + 4 * (((offset & (2 * sign - 1)) ^ sign) - sign));
}

static struct instruction
arm64_decode(uint32_t word, uint64_t vaddr)
{
	for (size_t i = 0; i < nitems(arm64_forms); i++) {
		unsigned bits = arm64_forms[i].offset_bits;

		if ((word & arm64_forms[i].mask) != arm64_forms[i].value)
			continue;
		return ((struct instruction){ .kind = arm64_forms[i].kind,
		    .size = 4,
		    .is_indirect = bits == 0,
		    .target = bits == 0 ?
			0 :
			arm64_target(vaddr, word >> arm64_forms[i].offset_shift,
			    bits) });
	}
	return ((struct instruction){ .kind = INSTRUCTION_OTHER, .size = 4 });
}

bool
instruction_decode(const struct elf_layout *layout, const uint8_t *bytes,
    size_t size, uint64_t vaddr, struct instruction *instruction)
{
	struct cursor word = cursor_on(bytes, size, false);

	if (layout->machine == MACHINE_X86)
		return (x86_decode(layout->word_size == 8, bytes, size, vaddr,
		    instruction));
	*instruction = arm64_decode(cursor_get32(&word), vaddr);
	return (!word.overrun);
}
