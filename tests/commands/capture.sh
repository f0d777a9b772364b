# shellcheck shell=sh
# What is wrong with a capture, as pmclog-info and every view tell it.
. "$TOP/tests/readers.sh"

WHOLE=leaf_a,compute.1,main.2

# story LINE...: process 1 runs /bin/pie, and process 11 is the idle one.
story() {
	printf '%s\n' "$(opening step=1000)" "$(kernel)" 'proc_create pid=11 text=idle' \
		"$(pie 1 /bin/pie 0x5000000)" "$@" closelog
}

# user PCS COUNT
user() {
	echo "callchain flags=1 pid=1 pcs=$1 count=$2"
}

linux() {
	note 'system=Linux amd64 6.1'
}

problems_are() {
	run 0 pmclog-info log -r "$ROOT" --json </dev/null
	jq -r '.logs[].problems[].id' out >ids
	is ids
}

# every_view_says TEXT
every_view_says() {
	for view in '-f top' '-f tree' '-f dot' '-f callgrind' '-f firefox' '--by process' \
		'--callers .' '--annotate .' '--base log' '--jobs 3 --reverse -f tree'; do
		# shellcheck disable=SC2086 # options
		graph $view
		has out "warning: $1"
		has err "warning: $1"
	done
	graph -o out.pb
	has out.pb "warning: $1"
	graph -o out.svg
	sed -n 's/^<text class="warning".*>\(.*\)<\/text>$/\1/p' out.svg | tr '\n' ' ' >remarks
	has remarks "warning: $1"
	graph -f folded -q
	has err "warning: $1"
	lacks out warning
	for flags in '-G -' '-z 2 -G -' '-F -' -T; do
		# shellcheck disable=SC2086 # flags
		pmcstat $flags
		has err "WARNING: $1"
		lacks out "$1"
	done
	# shellcheck disable=SC2002 # the live view reads a pipe
	cat log | run 0 pmclog-stat -R - -T -r "$ROOT"
	has err "WARNING: $1"
	run 0 pmclog-info log -r "$ROOT" --json
	has out "$1"
}

is_sound() {
	problems_are </dev/null
	graph
	lacks out warning
	lacks err warning
}

test_broken_stacks_are_told_everywhere() {
	story "$(user $WHOLE 40)" "$(user leaf_a 30)" "$(user leaf_b,0x7fff0010,0x30 20)" \
		'callchain pid=1 pcs=copyout,sys_read.1,leaf_a count=10' | mklog >log
	echo broken-stacks | problems_are
	every_view_says 'stacks look broken: 60 of 100 (60.00%) end at their first user frame, most often in /bin/pie'
}

test_stacks_that_the_recorder_has_cut_are_marked_and_told_everywhere() {
	story "$(linux)" "$(user $WHOLE 80)" "$(user leaf_a,compute.1,0x1 20)" | mklog >log
	echo stacks-cut | problems_are
	every_view_says '20 of 100 samples (20.00%) lack their outer callers'
	printf '%s\n' 'main;compute;leaf_a 80' '[cut];compute;leaf_a 20' | stacks_are
	# hwpmc logs any word that a frame pointer leads to.
	story "$(user leaf_a,compute.1,0x1 20)" | mklog >log
	is_sound
	echo '[unknown];compute;leaf_a 20' | stacks_are
}

test_some_short_stacks_are_ordinary() {
	story "$(user $WHOLE 301)" "$(user leaf_a 100)" | mklog >log
	is_sound
	story "$(user leaf_a 19)" | mklog >log
	is_sound
	story "$(user leaf_a 30)" 'callchain pcs=copyout,sys_read.1 count=1000' | mklog >log
	is_sound
}

test_stacks_that_were_not_asked_for_are_not_broken() {
	story 'pmcallocatedyn pmcid=1 event=0x3c rate=65536 text=cycles' \
		'callchain pmcid=1 flags=1 pid=1 pcs=leaf_a count=50' | mklog >log
	echo no-callers | problems_are
}

test_only_the_selected_stacks_are_judged() {
	story 'procfork pid=1 child=2' "$(user $WHOLE 50)" \
		'callchain flags=1 pid=2 pcs=leaf_a count=50' | mklog >log
	graph --pid 1
	lacks out warning
	graph --pid 2
	has out 'stacks look broken: 50 of 50'
}

