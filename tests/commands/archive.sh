# shellcheck shell=sh
# pmclog-archive, and archives in place of logs.

# outputs LOG FOLDER [OPTION]...: what every command makes of it.
outputs() {
	log=$1 folder=$2
	shift 2
	mkdir "$folder"
	for command in 'pmcgraph -f flame' 'pmcgraph -f top --lines' 'pmcgraph -f folded' \
		'pmclog-print --symbols --lines' 'pmclog-json --symbols' pmclog-info \
		'pmclog-info --json'; do
		# shellcheck disable=SC2086 # a command and its options
		$command "$log" "$@" >"$folder/$command" 2>/dev/null ||
			echo "status $?" >>"$folder/$command"
	done
}

# same_without_root LOG STATUS [OPTION]...: the options may name root and jit.
same_without_root() {
	original=$1 status=$2
	shift 2
	outputs "$original" before "$@"
	run "$status" pmclog-archive "$original" "$@" -o archive
	rm -rf root jit
	outputs archive after
	diff -r before after
}

# packed_case NAME ROOT STATUS
packed_case() {
	cp -R "$TOP/testdata/roots/$2" root
	same_without_root "$TOP/testdata/cases/$1.pmclog" "$3" -r root
	grep -v '^status' 'after/pmcgraph -f folded' | are_those_of "$1"
}

cases | while read -r case machine status; do
	report "$case" packed_case "$case" "$machine" "$status"
done

# The library that is never sampled keeps the address after it from being its own.
story() {
	cp -R "$ROOT" root
	mkdir jit
	echo '70000000 20 compiled' >jit/perf-1.map
	echo '70000000 20 never sampled' >jit/perf-2.map
	mklog >log <<-END
		initialize cputype=0x98
		pmcallocate event=0x6a flags=0x280
		$(pie 1 /bin/pie 0x5000000)
		procexec pid=1 dynaddr=0x5000000 baseaddr=0x800000000 text=/bin/split
		map_in pid=1 start=0x60001000 text=/lib/plug_a.so
		map_in pid=1 start=0x90000000 text=/lib/a\x09b%41\xff.so
		callchain flags=1 pid=1 pcs=leaf_b,compute.2
		callchain flags=1 pid=1 pcs=0x60009000
		callchain flags=1 pid=1 pcs=0x70000010
		callchain flags=1 pid=1 pcs=0x90000010
	END
	printf '%s 1\n' 'compute;mix;scramble;leaf_b' '[unknown]' compiled 'a\x09b%41\xff.so+0x10' |
		sort >known
}

is_known() {
	run "${2:-0}" pmcgraph "$1" -f folded
	sort out | is known
}

test_it_holds_what_was_sampled_and_what_was_supplied() {
	story
	same_without_root log 0 -r root --jit-dir jit --event-name 0x6a=cycles --tsc-freq 1kHz
	has err 'packed the log and 2 of its 3 sampled images; not packed:'
	has 'after/pmcgraph -f top --lines' 'cycles: 4 samples over 9.00 s'
	is_known archive
	tar -tzf archive | sed 's/[0-9]*-\([sp]\)/\1/' >members
	printf 'pmckit-archive/%s\n' manifest log.pmclog files/split files/split.debug \
		files/perf-1.map | is members
	tar -xzOf archive pmckit-archive/manifest >manifest
	has manifest build_id=5151515151515151515151515151515151515151
	pmclog-filter archive -q --log-only | cmp - log
}

test_version_1_still_opens() {
	story
	is_known "$TOP/testdata/archives/version-1.tar.gz"
}

test_each_compression_a_pipe_and_packing_again() {
	story
	for pair in a.tar.xz:xz a.txz:xz a.tar.zst:zstd a.tbz:bzip2 a.tgz:gzip; do
		run 0 pmclog-archive log -r root --jit-dir jit -o "${pair%:*}"
		"${pair#*:}" -dc <"${pair%:*}" >plain
		is_known "${pair%:*}"
	done
	is_known plain
	# shellcheck disable=SC2002 # a pipe is the point
	cat plain | is_known -
	pmclog-archive a.txz -q | cmp - a.tgz
	tar -xf plain
	tar --format=pax -czf again ./pmckit-archive
	is_known again
}

test_this_machines_files_are_not_used_but_a_root_adds_to_it() {
	mkdir lib empty
	cp "$ROOT/lib/plug_a.so" lib
	printf '%s\n' "$(opening)" "map_in pid=1 start=0x5001000 text=$PWD/lib/plug_a.so" \
		'callchain flags=1 pid=1 pcs=0x50012e4' | mklog >log
	run 0 pmclog-archive log -r empty -o archive
	run 0 pmcgraph archive -f folded
	echo 'plug_a.so+0x2e4 1' | is out
	run 0 pmcgraph archive -f folded -r /
	echo 'plug_a_inner 1' | is out
}

test_debug_files_can_come_later() {
	story
	mkdir later
	mv root/usr later
	run 0 pmclog-archive log -r root --jit-dir jit -o archive
	run 0 pmcgraph archive -f folded
	lacks out leaf_b
	run 0 pmcgraph archive -f folded -r later
	sort out | is known
}

unpacked() {
	story
	pmclog-archive log -r root --jit-dir jit -q | tar -xzf -
}

test_a_changed_member_costs_its_names_aloud() {
	unpacked
	echo '70000000 20 tampered' >"$(echo pmckit-archive/files/*perf-1.map)"
	tar -cf archive pmckit-archive
	run 65 pmcgraph archive -f folded
	has out leaf_b
	lacks out tampered
	has err 'archive: the archive is cut short or damaged'
	has err 'warning: cannot read symbols from '
	has err 'jit/perf-1.map: its copy in the archive is damaged'
}

test_a_manifest_that_cannot_be_trusted_is_refused() {
	unpacked
	mv pmckit-archive/manifest manifest
	for pair in 's/version=1/version=2/:is of version 2, and this pmckit reads only version 1' \
		's/entry=0x/entry=0x1/:its manifest is damaged' '1,99d:its manifest is damaged'; do
		sed "${pair%%:*}" manifest >pmckit-archive/manifest
		tar -cf archive pmckit-archive
		run 65 pmcgraph archive
		has err "${pair#*:}"
	done
}

test_one_that_is_cut_anywhere_never_passes_for_whole() {
	story
	run 0 pmclog-archive log -r root --jit-dir jit -o archive
	size=$(wc -c <archive)
	for part in 1 2 3 4 5 6 7 8; do
		head -c $((size * part / 8 - 1)) archive >short
		run 65 pmcgraph short
		has err 'pmcgraph: short: '
	done
}

test_it_is_not_written_to_a_terminal() {
	on_terminal "pmclog-archive '$DEMO' || true"
	has out 'cannot write an archive to a terminal'
}
