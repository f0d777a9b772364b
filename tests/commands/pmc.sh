# shellcheck shell=sh
# pmclog-stat filter and summary.

# Each sample's address tells it apart.
processes() {
	mklog >log <<-END
		$(opening)
		pmcallocatedyn pmcid=1 event=0xc0 rate=1000 text=instructions
		proc_create pid=1 text=nginx
		thr_create pid=1 tid=10 text=listener
		thr_create pid=1 tid=11 text=worker
		proc_create pid=2 text=sshd
		thr_create pid=2 tid=20 text=sshd
		proccsw pid=1 tid=10
		callchain pid=1 tid=10 pcs=1
		callchain pid=1 tid=11 pmcid=1 pcs=2
		callchain pid=2 tid=20 pcs=3
		callchain pid=2 tid=20 pmcid=1 pcs=4
		callchain pid=3 tid=30 pcs=5
	END
}

# keeps ADDRESSES FLAG...
keeps() {
	addresses=$1
	shift
	run 0 pmclog-stat filter "$@" log new
	pmclog-print new >records
	sed -n 's/^\.\.\. *0x//p' records | xargs >kept
	echo "$addresses" | is kept
	grep -Ev '^(callchain|\.\.\.)' records >others
	pmclog-print log | grep -Ev '^(callchain|\.\.\.)' | is others
}

test_ids_and_events_are_dropped_and_names_are_kept() {
	processes
	keeps '3 4 5' -p 1
	keeps '3 4' --pids 3,1
	keeps '1 3 4' -t 11,30
	keeps '2 4' --events=cycles
	keeps '1 2' -P gin
	keeps '2 3 4' --threads work,ssh
	keeps '3' -p 1 -e instructions -P nginx,sshd
	keeps '1 2 5' -p 1 -p 2
}

test_x_turns_each_test_round() {
	processes
	keeps '1 2' -x -p 1
	keeps '2 5' -x --lwps 11,30
	keeps '1 3 5' -xe cycles
	keeps '3 4 5' -x --processes gin
	keeps '1 5' -x -T work,ssh
	keeps '4' -x -p 1,2 -e instructions -P nginx
	keeps '3 4 5' -x -x -p 1
}

test_with_no_test_it_is_a_copy_or_json() {
	processes
	run 0 pmclog-stat filter -x log -
	cmp out log
	run 0 pmclog-stat filter -j log json
	pmclog-json log | is json
	run 0 pmclog-stat filter -j -x -t 30 log -
	expect "$(jq -r 'select(.type == "callchain") | .pid' out)" = 3
}

test_a_name_is_the_one_at_the_time_of_the_sample() {
	mklog >log <<-END
		$(opening)
		proc_create pid=1 time=50 text=sh
		procexec pid=2 time=300 text=/bin/make
		callchain pid=2 time=400 pcs=2
		procfork pid=1 child=2 time=100
		callchain pid=2 time=200 pcs=1
	END
	keeps 1 -P sh
	keeps 2 -P make
}

test_wrong_uses_are_explained() {
	processes
	run 64 pmclog-stat filter log
	has err 'filter takes an input log and an output file'
	run 64 pmclog-stat filter -e stalls log new
	has err "has no event 'stalls'"
	run 64 pmclog-stat filter -p one log new
	run 73 pmclog-stat filter log log
	run 66 pmclog-stat filter absent new
	expect ! -e new
	on_terminal '! pmclog-stat filter log -'
	has out 'cannot write a binary log to a terminal'
	run 64 pmclog-stat summary
	run 64 pmclog-stat summary -k few log
	damage log -80
	run 65 pmclog-stat filter log new
	run 65 pmclog-stat summary log
	has err damaged
}

test_a_summary_has_events_by_name_and_in_full_samples() {
	{
		opening
		echo 'pmcallocatedyn pmcid=1 rate=1000 text=instructions'
		echo 'pmcallocatedyn pmcid=2 text=idle'
		for pid in 1 2 3 4 5 6; do
			echo "proc_create pid=$pid text=name$pid"
			echo "callchain pid=$pid pcs=1 count=$pid"
		done
		echo 'proc_create pid=7 text=name2'
		echo 'callchain pid=7 pcs=1 count=8'
		echo 'callchain pid=1 pmcid=1 pcs=1 count=3'
		echo 'callchain pid=9 pcs=1 count=20'
	} | mklog >log
	run 0 pmclog-stat summary log
	{
		echo cycles:
		printf '\tname%s\n' '2: 655360' '6: 393216' '5: 327680' '4: 262144' '3: 196608'
		printf 'instructions:\n\tname1: 3000\n'
	} | is out
	has err 'not listed: 20 samples of processes with no name'
	run 0 pmclog-stat summary --topk 1 log
	printf 'cycles:\n\tname2: 655360\ninstructions:\n\tname1: 3000\n' | is out
	run 0 pmclog-stat summary -f -k 1 log
	{
		echo 'idx: 60 name: cycles rate: 65536'
		printf 'name%s\n' '2: 10' '6: 6' '5: 5' '4: 4' '3: 3' '1: 1'
		printf 'idx: 0 name: instructions rate: 1000\nname1: 3\n'
	} | is out
}

test_each_sample_counts_as_its_own_rate() {
	mklog >log <<-END
		$(opening)
		pmcallocatedyn pmcid=1 event=0x3c rate=10 text=cycles
		pmcallocatedyn pmcid=2 event=0x3c text=cycles
		proc_create pid=1 text=sh
		callchain pid=1 pcs=1
		callchain pid=1 pmcid=1 pcs=1 count=2
		callchain pid=1 pmcid=2 pcs=1 count=4
	END
	run 0 pmclog-stat summary log
	printf 'cycles:\n\tsh: 65560\n' | is out
	has err 'has no sampling rate for 4 samples; each counts as 1'
}
