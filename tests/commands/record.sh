# shellcheck shell=sh
# What pmclog-record makes of programs that really run.
. "$TOP/tests/recording.sh"

test_a_launched_pie_shows_its_split() {
	workload
	record ./split ./plugin 2000
	lacks err warning
	shows_split 2000
	stacks --split thread
	about "$(count '^split.early.*sixty')" 600 early
	about "$(count '^split.late.*sixty')" 600 late
	run 0 pmclog-info log
	has out 'version       10.0 (Linux)'
	has out "release       $(uname -r)"
	has out 'dropped       0'
	has out 'Event cpu-clock'
	has out 'No problem was found'
}

test_an_attached_pie_shows_its_split() {
	workload
	waiting 2000
	attach -t "$target"
	: >go
	wait "$recorder"
	shows_split 2000
	stacks --split command,thread
	about "$(count '^split;split.early.*sixty')" 600 early
}

test_the_split_agrees_with_perf() {
	workload
	needs perf
	record perf record -q -N -g -e cpu-clock -c 1000000 -o perf.data ./split ./plugin 2000
	stacks --process split
	run 0 perf report -i perf.data --stdio -g none --no-children --no-inline -n --sort symbol
	for function in sixty thirty ten; do
		theirs=$(awk -v name=$function '$4 == name { print $2 }' out)
		within "$(count ";$function [0-9]")" $((theirs - 45)) $((theirs + 45)) $function
	done
}

test_the_records_are_those_of_a_kernel() {
	workload
	record sh -c 'echo $$; exec env LD_SHOW_AUXV=1 ./split ./plugin 100'
	pid=$(head -n 1 out)
	base=$(awk '$1 == "AT_BASE:" { print $2; exit }' out)
	bias=$(($(awk '$1 == "AT_PHDR:" { print $2; exit }' out) - 64))
	run 0 pmclog-print log
	has out "$(printf '%s %s 0x%x "%s"' "$pid" "$base" $bias "$(pwd -P)/split")"
	has out "fork      $pid "
	[ "$(grep -c '^exit ' out)" = 2 ] || fail "not two exits"
	run 0 pmclog-json log
	has out "build-id=$(build_id plugin) $(pwd -P)/plugin"
	build plugin -shared -O2
	stacks
	has err 'plugin is a stale build'
	lacks stacks thirty
}

linked() {
	workload "$@"
	record ./split child 3000
	stacks
	about "$(count 'main;ten[; ]')" 300 ten
}

report "a program at a fixed address" linked -no-pie
report "one whose code is not where its offset is" linked -Wl,--section-start=.init=0x40000
report "one with two segments of code" linked -Wl,--section-start=.text=0x40000
report "one whose code starts with its header" linked -Wl,-z,noseparate-code
report "one with no build id" linked -Wl,--build-id=none

test_static_programs() {
	for kind in -static -static-pie; do
		needs_perf_events
		build split $kind 2>/dev/null
		record ./split child 3000
		stacks
		about "$(count 'main;ten[; ]')" 300 $kind
	done
}

test_a_program_that_is_gone_at_once_is_named_from_a_copy() {
	workload -Wl,--section-start=.init=0x40000
	mkdir -p "root$(pwd -P)"
	cp split "root$(pwd -P)"
	# shellcheck disable=SC2016 # the recorder is that shell's parent
	record sh -c 'kill -STOP $PPID; ./split child 1000; rm split; kill -CONT $PPID'
	stacks -r root
	about "$(count 'main;ten[; ]')" 100 ten
}

test_a_file_that_was_replaced_gives_no_wrong_names() {
	for id in sha1 none; do
		workload -Wl,--build-id=$id
		rm -f go
		waiting 500
		rm split
		build split -pie -Wl,--build-id=$id -Dsixty=wrong
		attach -t "$target"
		: >go
		wait "$recorder"
		stacks
		lacks stacks wrong
		has stacks thirty
	done
}

test_what_takes_the_place_of_a_library_has_not_its_names() {
	workload
	build antics
	cp plugin second
	record ./antics reuse ./plugin ./second
	run 0 pmcgraph log --by image --rows 0
	cp out stacks
	for image in plugin second '[unknown]'; do
		about "$(awk -v name="$image" '$NF ~ /second$|plugin$/ { sub(/.*\//, "", $NF) }
			$NF == name { print $2 }' stacks)" 100 "$image"
	done
}

test_an_exec_from_another_thread() {
	workload
	build antics
	record ./antics exec ./split child 2000
	stacks --split command
	about "$(count '^antics;.*become')" 50 become
	about "$(count '^split;.*ten')" 200 ten
	run 0 pmclog-print log
	[ "$(grep -c '^exit ' out)" = 1 ] || fail "not one exit"
}

test_threads_that_start_during_the_attachment_count_once() {
	needs_perf_events
	build antics
	mkfifo keys
	in_background sh -c 'exec ./antics churn <keys >said'
	exec 3>keys
	await test -e said
	attach -t "$job"
	echo a >&3
	wait "$recorder"
	stacks --split thread
	about "$(count work_once_told)" $((20 * $(cat said))) all
	within "$(awk '$NF > most { most = $NF } END { print most }' stacks)" 15 30 'one thread'
}

