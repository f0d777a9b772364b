# shellcheck shell=sh disable=SC2119
# The profiles, samples and streams of libpmcimage, through tests/analyses.c.

LINES=0x2 ADDRESSES=0x4 KERNEL_MODE=0x100 INVERT=0x400
BY_JAIL=0x200000 BY_ALL=0xff0000

# ask ACTION [NAME=VALUE]...: about the file log.
ask() {
	action=$1
	shift
	run 0 analyses "$action" log "$ROOT" "$@"
}

# selects COUNT [NAME=VALUE]...: a profile, the samples and a stream all have so many.
selects() {
	count=$1
	shift
	ask profile "$@"
	has err ": $count samples,"
	ask samples "$@"
	has_lines out "$count"
	ask stream "$@"
	has_lines out "$count"
}

test_a_profile_has_the_known_stacks_of_each_case() {
	cases | while read -r name folder status; do
		[ "$status" = 0 ] || continue
		run 0 analyses profile "$TOP/testdata/cases/$name.pmclog" "$TOP/testdata/roots/$folder" jobs=3
		awk '{ n = $NF; sub(/ [0-9]*$/, ""); sum[$0] += n } END { for (s in sum) print s, sum[s] }' out |
			are_those_of "$name"
	done
}

test_every_selector() {
	server | mklog >log
	selects 63
	selects 3 pid=2
	selects 4 tid=11
	selects 14 cpu=1
	selects 48 'processes=i*'
	selects 16 'threads=irq*'
	selects 49 flags=$KERNEL_MODE
	selects 60 pid=2 flags=$INVERT
	selects 63 events=0x3c
	selects 0 pid=99
	has err '63 samples'
	{ opening time=0 && echo callchain time=500000 step=1000000 count=9; } | mklog >log
	selects 3 from=2 to=5
}

test_events_are_not_summed() {
	two_events | mklog >log
	ask top
	printf '%s\n' '400 400 leaf_a' '300 300 leaf_b' '100 100 parse' '0 800 main' | is out
	ask profile events=INSTRUCTIONS
	has err 'instructions: 400 samples, 400 named, 0 unselected, 800 of others'
	has out 'main;leaf_a 50'
	ask samples
	cut -d ' ' -f 1 out | uniq -c | awk '{ print $1, $2 }' >counts
	printf '%s\n' '800 cycles' '400 instructions' | is counts
}

test_samples_of_different_rates_are_weighted() {
	{ leaves 1000 3 0 | mklog && leaves 5000 0 1 | mklog; } >log
	ask top
	printf '%s\n' '5000 5000 leaf_b' '3000 3000 leaf_a' '0 8000 main' | is out
}

test_each_unnamed_sample_has_a_cause() {
	strays | mklog >log
	ask profile
	is err <<-END
		cycles: 31 samples, 1 named, 0 unselected, 0 of others, weight 31
		8+1 cause 2: - is in no mapped file
		4+0 cause 3: /lib/absent.so was not found
		2+1 cause 4: /bin/pie has no symbol for the address
		16+0 cause 1: - has no address
	END
}

test_lines_and_inlined_calls() {
	{ opening && pie 1 /bin/pie 0x5000000 && echo callchain flags=1 pid=1 pcs=leaf_b,compute.2; } |
		mklog >log
	ask profile flags=$LINES
	matches out '^compute@app.c:28;mix@[^;]*[0-9];scramble@.*;leaf_b@'
	ask profile flags=$ADDRESSES
	matches out '^compute@app.c:28;mix@[^;]*i;scramble@.*i;leaf_b@.*[0-9] 1$'
}

test_options_that_a_log_cannot_meet() {
	{ opening tsc_freq=0 && echo callchain; } | mklog >log
	for action in profile samples stream; do
		run 65 analyses $action log "$ROOT" events=misses
		has err 'lacks an event'
		run 65 analyses $action log "$ROOT" from=1
		has err 'has no clock rate'
		run 65 analyses $action log "$ROOT" jails=www
		has err 'does not record which jail'
		run 65 analyses $action log "$ROOT" from=2 to=1
		has err 'is after'
		run 65 analyses $action log "$ROOT" flags=0x40000000
		has err 'needs a newer release'
	done
	ask samples
	has out ' nan|'
	ask stream tsc_freq=1000
	has out ' 2.000|'
}

# A shell forks, and its child becomes /bin/pie. The file has the samples first, and backwards.
fork_and_exec() {
	cat <<-END
		$(opening time=7000000 step=1)
		$(symbols /bin/pie 0x5000000)
		callchain time=9500000 flags=1 pid=2 tid=20 cpu=1 pcs=leaf_a
		callchain time=8250000 pid=2 tid=20 cpu=3
		proc_create time=7000100 pid=1 text=sh
		map_in pid=1 start=0x100000 text=/lib/libc.so.7
		map_in pid=1 start=0x200000 text=/bin/sh
		procfork time=8000000 pid=1 child=2
		thr_create pid=2 tid=20 text=worker
		procexec time=9000000 pid=2 dynaddr=0x5000000 text=/bin/pie
	END
}

