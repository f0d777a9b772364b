# shellcheck shell=sh
# How pmclog-record treats its command, its user and its log.
# shellcheck disable=SC2016,SC2086,SC2119 # the commands have shells of their own, and lines have words
. "$TOP/tests/recording.sh"

test_the_status_the_input_and_the_flags_are_the_commands() {
	needs_perf_events
	echo given | run 7 pmclog-record -q -O log sh -c 'cat; echo "$@"; exit 7' sh -O --help
	printf '%s\n' given '-O --help' | is out
	is err </dev/null
	run 137 pmclog-record -O log sh -c 'kill -9 $$'
	# The higher signals are the C library's own.
	state='ls /proc/$$/fd; grep "^Sig[IB]" /proc/self/status | grep -o ".......$"; ulimit -n'
	run 0 sh -c "$state"
	mv out wanted
	record sh -c "$state"
	is out <wanted
}

test_the_terminal_is_the_commands() {
	needs_sampler
	on_terminal 'pmclog-record -O log sh -c "test -t 0 && test -t 1 && echo mine >/dev/tty"'
	has out mine
	on_terminal 'pmclog-record -O - true; echo $?'
	has out 'cannot write a binary log to a terminal'
}

test_a_signal_goes_on_to_the_command() {
	needs_sampler
	attach sh -c 'trap "exit 5" TERM; echo ready >said; while :; do sleep 0.1; done'
	await test -s said
	kill "$recorder"
	wait "$recorder" || echo $? >status
	echo 5 | is status
	run 0 pmclog-print log
	has out "exit      "
}

test_an_attached_process_is_left_running() {
	workload
	waiting 100
	run 0 pmclog-record -O log -t "$target" -l 0.2
	run 3 pmclog-record -O log -t "$target" sh -c 'exit 3'
	attach -t "$target"
	kill -INT "$recorder"
	wait "$recorder"
	run 0 pmclog-print log
	has out "$(pwd -P)/split"
	has out '"early"'
	: >go
	wait "$target"
}

test_processes_by_name_and_the_children_that_they_have() {
	workload
	mkfifo go
	cp /bin/sh "sh$$"
	in_background "./sh$$" -c './split ./plugin 1000 go >said; :'
	await grep -qs waiting said
	attach -t "^sh$$\$"
	: >go
	wait "$recorder"
	shows_split 1000
}

test_the_time_ends_the_recording_and_not_the_command() {
	needs_sampler
	run 4 pmclog-record -O log -l 0.1 sh -c 'until grep -q "waiting for sh" err; do sleep 0.1; done; exit 4'
	has err 'wrote log'
}

has_ten() {
	pmcgraph log -f folded 2>/dev/null | grep -q 'main;ten'
}

test_a_killed_recorder_leaves_a_log_and_the_command() {
	portable_workload
	attach sh -c './split child 3000; until [ -e killed ]; do sleep 0.1; done; echo alive >said'
	await has_ten
	kill -9 "$recorder"
	: >killed
	await test -s said
	has_ten
}

test_a_log_that_cannot_be_written_spares_the_command() {
	needs_sampler
	run 74 pmclog-record -O /dev/full sh -c 'until grep -q "waiting for sh" err; do sleep 0.1; done; echo done'
	has out 'done'
	has err '/dev/full: cannot write: No space left'
}

test_a_recording_that_does_not_start_leaves_the_old_log() {
	needs_perf_events
	echo old >log
	run 127 pmclog-record -O log ./absent
	has err './absent: cannot be run'
	run 126 pmclog-record -O log ./log
	run 66 pmclog-record -O log -t 2147483647
	has err 'there is no process 2147483647'
	run 64 pmclog-record -O log -P nonsense touch ran
	run 64 pmclog-record -O log -P cpu-clock,odd touch ran
	run 77 ./gate pmclog-record -O log touch ran
	has err 'a container needs CAP_PERFMON'
	echo old | is log
	run 127 pmclog-record -O new ./absent
	run 73 pmclog-record -O absent/log touch ran
	run 73 pmclog-record -O gate touch ran
	has err 'is an ELF file'
	if [ -e new ] || [ -e ran ]; then fail "something was left or run"; fi
}

test_command_lines_that_will_not_do() {
	for line in '' '-F 0 true' '-F 2MHz true' '-c 0 true' '--allocations -F 9 true' '-O log' '-O log -S cycles -t 1' '-O log -n 0 true' '-O log -z 513 true' \
		'-O log -l 0 true' '-O log.zst true'; do
		run 64 pmclog-record $line
	done
	run 64 pmclog-record -o log true
	has err 'name the log with -O'
	needs_sampler
	record -n 5 true
	has err 'the last -n has no effect'
}

