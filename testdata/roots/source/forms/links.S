/*
 * Each way in which a call can lead to another function than it names. It is
 * built as a program, a module, and with -DLIBRARY. A label after a call is its
 * return address, and in_f lies in the body of f.
 */
#define BARE(name) .globl name; .type name, @function; name:
#define FRAMED(name) BARE(name) push %rbp; mov %rsp, %rbp; in_##name: nop
#define END(name) .size name, . - name
#define LEAF(name) BARE(name) in_##name: .rept 24; add $1, %rax; .endr; ret; END(name)
#define RETURN(name) pop %rbp; ret; END(name)

	.text
#ifdef LIBRARY
	LEAF(copy_fast)
	LEAF(length)

	.globl copy
	.type copy, @gnu_indirect_function
copy:	lea in_copy_fast(%rip), %rax
	ret
	END(copy)

	FRAMED(count)
	RETURN(count)

	FRAMED(sort)
	call *%rdi
sort_back:
	RETURN(sort)

	FRAMED(idle)
	RETURN(idle)
#else
	LEAF(leaf)
	LEAF(other_leaf)

	FRAMED(worker)
	.rept 24; add $1, %rax; .endr
	RETURN(worker)

	FRAMED(calls_leaf)
	call leaf
	RETURN(calls_leaf)

	FRAMED(calls_leaf_twice)
	call leaf
	call leaf
	RETURN(calls_leaf_twice)

	FRAMED(calls_copy)
	call copy
	RETURN(calls_copy)

	FRAMED(calls_length)
	call length
	RETURN(calls_length)

	FRAMED(calls_pointer)
	call *%rdi
	RETURN(calls_pointer)

	FRAMED(calls_nothing)
	RETURN(calls_nothing)

	BARE(jumps)
	jmp worker
	END(jumps)

	BARE(jumps_twice)
	test %edi, %edi
	jne jumps
	ret
	END(jumps_twice)

	BARE(no_frame)
	push %rbx
	call worker
no_frame_back:
	pop %rbx
	ret
	END(no_frame)

	BARE(__llvm_retpoline_r11)
	push %r11
	jmp *%r11
	END(__llvm_retpoline_r11)

	FRAMED(_start)
	call calls_leaf
after_calls_leaf:
	call calls_leaf_twice
after_calls_leaf_twice:
	call calls_copy
after_calls_copy:
	call calls_length
after_calls_length:
	call calls_pointer
after_calls_pointer:
	call calls_nothing
after_calls_nothing:
	call jumps
after_jumps:
	call jumps_twice
after_jumps_twice:
	call no_frame
after_no_frame:
	call __llvm_retpoline_r11
after_retpoline:
	call *%rdi
after_pointer:
	call copy
after_copy:
	call count
after_count:
	call sort
after_sort:
	call worker
after_worker:
	RETURN(_start)
#endif
