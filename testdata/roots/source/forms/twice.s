# Two pages with calls at the same places, and a third with others.
	.text
	.macro page name, gap
	.balign 4096
	.type \name, @function
\name:
	.rept 4
	.fill \gap, 1, 0x90
	call _start
	.endr
	.size \name, . - \name
	.endm

	page first, 11
	page second, 11
	page third, 27
	.globl _start
_start:	ret