test_a_user_records_what_the_system_allows_and_is_told_the_rest() {
	workload
	[ "$(paranoia)" = 2 ] || skip_even_in_ci "perf_event_paranoid is not 2"
	open_to_nobody
	run 0 ./nobody ./pmclog-record -O log -P cpu-clock ./split ./plugin 1000
	has err "only user mode is sampled: kernel.perf_event_paranoid is 2"
	has err "'sudo sysctl kernel.perf_event_paranoid=1'"
	shows_split 1000
	run 77 ./nobody ./pmclog-record -O log -S cpu-clock true
	has err "'sudo sysctl kernel.perf_event_paranoid=0'"
	run 77 ./nobody ./pmclog-record -O log -P cpu-clock,os true
	has err "'sudo sysctl kernel.perf_event_paranoid=1'"
	run 77 ./nobody ./pmclog-record -O log -t $$
	has err "it belongs to another user"
}

test_under_sudo_the_log_and_the_command_are_the_callers() {
	workload
	open_to_nobody
	mkdir -m 755 closed
	echo secret >closed/file
	ln -s closed/file link
	export SUDO_UID=65534 SUDO_GID=65534
	record sh -c 'id -u; id -ru; id -G; exec ./split child 2000'
	printf '%s\n' 65534 65534 65534 | is out
	stacks
	about "$(count 'main;ten')" 200 ten
	run 0 pmclog-record -O closed/log true
	stat -c '%u %g %a' log closed/log >owners
	printf '%s\n' '65534 65534 600' '65534 65534 600' | is owners
	run 73 pmclog-record -O link true
	run 73 pmclog-record -O closed/file true
	echo secret | is closed/file
	run 64 env SUDO_UID=nobody pmclog-record -O log true
}

test_the_default_log_keeps_the_one_before() {
	needs_sampler
	run 0 pmclog-record true
	has err 'wrote pmclog.out'
	grep -Eq 'cycles are sampled, at one sample in|so cpu-clock is sampled, at 1(\.0.)? kHz' err ||
		fail "the event is not announced: $(cat err)"
	cp pmclog.out first
	run 0 pmclog-record true
	is pmclog.out.old <first
	run 0 pmclog-record -O pmclog.out true
	is pmclog.out.old <first
}

test_a_frequency_is_a_rate_of_a_clock() {
	needs_sampler
	for line in '-F 127 -P cpu-clock' '-P cpu-clock -F 127Hz' '-n 7874016 -P cpu-clock' \
		'-n 5 -F 0.127kHz -P cpu-clock'; do
		run 0 pmclog-record -O log $line true
		lacks err warning
		run 0 pmclog-info log
		has out 'rate          127 Hz'
	done
	run 0 pmclog-info log --json
	jq '.logs[0].events[0] | .frequency / .rates[0] | round' out >hertz
	echo 127 | is hertz
	run 0 pmclog-record -O log -n 1000000 -P cpu-clock -F 99 true
	has err 'the last -F has no effect'
	run 64 pmclog-record -O log -F 99 -P page-faults true
	has err 'page-faults has no steady frequency'
}

test_each_listed_event_can_be_sampled() {
	needs_sampler
	run 0 pmclog-record -L
	grep -qx cpu-clock out || fail "no cpu-clock among $(cat out)"
	head -n 8 out >names
	while read -r name; do
		run 0 pmclog-record -O log -P "$name" true
	done <names
}

test_only_the_chosen_cpus_are_sampled() {
	portable_workload
	needs_root
	if command -v taskset >/dev/null; then pin='taskset -c'; else pin='cpuset -l'; fi
	{ $pin 0 true && $pin 1 true; } || skip_even_in_ci "it needs CPUs 0 and 1"
	run 0 pmclog-record -O log -c 1 -S cpu-clock \
		sh -c "$pin 0 ./split child 2000 & $pin 1 ./split child 2000; wait"
	run 0 pmclog-info log --json
	jq -c '[.logs[0].events[0].cpus[] | [.cpu, .samples > 10]]' out >cpus
	echo '[[1,true]]' | is cpus
	run 64 pmclog-record -O log -c 4000 -S cpu-clock true
	has err 'there is no CPU 4000'
}

test_user_frames_beneath_the_kernel_are_toggled() {
	needs_sampler
	needs_root
	for flags in '-U true' '-U -U false'; do
		run 0 pmclog-record -O log ${flags% *} -P cpu-clock,os \
			dd if=/dev/zero of=/dev/null bs=16k count=200000
		run 0 pmcgraph log --by image --rows 0
		if grep -Eq 'lib(c|sys)\.so' out; then echo true; else echo false; fi >found
		echo "${flags##* }" | is found
	done
}
