# shellcheck shell=sh
# pmclog-ring.

# fact LOG KEY
fact() {
	pmclog-info "$1" -r "$ROOT" --json | jq -r "[.logs[].$2] | add"
}

# start_ring [OPTION]...: it reads what is written to descriptor 3, and has read
# the start of a log.
start_ring() {
	mkfifo pipe
	pmclog-ring "$@" <pipe >out 2>err &
	ring=$!
	trap 'kill -9 $ring 2>/dev/null || true' EXIT
	exec 3>pipe
	{ opening && pie 1 /bin/pie 0x5000000; } >story
	send 'userdata count=50000'
}

end_ring() {
	exec 3>&-
	wait "$ring"
}

# folded LOG [OPTION]...
folded() {
	run 0 pmcgraph -r "$ROOT" -f folded "$@"
	sort out
}

# same_window SEED [OPTION]...
same_window() {
	{ opening time=0 && "$TOP/tests/traffic" "$1" 120000; } | mklog >log
	shift
	run 0 pmclog-ring log -o cut "$@"
	from=$(pmclog-json cut | jq -r 'select(.type == "callchain").tsc' | head -n 1)
	[ "$from" -gt 10000000 ] || fail "the window starts at $from"
	for name in log cut; do
		pmclog-json $name --sort --symbols -r "$ROOT" | jq -c --argjson from "$from" \
			'select(.type == "callchain" and (.tsc | tonumber) >= $from) | del(.time)' >$name.all
	done
	[ "$(wc -l <cut.all)" -gt 300 ] || fail "few samples are left"
	is cut.all <log.all
	folded log --split process,thread --from "${from}t" >wanted
	folded cut --split process,thread | is wanted
	[ $(($(fact cut samples) + $(fact cut overwritten))) = "$(fact log samples)" ] ||
		fail "samples are not accounted for"
	pmclog-json cut | jq -r .tsc | sort -nc
}

report "a ring is the log cut to its window, by size" same_window 1 --size 256K
report "and by time" same_window 2 --keep 200ms
report "and by both" same_window 3 --keep 100000t --size 1M

test_the_window_is_the_time_before_the_newest_sample() {
	mklog >log <<-END
		$(opening time=0 sec=1000000000 step=1000)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 time=1000000 pcs=leaf_a count=1
		callchain flags=1 pid=1 pcs=leaf_a count=500
		dropnotify dropped=7
		callchain flags=1 pid=1 time=61000000 cpu=1 pcs=leaf_b
		callchain flags=1 pid=1 time=58999999 pcs=leaf_a
		callchain flags=1 pid=1 time=59000000 pcs=leaf_b
		callchain flags=1 pid=1 time=60500000 pcs=leaf_b
		dropnotify dropped=2
	END
	run 0 pmclog-ring --keep 2s -o cut <log
	is err <<-END
		pmclog-ring: wrote cut: 3 samples in 2.00 s; older samples overwritten: 502
		  CPU 0: 2 samples, up to 500.0 ms before the end
		  CPU 1: 1 sample, up to the end
	END
	folded cut >stacks
	echo 'leaf_b 3' | is stacks
	run 0 pmclog-info cut -r "$ROOT"
	has out 'start         2001-09-09T01:47:39Z'
	has out 'length        2.00 s'
	has out 'dropped       2'
	has out 'overwritten   502 older samples'
	run 0 pmclog-ring --keep 1s -o again cut
	[ "$(fact again overwritten)" = 503 ] || fail "a ring's count is lost in a ring"
}

# kept: the paths and names in the ring of the file log.
kept() {
	run 0 pmclog-ring log -o cut --keep 1s
	pmclog-json cut | jq -r '.pathname // .tdname // .note // empty' | sort >kept
	sort | is kept
}

test_old_records_stay_only_for_the_living_and_the_sampled() {
	mklog >log <<-END
		$(opening)
		$(note "build-id=01 /quiet")
		$(note "build-id=02 /dead")
		$(note "symbol=0x10 0x20 [kernel] f")
		procexec pid=1 text=/quiet
		procexec pid=2 text=/dead
		$(note "mapping=2 0x1000 0x2000 0x0 [vdso]")
		thr_create pid=2 tid=20 text=of the dead
		sysexit pid=2
		procexec pid=3 text=/replaced
		procexec pid=3 text=/parent
		map_in pid=3 start=0x10000 text=/inherited
		procfork pid=3 child=4
		map_in pid=3 start=0x20000 text=/too-late
		sysexit pid=3
		map_in pid=4 start=0x30000 text=/unmapped
		map_out pid=4 start=0x2f000 end=0x34000
		map_in pid=4 start=0x40000 text=/hidden
		map_in pid=4 start=0x40000 text=/on-top
		thr_create pid=4 tid=40 text=renamed
		thr_create pid=4 tid=40 text=living
		thr_create pid=4 tid=41 text=ended
		thr_exit tid=41
		procexec pid=5 text=/sampled-late
		thr_create pid=5 tid=50 text=its thread
		thr_exit tid=50
		sysexit pid=5
		callchain flags=1 pid=5 tid=50 time=9000000 pcs=0x1000
	END
	kept <<-END
		build-id=01 /quiet
		symbol=0x10 0x20 [kernel] f
		overwritten=0
		/quiet
		/parent
		/inherited
		/on-top
		living
		/sampled-late
		its thread
	END
}