test_samples_and_labels_have_the_names_of_their_moment() {
	fork_and_exec | mklog >log
	for action in samples stream; do
		ask $action
		is out <<-END
			cycles 1.250|/bin/sh|sh|worker||2|20|3| [unknown]
			cycles 2.500|/bin/pie|pie|pie||2|20|1|user leaf_a
		END
	done
	ask profile flags=$BY_ALL step=0.5
	is out <<-END
		2.500|/bin/pie|pie|pie||2|20|1|user leaf_a 1
		1.000|/bin/sh|sh|worker||2|20|3| [unknown] 1
	END
	ask profile flags=$BY_JAIL
	has out '0.000|||||0|0|0| leaf_a 1'
}

test_json_has_the_same_context() {
	fork_and_exec | mklog >log
	run 0 pmclog-json log --context --numbers
	jq -c 'select(.pc) | [.seconds, .process, .thread]' out >found
	printf '%s\n' '[2.5,"pie","pie"]' '[1.25,"sh","worker"]' | is found
	{ opening tsc_freq=0 && echo 'proc_create pid=1 text=a"b' && echo callchain pid=1; } | mklog >log
	run 0 pmclog-json log --context
	has out '"seconds": null, "process": "a\"b", "thread": null'
}

# A kernel of ABI 3 starts its log at 0.6 s past a second, and samples each 0.1 s for 3 s.
wrapped_stamps() {
	awk 'BEGIN {
		for (i = 0; i <= 30; i++) {
			tenths = 6 + i
			time = sprintf("time=%d%09d", 1500000000 + tenths / 10, tenths % 10 * 1e8 % 2^28)
			print (i > 0 ? "callchain pid=" i % 2 " " time : "initialize abi=3 cputype=0x98 " time)
		}
	}'
}

test_the_seconds_of_abi_3_are_restored() {
	wrapped_stamps | mklog >once
	cat once once >log
	awk 'BEGIN { for (i = 0; i < 60; i += 2) printf "%.3f\n", (i % 30 + 1) / 10 }' >expected
	for action in samples stream; do
		ask $action pid=1 memory=400
		sed 's/^[^ ]* //; s/|.*//' out | is expected
	done
	run 0 pmclog-json log --context --pid 1 --jobs 2
	jq -r '.seconds // empty' out | cut -c 1-5 | is expected
}

# two_buffers: each of two CPUs hands in 100 samples at a time, 20 times.
two_buffers() {
	opening time=0 step=0
	pie 1 /bin/pie 0x5000000
	for turn in $(seq 20); do
		echo "callchain time=${turn}00000 step=1000 count=100 flags=1 pid=1 pcs=leaf_a"
		echo "callchain time=${turn}00500 count=100 flags=1 pid=1 cpu=1 pcs=leaf_b"
	done
}

test_a_stream_sorts_within_its_memory_and_counts_what_is_late() {
	two_buffers | mklog | gzip >log
	awk 'BEGIN { for (i = 0; i < 2000; i++) print "leaf_a\nleaf_b" }' >expected
	ask stream memory=40000
	sed 's/.* //' out | is expected
	has err '1 parts, 4000 samples, 0 late, 0 lost'
	ask stream memory=2000
	has_lines out 4000
	matches err ' [1-9][0-9]* late, 0 lost'
}

test_a_stream_reads_past_flaws_and_names_what_is_no_log() {
	{ leaves 1000 300 100 && echo dropnotify dropped=7 && echo callchain; } | mklog >whole
	head -c $(($(wc -c <whole) - 4)) whole >log
	ask stream
	has_lines out 400
	has err '7 dropped, 1 flaws'
	run 65 analyses stream "$ROOT/bin/pie" "$ROOT"
	has err 'not a hwpmc log'
	run 65 analyses stream /dev/null "$ROOT"
	has err 'is empty'
	run 65 analyses stream absent "$ROOT"
}

test_a_stream_gives_samples_while_its_pipe_is_open() {
	mkfifo pipe
	analyses stream pipe "$ROOT" delay=0.05 >out 2>err &
	exec 3>pipe
	send "$(leaves 1000 2 0)"
	await grep -q leaf_a out
	send 'callchain flags=1 pid=1 pcs=leaf_b'
	await grep -q leaf_b out
	exec 3>&-
	wait $! || fail "it exited with status $?"
	has_lines out 3
}
