# shellcheck shell=sh
# The notes that a recorder on Linux writes, in logs that are told.

# linux TEXT: a kernel that starts there, with a module, and three samples.
linux() {
	cat <<-END
		initialize cputype=0x400 tsc_freq=1000000000
		$(note "system=Linux arm64 6.1.0-13-arm64")
		pmcallocatedyn flags=0x180 text=cycles
		$(note "mapping=-1 0x8000000000000000 0xffffffffffffffff 0x8000000000000000 [kernel]")
		$(note "mapping=-1 ${1}0000 ${1}8000 0x0 [kernel]")
		$(note "mapping=-1 0xffff800001000000 0xffff800001000100 0x40 [ext4]")
		$(note "mapping=7 0x7000 0x9000 0x0 [vdso]")
		$(note "symbol=0x100 0x200 [kernel] vfs_read")
		$(note "symbol=0x40 0x140 [ext4] ext4_read")
		$(note "symbol=0x800 0x810 [vdso] <time>")
		callchain pid=7 pcs=0xffff800001000000,${1}0200,0x7800 count=2
		callchain pid=7 pcs=${1}0200
	END
}

test_images_with_no_file_have_the_noted_names() {
	linux 0xffff80000800 | mklog >log
	stacks_are <<-END
		<time>;vfs_read;ext4_read 2
		[kernel]+0x200 1
	END
	has err '1 sample in [kernel]: the recorder found no name for the address'
	lacks err hint
	run 0 pmclog-info log --json
	jq -c '.logs[0] | [.system, .release, .architecture, .dropped, .missing_images]' out >facts
	echo '["Linux","6.1.0-13-arm64","arm64",0,[]]' | is facts
	for format in flame top tree dot pprof firefox callgrind; do
		graph -f $format -o picture
	done
	graph --annotate vfs_read
	pmcstat -m pcs
	pmcstat -G - -g
	has out vfs_read
}

test_two_boots_are_summed_and_keep_their_own_symbols() {
	linux 0xffff80000800 | mklog >log
	{ linux 0xffff80000900 && note "symbol=0x200 0x300 [kernel] only_later"; } | mklog >later
	graph later --rows 0
	rows_are <<-END
		66.67% 4 66.67% 4 [ext4] ext4_read
		16.67% 1 16.67% 1 [kernel] [kernel]+0x200
		16.67% 1 16.67% 1 [kernel] only_later
		0.00% 0 66.67% 4 [vdso] <time>
		0.00% 0 66.67% 4 [kernel] vfs_read
	END
}

# The code of /bin/pie is at offset 0x350, and is linked at 0x1350.
test_a_part_of_a_file_is_placed_by_its_offset_and_so_in_an_archive() {
	mklog >log <<-END
		$(opening)
		$(symbols /bin/pie 0x6000000)
		$(note "mapping=1 0x6001000 0x6002000 0x0 /bin/pie")
		$(note "mapping=2 0x6001000 0x6002000 0x9000 /bin/pie")
		callchain flags=1 pid=1 pcs=leaf_a
		callchain flags=1 pid=2 pcs=leaf_a count=2
	END
	run 0 pmclog-archive log -r "$ROOT" -o packed.tar
	for source in "log -r $ROOT" packed.tar; do
		# shellcheck disable=SC2086 # it has several words
		run 0 pmcgraph $source -f folded
		has out 'leaf_a 1'
		has err '2 samples in /bin/pie'
	done
	run 0 pmclog-json log --pid 1
	has out 'mapping=1 '
	lacks out 'mapping=2 '
}

test_a_malformed_note_is_skipped() {
	mklog >log <<-END
		$(opening)
		$(note "mapping=1 0x2000 0x1000 0x0 [a]")
		$(note "mapping=1 0x1000 0x2000 [a]")
		$(note "mapping=4294967297 0x1000 0x2000 0x0 [a]")
		$(note "mapping=1 0x1000 0x10000000000000000 0x0 [a]")
		$(note "symbol=0x0 0x1000 [a] wrong")
		$(note "overwritten=-1")
		$(note "overwritten=5 more")
		callchain flags=1 pid=1 pcs=0x1800
	END
	echo '[unknown] 1' | stacks_are
	run 0 pmclog-info log
	lacks out overwritten
}

# The CRC-32 of "1000 20 mine" and a line end is gzip's.
test_a_noted_jit_file_serves_while_it_is_the_one_that_was_written() {
	mkdir -p root/tmp
	echo '1000 20 mine' | tee root/tmp/other >root/tmp/perf-1.map
	crc=$(gzip <root/tmp/other | tail -c 8 | od -A n -t x1 -N 4 | awk '{ print "0x" $4 $3 $2 $1 }')
	mklog >log <<-END
		$(opening)
		$(note "jit-file=7 13 $crc /tmp/perf-1.map")
		$(note "jit-file=8 13 $crc /tmp/other")
		callchain flags=1 pid=7 pcs=0x1010
		callchain flags=1 pid=8 pcs=0x1010 count=2
	END
	echo '2000 20 later' >>root/tmp/perf-1.map
	printf '%s\n' 'mine 1' '[unknown] 2' | stacks_are -r root
	echo '1000 20 of another process' >root/tmp/perf-1.map
	echo '[unknown] 3' | stacks_are -r root
	has err 'warning: cannot read symbols from '
	has err 'perf-1.map: it is no longer the file that the process wrote'
	echo '[unknown] 3' | stacks_are
	has err 'warning: cannot read symbols from '
	has err '/tmp/perf-1.map: No such file'
}

test_a_logged_build_id_outweighs_false_return_addresses() {
	for id in '' "$(build_id "$ROOT/bin/pie")"; do
		mklog >log <<-END
			$(opening)
			$(note "build-id=$id /bin/pie")
			$(pie 1 /bin/pie 0x5000000)
			callchain flags=1 pid=1 pcs=leaf_a,leaf_b+1,parse+1,compute+1,walk+1,main+1,_start+1 count=10
		END
		graph
		if [ -z "$id" ]; then has err stale; else lacks err stale; fi
	done
}