test_an_idle_machine_is_told_everywhere() {
	story "$(user $WHOLE 30)" 'callchain pid=11 pcs=copyout count=40' \
		'callchain pid=5 pcs=cpu_idle,sched_idletd.1,fork_exit.1 count=30' | mklog >log
	every_view_says 'event cycles shows a machine that was mostly idle: 70 of 100 samples (70.00%)'
}

test_a_selection_does_not_make_a_machine_idle() {
	story "$(user $WHOLE 70)" 'callchain pid=11 pcs=copyout count=30' | mklog >log
	graph --kernel
	lacks out warning
}

test_cut_chains_are_told_everywhere() {
	story "$(user $WHOLE 1)" \
		"$(user "leaf_a,walk.2$(yes ,walk.1 | head -n 125 | tr -d '\n')" 3)" | mklog >log
	every_view_says '3 of 4 samples (75.00%) have chains cut at 127 frames'
}

test_a_chain_that_reaches_its_start_is_not_cut() {
	story "$(user "leaf_a,walk.2$(yes ,walk.1 | head -n 12 | tr -d '\n'),main.3,_start.1" 9)" |
		mklog >log
	is_sound
}

test_dropped_mappings_are_told_everywhere() {
	story "$(user $WHOLE 68)" 'callchain flags=1 pid=2 pcs=0x7000010,0x7000020 count=32' |
		mklog >log
	every_view_says '32 of 100 samples (32.00%) are in no file that the log maps'
	has out kern.hwpmc.nbuffers_pcpu
}

four_cpus() {
	story 'pmcallocatedyn pmcid=0x100000 stride=0x100000 count=3 event=0x3c flags=0x80 rate=65536 text=cycles' \
		"$(user $WHOLE 3)" "callchain pmcid=0x200000 cpu=2 flags=1 pid=1 pcs=$WHOLE"
}

test_silent_cpus_are_told_everywhere_and_have_rows() {
	four_cpus | mklog >log
	every_view_says 'event cycles has no samples on 2 of 4 CPUs: 1,3'
	graph --by cpu
	rows_are <<-END
		75.00% 3 75.00% 3 CPU 0
		25.00% 1 25.00% 1 CPU 2
		0.00% 0 0.00% 0 CPU 1
		0.00% 0 0.00% 0 CPU 3
	END
	graph --by cpu --rows 3
	has out '[1 more]'
	graph --cpu 0,2
	lacks out warning
	graph --cpu 0-1
	has out 'no samples on 1 of 2 CPUs: 1'
}

test_each_log_is_judged_alone() {
	story "$(user $WHOLE 900)" | mklog >log
	story "$(user leaf_a 30)" | mklog >broken
	graph broken log
	has out 'warning: in 1 of 3 logs: stacks look broken: 30 of 30'
	graph --base broken
	has out 'warning: base: stacks look broken: 30 of 30'
	cat broken >>log
	graph
	has out 'warning: in 1 of 2 logs: stacks look broken: 30 of 30'
}

# The log starts at 100 s, and has a sample each 0.1 s from 102 s to 111.9 s.
late() {
	opening time=100000000 step=0 sec=1700000000
	pie 1 /bin/pie 0x5000000
	echo "callchain flags=1 pid=1 pcs=$WHOLE time=102000000 step=100000 count=50"
	echo "$1"
	echo "callchain flags=1 pid=1 pcs=$WHOLE time=107000000 step=100000 count=50"
}

test_time_counts_from_the_start_of_the_log() {
	late '' | mklog >log
	graph
	has out '100 samples over 11.90 s on 1 CPU'
	graph --from 10 --to 11.5
	has out '15 samples over 1.50 s (from 10.00 s to 11.50 s) on 1 CPU'
	needs_pprof
	graph --from 10 -o out.pb
	TZ=UTC pprof -raw out.pb >out
	has out 'Time: 2023-11-14 22:13:30'
	has out 'Duration: 1.9'
}

