# Symbols as assembly and C libraries have them.
	.text
	.globl bare, bare_unwound
bare:				# no type and no size
	.fill 16, 1, 0x90
bare_unwound:
	.cfi_startproc
	.fill 16, 1, 0x90
	.cfi_endproc
	.type unexported, @function
unexported:
	.cfi_startproc
	.fill 16, 1, 0x90
	.cfi_endproc
	.size unexported, 16

	.globl labelled
	.type labelled, @function
labelled:
	.fill 8, 1, 0x90
again:	.fill 8, 1, 0x90
	.size labelled, 16

	.macro name symbol, type=@function
	.type \symbol, \type
	.size \symbol, 16
\symbol:
	.endm

	.globl __sys_release, old_release
	.weak release
	name __sys_release
	name release
	name old_release
	name rel
	.symver old_release, drop@OLD
	.fill 16, 1, 0x90

	.globl copy
	name copy, @gnu_indirect_function
	name choose_copy
	.fill 16, 1, 0x90
