# Functions of 16 bytes each, which clang's DWARF has only as labels.
	.text
	.p2align 4
	.globl first_label
	.hidden first_label
first_label:
	.fill 15, 1, 0x90
	ret

unwound_label:
	.cfi_startproc
	.fill 4, 1, 0x90
inner_label:
	.fill 7, 1, 0x90
	ret
	.cfi_endproc
	.fill 4, 1, 0xcc

last_label:
	.fill 15, 1, 0x90
	ret
