# shellcheck shell=sh
# Frames that are in no file: above the entry point, in a signal, and in execve.

# As FreeBSD's rtld leaves it: a pointer to its own data.
ABOVE=0x8000033b8

# chains LINE...: process 1 runs /bin/pie under a kernel.
chains() {
	printf '%s\n' "$(opening)" "$(kernel)" "$(pie 1 /bin/pie 0x5000000)" \
		"$(library 1 /lib/libwork.so.1 0x7000000)" "$@" closelog | mklog >log
}

test_the_word_above_the_entry_point_is_no_frame() {
	chains "callchain flags=1 pid=1 pcs=leaf_a,main.4,_start.1,$ABOVE" \
		'callchain flags=1 pid=1 pcs=leaf_a,main.4,_start.1,1 count=2'
	echo '_start;main;leaf_a 3' | stacks_are
	echo 'pmcgraph: all 3 samples have a named function' | is err
	pmcstat -G -
	lacks out unknown
	pmcstat -a -
	has out "$ABOVE <unknown>"
	run 0 pmclog-print log -r "$ROOT" --symbols
	has out "$ABOVE [unknown]"
}

test_an_unknown_caller_of_another_function_stays() {
	chains "callchain flags=1 pid=1 pcs=leaf_a,main.4,$ABOVE" \
		'callchain flags=1 pid=1 pcs=lib_inner,lib_work.1,0x30' \
		'callchain flags=1 pid=1 pcs=_start,main.2'
	printf '%s 1\n' '[unknown];main;leaf_a' '[unknown];lib_work;lib_inner' 'main;_start' |
		stacks_are
}

test_without_the_program_only_a_pointer_into_rtld_is_dropped() {
	chains "callchain flags=1 pid=1 pcs=lib_inner,0x5001510,$ABOVE" \
		'callchain flags=1 pid=1 pcs=lib_inner,0x5001510,0x900000000 count=2'
	mkdir root
	cp -R "$ROOT/lib" "$ROOT/libexec" root
	ROOT=root
	printf '%s\n' 'pie+0x1510;lib_inner 1' '[unknown];pie+0x1510;lib_inner 2' | stacks_are
}

test_the_signal_trampoline_has_a_name() {
	chains 'callchain flags=1 pid=1 pcs=leaf_a,0x7ffffffff8a3,main.2' \
		'callchain flags=1 pid=1 pcs=leaf_b,0x3a2b1c0d92d3,main.2'
	printf '%s 1\n' 'main;[sigtramp];leaf_a' 'main;[sigtramp];leaf_b' | stacks_are --no-inlines
	lacks err 'outside every mapped file'
	for flag in -G -m; do
		pmcstat $flag -
		lacks out sigtramp
	done
	pmcstat -a -
	has out '0x7ffffffff8a3 <unknown> ??:0'
}

test_a_moved_trampoline_is_not_guessed_from_little() {
	chains 'callchain flags=1 pid=1 pcs=leaf_a,0x3a2b1c0d92d4,main.2' \
		'callchain flags=1 pid=1 pcs=leaf_a,0x3a2b1c0d92d3'
	printf '%s 1\n' 'main;[unknown];leaf_a' '[unknown];leaf_a' | stacks_are
}

# The entry point of rtld is 0x1320.
test_the_user_frame_inside_execve_is_of_the_next_program() {
	chains 'callchain pid=1 pcs=copyout,sys_read.1,0x900001320' \
		'callchain pid=1 pcs=copyout,sys_read.1,0x900001324 count=2' \
		'callchain pid=1 pcs=copyout,sys_read.1,leaf_a count=4' \
		'procexec pid=1 dynaddr=0x6000000 baseaddr=0x900000000 text=/bin/other'
	stacks_are <<-END
		[execve];sys_read;copyout 1
		[unknown];sys_read;copyout 2
		leaf_a;sys_read;copyout 4
	END
}
