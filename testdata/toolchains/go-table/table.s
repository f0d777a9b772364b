# A program with no symbols, and a table of functions in the form of Go 1.20.
# main.work has 32 bytes, on lines 10 and 12 of main.go. Bytes 8 to 23 are
# main.mix, inlined, on line 5. main.main has the next 16 bytes, on line 20.
	.text
	.globl _start
_start:	.fill 48, 1, 0x90

	.section .gopclntab, "a"
header:	.long 0xfffffff1
	.byte 0, 0, 1, 8
	.quad 2, 1, _start
	.quad names - header, units - header, files - header
	.quad programs - header, index - header
names:
work:	.asciz "main.work"
mix:	.asciz "main.mix"
main:	.asciz "main.main"
	.balign 4
units:	.long 0
files:	.asciz "/src/main.go"

# Each step is a change of the value, in zigzag form, and a length.
programs:	.byte 0
file:	.byte 2, 32, 0
lines:	.byte 22, 8, 9, 16, 14, 8, 0
calls:	.byte 0, 8, 2, 16, 1, 8, 0
line:	.byte 42, 16, 0

	.balign 8
index:	.long 0, first - index, 32, second - index, 48, 0
first:	.long 0, work - names, 0, 0, 0, file - programs, lines - programs, 3, 0, 9
	.byte 0, 0, 0, 4
	.long 0, 0, calls - programs
	.long -1, -1, -1, tree - trees
second:	.long 32, main - names, 0, 0, 0, file - programs, line - programs, 0, 0, 19
	.byte 0, 0, 0, 0

	.section .rodata
trees:	.long 0
tree:	.long 0, mix - names, 0, 4

	.data
module:	.quad header, names
	.fill 20, 8, 0
	.quad _start
	.fill 17, 8, 0
	.quad trees
	.fill 7, 8, 0
