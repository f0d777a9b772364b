# shellcheck shell=sh
# An archive refuses what its log refused, and says why in the same words.
. "$TOP/tests/recording.sh"

SECOND=1000000000

# view FILE [OPTION]...: the stacks and the warnings.
view() {
	run 0 pmcgraph -f folded "$@"
	sort out
	grep warning err | sed "s|^pmcgraph: warning: $1: ||" | sort
}

# archive_agrees [OPTION]...: also when it is packed again, or filtered. What the log
# gives is left in the file expected.
archive_agrees() {
	view log "$@" >expected
	run 0 pmclog-archive log "$@" -o first.tar
	run 0 pmclog-archive first.tar -o second.tar
	cmp first.tar second.tar
	run 0 pmclog-filter first.tar --user -o filtered.tar
	view first.tar | is expected
	view filtered.tar | is expected
	tar -tf first.tar >members
}

# A log of the program gcc5, and a root with another build in its place. The leaves are
# the from_header and the helper of twin.c.
stale() {
	mklog >log <<-END
		$(opening)
		$(form gcc5)
		callchain flags=1 pid=1 pcs=0x5000330,twin.1,_start.3 count=20
		callchain flags=1 pid=1 pcs=0x5000340,twin.2,_start.3 count=20
		callchain flags=1 pid=1 pcs=0x5000340,both.1,_start.4 count=20
	END
	mkdir -p stale/bin
	cp "$FORMS/bin/gcc-lto" stale/bin/gcc5
}

test_a_stale_file_is_not_packed_and_the_right_one_can_come_later() {
	needs_dwarf_5
	stale
	archive_agrees -r stale
	has expected 'stale/bin/gcc5 is a stale build'
	lacks members gcc5
	view first.tar -r "$FORMS" >later
	has later "_start;both;helper 20"
	lacks later warning
}

test_the_right_file_behind_a_stale_one_is_packed() {
	needs_dwarf_5
	stale
	archive_agrees -r stale -r "$FORMS"
	has expected "_start;both;helper 20"
	tar -xOf first.tar pmckit-archive/files/1-gcc5 | cmp - "$FORMS/bin/gcc5"
}

# The file is newer than the first of two joined logs, which cannot confirm it.
test_a_file_that_only_one_of_two_logs_accepts() {
	cp "$ROOT/bin/pie" pie
	for start in 1577880000 $(($(date +%s) + 100)); do
		printf '%s\n' "$(opening "sec=$start")" "$(symbols /bin/pie 0x5000000)" \
			"procexec pid=2 dynaddr=0x5000000 text=$PWD/pie" \
			'callchain flags=1 pid=2 pcs=leaf_a' closelog | mklog
	done >log
	archive_agrees -r /
	has expected 'leaf_a 1'
	has expected 'pie+0x1354 1'
	has expected 'it was modified after the recording began'
}

test_a_refused_debug_file() {
	cp -R "$ROOT" root
	cp root/bin/other "$(find root -name split.debug)"
	printf '%s\n' "$(opening)" "$(pie 1 /bin/pie 0x5000000)" \
		'procexec pid=1 dynaddr=0x5000000 text=/bin/split' \
		'callchain flags=1 pid=1 pcs=leaf_b' | mklog >log
	archive_agrees -r root
	has expected 'is not used as a debug file'
}

# compiler START [LINE]...: pid 7 runs compiled code for the log's first five minutes.
compiler() {
	mkdir jit
	echo '70001000 20 f' >jit/perf-7.map
	start=$1
	shift
	printf '%s\n' "$(opening tsc_freq=$SECOND "sec=$start")" 'procfork pid=1 child=7' \
		'callchain flags=1 pid=7 pcs=0x70001010' "sysexit pid=7 time=$((300 * SECOND))" \
		"$@" | mklog >log
}

test_a_jit_file_that_is_too_old_and_the_right_one_later() {
	compiler 1577880000
	touch -d 2019-01-01T00:00:00Z jit/perf-7.map
	archive_agrees --jit-dir jit
	has expected 'the file was written before'
	lacks members perf-7.map
	touch jit/perf-7.map
	view first.tar --jit-dir jit >later
	has later 'f 1'
	lacks later perf-7.map
}

test_another_users_jit_file() {
	needs_root
	compiler 1577880000
	chown 4242 jit/perf-7.map
	archive_agrees --jit-dir jit
	has expected 'it belongs to another user (uid 4242)'
	lacks members perf-7.map
}

test_a_jit_file_in_place_that_a_later_process_wrote() {
	compiler $(($(date +%s) - 200)) 'procfork pid=1 child=7' \
		'callchain flags=1 pid=7 pcs=0x70001010 count=2'
	chmod 1777 jit
	touch -d 2037-01-01T00:00:00Z jit/perf-7.map
	archive_agrees --jit-dir jit
	has expected 'f 2'
	has expected '[unknown] 1'
}