# crowd SHAPE COUNT: so many short processes, threads or mappings, each sampled.
crowd() {
	opening
	pie 1 /bin/pie 0x5000000
	awk -v shape="$1" -v count="$2" 'BEGIN {
		for (i = 1; i <= count; i++) {
			pid = shape ~ /processes|chain/ ? i + 1 : 1
			parent = shape == "chain" ? i : 1
			start = sprintf("0x%x0000", 65536 + i)
			if (pid > 1)
				print "procfork pid=" parent, "child=" pid "\nproc_create pid=" pid, "text=pie"
			if (shape == "processes")
				print "userdata data=0x45544f4e text=build-id=01 /lib/" i \
				    "\nprocexec pid=" pid, "dynaddr=0x5000000 text=/bin/pie"
			if (shape ~ /processes|mappings/)
				print "map_in pid=" pid, "start=" start, "text=/lib/" i
			print "thr_create pid=" pid, "tid=" i, "text=worker"
			print "callchain flags=1 pid=" pid, "tid=" i, "pcs=leaf_a"
			if (shape == "mappings")
				print "map_out pid=1 start=" start, "end=" start "+0x4000" \
				    "\nmap_out pid=1 start=" start "+0x8000 end=" start "+0x9000"
			if (pid == 1)
				print "thr_exit tid=" i
			else
				print "sysexit pid=" (shape == "chain" ? parent : pid)
		}
	}'
}

# The peak if the system tells it, in KiB.
memory_of() {
	awk '/^VmHWM/ { print $2 }' "/proc/$1/status" 2>/dev/null || ps -o rss= -p "$1"
}

stays_flat() {
	export ASAN_OPTIONS=quarantine_size_mb=0:thread_local_quarantine_size_kb=0
	crowd "$1" 100000 | mklog >log
	start_ring --size 256K -o cut
	quarter=$(($(wc -c <log) / 4))
	head -c "$quarter" log >&3
	early=$(memory_of $ring)
	tail -c +$((quarter + 1)) log >&3
	late=$(memory_of $ring)
	end_ring
	[ "$late" -lt $((early + early / 8)) ] || fail "it grew from $early to $late KiB"
	[ "$(wc -c <./cut)" -lt 150000 ] || fail "its log is too large"
	folded cut >stacks
	echo "leaf_a $((100000 - $(fact cut overwritten)))" | is stacks
}

report "memory stays flat over 100,000 short processes" stays_flat processes
report "and where each forks the next" stays_flat chain
report "and over as many threads" stays_flat threads
report "and mappings" stays_flat mappings

test_a_signal_writes_a_log_and_spares_the_one_before() {
	start_ring -o cut.gz
	send 'callchain flags=1 pid=1 pcs=leaf_a count=3'
	kill -USR1 $ring
	await grep -q wrote err
	send 'callchain flags=1 pid=1 pcs=leaf_b'
	end_ring
	has err 'cut.gz is now '
	gzip -t cut.gz cut.1.gz
	folded cut.1.gz >stacks
	echo 'leaf_a 3' | is stacks
	folded cut.gz >stacks
	printf '%s\n' 'leaf_a 3' 'leaf_b 1' | is stacks
}

test_after_waits_for_late_samples() {
	start_ring -o cut --after 3600
	kill -USR1 $ring
	await is_blocked $ring
	send 'callchain flags=1 pid=1 pcs=leaf_a'
	end_ring
	[ "$(grep -c wrote err)" = 1 ] || fail "a log was written early"
	[ "$(fact cut samples)" = 1 ] || fail "the late sample is missing"
}

test_after_writes_its_log_with_no_more_input() {
	start_ring -o cut --after 0.2
	send 'callchain flags=1 pid=1 pcs=leaf_a'
	kill -USR1 $ring
	await test -e cut
	[ "$(fact cut samples)" = 1 ] || fail "the sample is missing"
	end_ring
}

