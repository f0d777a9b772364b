# shellcheck shell=sh
# Files of another build or machine.

test_a_build_id_that_differs_withholds_names() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		$(note "build-id=$(build_id "$ROOT/bin/pie") /bin/pie")
		callchain flags=1 pid=1 pcs=leaf_a
		$(note "build-id=0123456789abcdef /bin/pie")
		$(pie 2 /bin/pie 0x5000000)
		callchain flags=1 pid=2 pcs=leaf_a count=2
	END
	printf '%s\n' 'leaf_a 1' 'pie+0x1354 2' | stacks_are -q
	has err "warning: $ROOT/bin/pie is a stale build and is not used"
	gzip <log | run 0 pmclog-stat -R - -r "$ROOT" -T
	has out 'Samples: 3 (100.0%) , 2 unresolved'
}

test_a_later_root_may_have_the_build() {
	mkdir -p stale/bin
	cp "$ROOT/bin/other" stale/bin/pie
	mklog >log <<-END
		$(opening)
		$(note "build-id=$(build_id "$ROOT/bin/pie") /bin/pie")
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a
	END
	run 0 pmcgraph log -f folded -r stale -r "$ROOT"
	echo 'leaf_a 1' | is out
}

# with_kernel_id ID: a log after the header of record-header, in which the third
# text of 64 bytes is that.
with_kernel_id() {
	{
		head -c 144 "$TOP/testdata/cases/record-header.pmclog"
		printf '%s' "$1" | dd bs=64 conv=sync 2>/dev/null
		head -c 8 /dev/zero
		printf '%s\n' "$(opening)" "$(kernel)" 'callchain pcs=fork_exit' | mklog
	} >log
	run 0 pmcgraph log -f folded -r "$ROOT"
}

test_the_header_gives_the_kernels_build_id() {
	with_kernel_id "$(build_id "$ROOT/boot/kernel/kernel" | tr a-f A-F)"
	has out fork_exit
	with_kernel_id 00112233445566778899aabbccddeeff00112233
	lacks out fork_exit
	has err 'is another build: the log gives another build id'
	gzip <log | run 0 pmclog-stat -R - -r "$ROOT" -T
	has err "WARNING: Cannot open \"/boot/kernel/kernel\": $ROOT/boot/kernel/kernel is another build"
}

test_a_32_bit_file_cannot_lie_above_4_gib() {
	mklog >log <<-END
		$(opening)
		$(library 1 /lib/libwork.so.1 0x800000000)
		callchain flags=1 pid=1 pcs=lib_work
	END
	run 0 pmcgraph log -r "$TOP/testdata/roots/i386"
	has err 'is for another architecture'
}

test_with_no_cpu_type_the_kernels_address_tells_the_machine() {
	mklog >log <<-END
		$(opening cputype=0x400)
		$(kernel)
		$(library 1 /lib/libwork.so.1 0x800000000)
		callchain flags=1 pid=1 pcs=lib_work
	END
	run 0 pmcgraph log -r "$TOP/testdata/roots/arm64"
	has err 'is for another architecture'
}