test_a_wild_stamp_does_not_lengthen_a_log() {
	for end in '' 'closelog time=111900000'; do
		{ late "callchain flags=1 pid=1 pcs=$WHOLE time=3700000000" && echo "$end"; } |
			mklog >log
		graph
		has out '101 samples over 11.90 s'
		graph -f firefox
		expect "$(jq '[.threads[].samples.time[]] | max' out)" = 11900
		run 0 pmclog-info log
		has out 'length        11.90 s'
		has out '1 record is stamped long after all others'
	done
}

test_a_log_may_be_quiet_for_long() {
	{ late '' && echo 'closelog time=3700000000'; } | mklog >log
	is_sound
	has out '100 samples over 3600.00 s'
	{ late '' && echo "callchain flags=1 pid=1 pcs=$WHOLE time=200000000"; } | mklog >log
	graph
	has out '101 samples over 100.00 s'
}

# heap LEAKED: so many samples of 1000 live bytes.
heap() {
	cat <<-END
		initialize cputype=0x400 tsc_freq=1000000 step=1000
		pmcallocatedyn pmcid=0xfff20f00 event=0x20f00 flags=0x80 rate=1000 text=alloc-bytes
		$(note "unit=bytes alloc-bytes")
		pmcallocatedyn pmcid=0xfff20f01 event=0x20f01 flags=0x80 rate=1000 text=live-bytes
		$(note "unit=bytes live-bytes")
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pmcid=0xfff20f00 pcs=parse,main.1 count=200
		callchain flags=1 pid=1 pmcid=0xfff20f01 pcs=parse,main.1 count=$1
		closelog
	END
}

test_no_leak_is_an_answer_in_every_view() {
	heap 0 | mklog >log
	problems_are </dev/null
	for view in '-f top' '-f tree' '-f flame' '-f dot' '-f callgrind' '-f firefox' \
		'--by cpu' '--callers parse' '--annotate parse' '--base log' '--base log -f flame'; do
		# shellcheck disable=SC2086 # options
		graph -e live-bytes $view
		has out 'live-bytes: 0 bytes from 0 samples'
		! grep -Ewi 'nan|inf' out || fail "$view has a number that is none"
	done
	graph -e live-bytes -o out.pb
	has out.pb 'live-bytes: 0 bytes from 0 samples'
	stacks_are -e live-bytes </dev/null
	mv log whole
	run 0 pmclog-filter whole -e live-bytes -o log
	stacks_are -e live-bytes </dev/null
}

test_no_leak_is_either_side_of_a_comparison() {
	heap 0 | mklog >clean
	heap 100 | mklog >leaky
	cp leaky log
	echo 'main;parse 0 100000' | stacks_are -e live-bytes --base clean
	run 1 pmcgraph log -r "$ROOT" -e live-bytes --base clean --fail-above 5
	cp clean log
	echo 'main;parse 100000 0' | stacks_are -e live-bytes --base leaky
	echo 'main;parse 100000' | stacks_are -e live-bytes leaky
	graph -e live-bytes --base leaky --fail-above 5
	graph -e live-bytes --base clean --fail-above 5
	for pair in 'clean leaky' 'leaky clean'; do
		for format in top flame; do
			run 0 pmcgraph "${pair% *}" --base "${pair#* }" -r "$ROOT" -e live-bytes -f $format
			has out parse
			! grep -Ewi 'nan|inf' out || fail "$format of $pair has a number that is none"
		done
	done
}

# unnamed LINE: samples with no symbol, with no file, and with no mapping.
unnamed() {
	story "$1" 'map_in pid=1 start=0x70000000 text=/lib/absent.so' "$(user 0x5001376,main.4 1)" \
		"$(user 0x70000120,main.4 1)" "$(user 0x6000000,main.4 30)" | mklog >log
}

test_hints_fit_the_system_that_recorded_the_log() {
	unnamed ''
	graph
	for words in base.txz base-dbg.txz kern.hwpmc proccontrol; do
		has err $words
	done
	unnamed "$(linux)"
	graph
	has err dbgsym
	mv err said
	run 0 pmclog-info log -r "$ROOT"
	cat out >>said
	story "$(linux)" | mklog >log
	run 65 pmcgraph log
	cat err >>said
	for words in txz hwpmc proccontrol pmcstat FreeBSD ' -k'; do
		lacks said "$words"
	done
}