test_input_goes_on_while_a_log_waits_to_be_written() {
	mkfifo slow
	start_ring -o slow
	send 'callchain flags=1 pid=1 pcs=leaf_a'
	kill -USR1 $ring
	echo 'callchain flags=1 pid=1 pcs=leaf_b count=400000' >>story
	mklog <story | tail -c +$(($(wc -c <whole) + 1)) | timeout 60 cat >&3
	# shellcheck disable=SC2094 # the FIFO is held open between the two logs
	exec 4<slow 3>&- 5>slow
	cat <&4 5>&- >both &
	wait "$ring"
	exec 5>&-
	wait
	run 0 pmclog-info both --json
	jq -c '[.logs[].samples] | [.[0] < 400000, .[1]]' out >counts
	echo '[true,400001]' | is counts
}

test_an_interrupt_ends_it_with_a_log() {
	for signal in INT TERM; do
		rm -f pipe whole cut
		start_ring -o cut
		send 'callchain flags=1 pid=1 pcs=leaf_a'
		kill -$signal $ring
		wait "$ring"
		[ "$(fact cut samples)" = 1 ] || fail "no log after SIG$signal"
	done
}

test_a_ring_that_never_wraps_holds_every_known_case() {
	cases | while read -r name tree status; do
		run "$status" pmclog-ring "$TOP/testdata/cases/$name.pmclog" -o "$name"
		run 0 pmcgraph "$name" -f folded -r "$TOP/testdata/roots/$tree"
		are_those_of "$name" <out
	done
}

test_joined_logs_are_laid_end_to_end() {
	for leaf in parse leaf_a leaf_b; do
		mklog <<-END
			$(opening time=0)
			$(pie 1 /bin/pie 0x5000000)
			callchain flags=1 pid=1 time=1000000 pcs=$leaf
			callchain flags=1 pid=1 time=2000000 pcs=$leaf
		END
	done >log
	run 0 pmclog-ring log --keep 2.5 -o cut
	has err '3 samples in 2 logs; older samples overwritten: 3'
	folded cut >stacks
	printf '%s\n' 'leaf_a 1' 'leaf_b 2' | is stacks
}

test_an_old_abi_and_stamps_that_stand_still_keep_the_last_to_come() {
	for start in 'abi=3 time=5000000000 step=7' 'abi=9 word_size=4 step=0'; do
		mklog >log <<-END
			initialize cputype=0x98 $start
			pmcallocate event=1
			map_in pid=1 start=0x5001000 text=/bin/pie32
			callchain flags=1 pid=1 pcs=0x10 count=9000
			callchain flags=1 pid=1 pcs=0x20 count=1000
		END
		run 0 pmclog-ring log --size 32K -o cut
		run 0 pmclog-print cut
		has out /bin/pie32
		has out 0x20
		lacks out ' 0x10'
		[ $(($(fact cut samples) + $(fact cut overwritten))) = 10000 ] || fail "$start"
	done
}

test_a_log_with_no_clock_rate_is_kept_by_size_unless_one_is_given() {
	printf '%s\n' 'initialize cputype=0x600 time=0 step=1000' 'callchain pcs=1 count=100' |
		mklog >log
	run 0 pmclog-ring log --keep 1s -o cut
	has err 'log: has no clock rate for --keep 1s'
	has err '100 samples'
	run 0 pmclog-ring log --keep 1s --tsc-freq 9000 -o cut
	has err '10 samples in 1.00 s'
}

test_what_will_not_do_is_refused_at_once() {
	run 64 pmclog-ring --size 1K
	has err '--size takes a size from 16K to 64G'
	run 64 pmclog-ring --after 5t
	run 66 pmclog-ring absent -o cut
	run 73 pmclog-ring "$DEMO" -o absent/cut
	cp "$DEMO" log
	run 73 pmclog-ring log -o log
	echo 'this is some text, and no log at all' >text
	run 65 pmclog-ring text -o cut
	run 0 pmclog-archive log -o log.tgz
	run 65 pmclog-ring log.tgz -o cut
	has err 'but an archive, which cannot be read as a stream'
	run 64 pmclog-ring log text -o cut
	has err "takes one log, but got 'log' and 'text'"
	run 65 pmclog-ring -o cut </dev/null
	has err 'standard input: '
	[ ! -e cut ] || fail "a log was written"
	head -c 5001 log | run 0 pmclog-ring -o cut
	run 0 pmclog-print cut
	is err </dev/null
}
