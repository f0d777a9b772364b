# shellcheck shell=sh
# The selectors. Each sample's leaf is its letter, and a second is 1000000 ticks.

machine() {
	mklog >log <<-END
		$(opening time=5000000 step=1 "$@")
		pmcallocatedyn pmcid=1 event=0xc0 text=instructions
		callchain pid=10 tid=100 cpu=0 pcs=0xa
		proc_create pid=10 text=sh
		thr_create pid=10 tid=100 text=sh
		procfork pid=10 child=11
		thr_create pid=11 tid=101 text=sh
		callchain time=6000000 pid=11 tid=101 cpu=1 flags=1 pcs=0xb
		callchain time=7000000 pid=11 tid=101 cpu=2 flags=1 pcs=0xc
		thr_create pid=11 tid=102 text=worker 1
		callchain time=7500000 pid=11 tid=102 cpu=3 pmcid=1 pcs=0xd
		procexec time=6500000 pid=11 text=/usr/bin/a-name-that-is-too-long-to-keep
		procfork time=8000000 pid=99 child=10
		callchain pid=10 tid=100 cpu=8 pmcid=1 flags=1 pcs=0xe
		callchain time=4999999 pid=12 cpu=0 pcs=0xf
	END
}

# takes LETTERS OPTION...: those are selected, and --invert selects the others.
takes() {
	letters=$1
	shift
	run 0 pmclog-print log --invert "$@"
	[ "$(printed)" = "$(echo abcdef | tr -d "$letters")" ] || fail "not $*: $(printed)"
	run 0 pmclog-print log "$@"
	[ "$(printed)" = "$letters" ] || fail "$*: $(printed)"
}

# The letters of the samples in the file out.
printed() {
	sed -n 's/^\.\.\. *0x//p' out | tr -d '\n'
}

test_by_ids() {
	machine
	takes bcd --pid 11
	takes aef --pid 12,10
	takes aef --pid 12 --pid ' 10, 5000'
	takes aef --pid "$(printf '10\n12\n')"
	takes ade --tid 100,102
	takes bcde --cpu 1-3,2,8
	takes '' --cpu 4-7
	has err 'log: selected 0 of 6 samples'
}

test_by_event_and_mode() {
	machine
	takes de -e instructions
	takes abcdef --event 0xc0,CYCLES
	takes adf --kernel
	takes bce --user
}

test_names_follow_forks_execs_and_reused_ids() {
	machine
	takes ab --process sh
	takes cd --process a-name-that-is-too-long-to-keep
	takes abcd --process 's?,a-*'
	takes '' --process name
	takes ab --thread sh --to 3
	takes c --thread 'a-name*'
	takes d --thread 'worker 1'
}

test_a_process_matches_the_other_links_of_its_program() {
	mklog >log <<-END
		$(opening)
		procexec pid=1 text=/bin/pgrep
		callchain pid=1 pcs=0xa
		procfork pid=1 child=2
		proc_create pid=2 text=pkill
		procexec pid=3 text=/bin/test
		callchain pid=3 pcs=0xb
		procexec pid=4 text=/bin/pgrep
		callchain pid=4 pcs=0xc
	END
	run 0 pmclog-print log --process pkill -r "$ROOT"
	expect "$(printed)" = a
	mkdir -p root/bin
	cp "$ROOT/bin/pie" root/bin/test
	ln root/bin/test root/bin/check
	cp root/bin/test root/bin/copy
	tar -cf root.tar -C root .
	for tree in root root.tar; do
		run 0 pmclog-filter log --process check -r $tree -o small
		run 0 pmclog-print small
		expect "$(printed)" = b
		run 0 pmclog-print log --process copy -r $tree
		expect "$(printed)" = ''
	done
}

test_a_process_of_an_old_log_is_named_by_its_program() {
	mklog >log <<-END
		initialize abi=3
		callchain pid=1 pcs=0xa
		map_in pid=1 start=0x400000 text=/sbin/init
		map_in pid=1 start=0x500000 text=/bin/data
		map_in pid=2 start=0x400000 text=/lib/libc.so.7
		map_in pid=2 start=0x500000 text=/bin/plugin
		callchain pid=2 pcs=0xb
	END
	run 0 pmclog-print log --process '*' --tid 0
	expect "$(printed)" = a
	has err 'does not record thread ids'
	run 0 pmclog-print log --process init --from 0
	expect "$(printed)" = a
	has err 'accurate only to one second'
}

test_by_time() {
	machine
	takes bcde --from 1
	takes af --to 1s
	takes abf --from 0 --to 1000001us
	takes cd --from 2000ms --to .05m
	takes d --from 2500000t --to 2500001t
	takes '' --from 9000000h
}

test_a_log_with_no_clock_rate_counts_in_ticks() {
	machine tsc_freq=0 cputype=0x601
	takes bcde --from 1000000
	has err 'has no clock rate, so --from 1000000 is in ticks'
	takes cde --from 1s --tsc-freq 2MHz
	takes cde --from 1 --tsc-freq 2e6
	for time in 1s 1.5; do
		run 64 pmclog-print log --to "$time"
		has err "has no clock rate for --to $time; give one with --tsc-freq"
	done
	run 0 pmcgraph log --user -e cycles
	has out '2 samples over 3000001 ticks'
	run 0 pmcgraph log --user -e cycles --tsc-freq 500k
	has out '2 samples over 6.00 s'
}

test_a_log_keeps_its_own_clock_rate() {
	machine
	takes bcde --from 1s --tsc-freq 2MHz
	has err 'has its own clock rate'
}

test_a_sample_must_pass_all() {
	machine
	takes c --pid 11 --user --cpu 2-3
	takes e --pid 10 -e instructions
}

test_a_profile_shows_the_event_with_most_selected_samples() {
	machine
	echo '[unknown] 2' | stacks_are --cpu 2-8
	has err 'showing instructions, which has the most selected samples'
	echo '[unknown] 4' | stacks_are -e cycles,instructions
	has err 'showing cycles'
	echo '[unknown] 2' | stacks_are -e cycles --invert
	echo '[unknown] 1' | stacks_are -e cycles --pid 12
	has err 'left out of 4 samples: 3 by --pid'
	run 65 pmcgraph log --pid 13 -o out.svg
	has err 'has no samples that match the selectors'
	expect ! -e out.svg
}

test_wrong_values_are_explained() {
	machine
	while IFS='|' read -r message option value; do
		run 64 pmclog-json log "$option" "$value" </dev/null
		has err "$message"
	done <<-'END'
		as in 0-3,8, not '3-1'|--cpu|3-1
		as in 0-3,8, not '65536'|--cpu|65536
		not '-1'|--pid|-1
		not '1 2'|--pid|1 2
		not '99999999999999999999'|--tid|99999999999999999999
		has an empty item|--process|a,,b
		takes a time such as 1.5s|--from|1,5
		takes a time such as 1.5s|--from|-1
		takes a time such as 1.5s|--to|1e99
		takes a frequency|--tsc-freq|0
		takes NUMBER=NAME|--event-name|cycles=5
		takes NUMBER=NAME|--event-name|5=
		has no event 'branches'|--event|cycles,branches
	END
	run 64 pmclog-json log --from 2 --to 1
	has err '--from 2 is after --to 1'
	run 64 pmclog-json log --invert
	has err '--invert needs a selector'
}