test_lost_samples_are_counted() {
	workload
	build antics
	await logged 1000 '^callchain' |
		run 0 pmclog-record -O log -n 50000 -P cpu-clock,usr ./antics overrun samples ./plugin
	has err 'the kernel dropped'
	stacks
	run 0 pmclog-info log --json
	about "$(jq '.logs[0] | .samples + .dropped' out)" 24000 'samples, and lost ones'
	has out 'pmclog-record'
}

test_lost_mappings_cost_names_only_until_they_are_read_again() {
	workload
	build antics
	# The program came by an exec, so it has a map-in only once it is read again.
	await logged 1 '^map-in.*/antics' | record ./antics overrun news ./plugin
	has err 'the recorder fell behind'
	stacks
	about "$(count 'main;.*thirty')" 100 thirty
}

test_the_rate_the_depth_and_the_children_are_as_asked() {
	workload
	run 0 pmclog-record -O log -z 2 -n 500000 -P cpu-clock,usr -n 2000000 -d -d \
		-P task-clock:u ./split ./plugin 1000
	stacks -e 0x20100
	about "$(count '^main;ten ')" 200 'at 2 kHz'
	stacks -e task-clock:u
	about "$(count '^main;thirty ')" 150 'at 500 Hz'
	lacks stacks ';ten'
	run 0 pmclog-info log
	has out 'cut at 2 frames'
	has out 'Give pmclog-record a higher -z'
}

test_the_default_is_cycles_or_else_the_clock() {
	workload
	run 0 pmclog-record -O log ./split child 2000
	event=cycles
	! grep -q 'has no cycle counter' err || event=cpu-clock
	run 0 pmcgraph log --no-inlines
	has out "$event: "
	has out ' ten'
}

test_the_whole_system_and_the_kernel() {
	workload
	needs_root
	mkfifo go ended
	in_background sh -c './split ./plugin 1000 go >said; : >ended'
	await grep -qs waiting said
	run 0 pmclog-record -O log -n 250000 -S cpu-clock \
		sh -c 'dd if=/dev/zero of=/dev/null bs=1M count=5000; : >go; cat ended'
	shows_split 4000 --process split
	stacks --process dd --kernel
	[ "$(count 'read.*;vfs_read;')" -gt $(($(count .) / 2)) ] || fail "$(cat stacks)"
	run 0 pmclog-archive log -o packed.tar
	cp stacks wanted
	mv packed.tar log
	stacks --process dd --kernel
	is stacks <wanted
}

javascript() {
	needs_perf_events
	needs node
	cat >app.js <<-END
		function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }
		while (process.cpuUsage().user < 900000) fibonacci(25)
		console.log(process.pid)
	END
	record node "$1" app.js
	pid=$(cat out)
	trap 'rm -f "/tmp/perf-$pid.map"' EXIT
	stacks
	[ "$(count 'node::Start;.*fibonacci [^;]*$')" -gt $(($(count .) / 2)) ] || fail "$(cat err)"
	run 0 pmclog-archive log -o packed.tar
	rm -f "jit-$pid.dump" "/tmp/perf-$pid.map"
	run 0 pmcgraph packed.tar
	has out fibonacci
}

report "JavaScript has its names by a jitdump" javascript --perf-prof
report "and by a perf map" javascript --perf-basic-prof

test_root_has_the_names_of_a_users_map_while_it_is_that_users() {
	needs node
	needs setpriv
	[ "$(id -u)" = 0 ] || skip_even_in_ci "only root can record another user"
	# The process waits until the recorder has seen whose it is.
	await grep -qs jit-owner log |
		record setpriv --reuid 4242 --regid 4242 --clear-groups node --perf-basic-prof \
			-e 'function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
				fib(35); console.log(process.pid); process.stdin.resume()'
	pid=$(grep -Ex '[0-9]+' out)
	trap 'rm -f "/tmp/perf-$pid.map"' EXIT
	run 0 pmcgraph log -f folded
	has out 'fib '
	chown 4243 "/tmp/perf-$pid.map"
	run 0 pmcgraph log -f folded
	lacks out 'fib '
	has err 'belongs to another user (uid 4243)'
}

test_under_sudo_a_short_process_keeps_its_map() {
	needs node
	[ "$(id -u)" = 0 ] || skip_even_in_ci "only root can record another user"
	run 0 env SUDO_UID=4242 SUDO_GID=4242 pmclog-record -O log -P cpu-clock \
		node --perf-basic-prof -p process.pid
	pid=$(grep -Ex '[0-9]+' out)
	trap 'rm -f "/tmp/perf-$pid.map"' EXIT
	run 0 pmclog-json log
	has out "/tmp/perf-$pid.map"
}

test_a_stream_through_a_ring() {
	workload
	pmclog-record -O - -P cpu-clock sh -c 'echo hello; ./split child 5000; ./split child 9000' 2>said |
		run 0 pmclog-ring --size 16K -o log
	has said hello
	stacks
	[ "$(count 'main;ten[; ]')" -gt $(($(count .) * 8 / 10)) ] || fail "$(cat stacks)"
	run 0 pmclog-info log
	has out overwritten
}
