# shellcheck shell=sh
# pmclog-record --allocations on a running process that has libpmcprobe.so.
# shellcheck disable=SC2119
. "$TOP/tests/heap.sh"

DORMANT='libc libc libc' ACTIVE='probe probe probe'

preloaded() {
	compile_server
	serve env LD_PRELOAD="$PROBE" ./server open_first "$@"
}

# shows TEXT: the log, which still grows, has a stack with it.
shows() {
	pmcgraph log -q -f folded --no-inlines -e alloc-bytes 2>/dev/null | grep -qF -e "$1"
}

comes_and_goes() {
	order keep
	for _ in 1 2; do
		order slots "$DORMANT"
		order descriptors "$inherited"
		listen
		order slots "$ACTIVE"
		order spend
		order keep
		leave
		lacks recorder.err warning
		order spend
		allocated --process server
		bytes_are 'main;spend ' $((64 * MIB))
		live
		bytes_are . $((8 * MIB))
	done
	order slots "$DORMANT"
	dismiss
}

test_a_preloaded_probe_patches_only_while_it_is_asked() {
	preloaded
	comes_and_goes
}

test_a_linked_probe_does_the_same() {
	compile_server -Wl,-z,now,--no-as-needed "$PROBE" -Wl,-rpath,"${PROBE%/*}"
	serve ./server open_first
	comes_and_goes
}

test_the_slots_are_put_back_when_the_recorder_dies() {
	preloaded
	listen
	kill -9 "$recorder"
	[ "$(uname -s)" = Linux ] || { sleep 0.1 && order spend; }
	await says slots "$DORMANT"
	order descriptors "$inherited"
	listen
	order spend
	leave
	allocated
	bytes_are 'spend ' $((64 * MIB))
}

test_a_library_that_was_opened_before_is_seen_with_no_help_from_the_program() {
	preloaded module_alone
	listen
	await shows 'stay_in_module;work;first '
	leave
}

test_libraries_that_are_opened_later_are_seen_and_put_back() {
	compile_server
	serve env LD_PRELOAD="$PROBE" ./server
	listen
	order alternate
	order open_first
	order slots "$ACTIVE"
	leave
	order slots "$DORMANT"
	allocated
	bytes_are 'work;first ' $((30 * MIB))
	bytes_are 'work;other ' $((10 * MIB))
}

test_a_replaced_library_with_no_build_id_gives_no_wrong_name() {
	compile_server
	compile modules/first.so module -shared -Wl,--build-id=none
	serve env LD_PRELOAD="$PROBE" ./server open_first module_alone
	compile newer module -shared -Wl,--build-id=none -DNAME=wrong
	mv newer modules/first.so
	listen
	await shows 'first.so'
	leave
	allocated
	lacks stacks wrong
}

test_a_library_that_is_replaced_while_it_is_recorded_gives_no_wrong_name() {
	compile_server
	compile modules/first.so module -shared -Wl,--build-id=none
	compile newer module -shared -Wl,--build-id=none -DNAME=wrong
	serve env LD_PRELOAD="$PROBE" ./server
	listen
	kill -STOP "$recorder"
	order open_first
	mv newer modules/first.so
	kill -CONT "$recorder"
	leave
	allocated
	has stacks ';first.so'
	lacks stacks constructor
}

test_a_library_is_not_taken_for_a_namesake_that_lies_there_later() {
	compile_server
	mkdir twin
	compile modules/first.so module -shared -Wl,--build-id=none
	compile twin/first.so module -shared -Wl,--build-id=none -DNAME=other
	serve env LD_PRELOAD="$PROBE" ./server
	listen
	kill -STOP "$recorder"
	order open_namesakes
	kill -CONT "$recorder"
	leave
	allocated
	bytes_are 'work;first ' $MIB
}

test_children_of_before_and_of_later_are_recorded() {
	preloaded hand_over
	listen
	await eval 'order offspring && shows "offspring;spend"'
	order keep
	dismiss
	wait "$recorder"
	live
	bytes_are keep $((8 * MIB))
}

test_a_hundred_rounds_on_a_busy_process() {
	preloaded busy
	for round in $(seq 100); do
		if [ $((round % 10)) = 5 ]; then
			listen
			kill -9 "$recorder"
			continue
		fi
		run 0 pmclog-record --allocations -O log -t "$target" -l 0.05
		mv log "log$round"
		[ $((round % 10)) != 0 ] || order progress
	done
	await says slots "$DORMANT"
	await says descriptors "$inherited"
	[ "$(uname -s)" != Linux ] || lacks "/proc/$target/maps" memfd
	cat log?* >log
	allocated
	for site in 'churn_blocks ' 'churn_modules;work;other ' 'churn_children ' 'churn_threads '; do
		has stacks "$site"
	done
	lacks stacks first
	dismiss
}

test_a_stopped_recorder_does_not_stall_the_process() {
	preloaded
	listen
	kill -STOP "$recorder"
	order flood
	order offspring
	order slots "$ACTIVE"
	kill -CONT "$recorder"
	leave
	has recorder.err 'warning: the probe dropped'
	allocated
	bytes_are 'offspring;spend ' $((64 * MIB))
}

test_a_second_recorder_is_refused_and_the_first_goes_on() {
	preloaded
	listen
	run 69 pmclog-record --allocations -O second -t "$target"
	has err 'another recorder is attached to it'
	expect ! -e second
	order spend
	leave
	allocated
	bytes_are 'spend ' $((64 * MIB))
}

test_a_descriptor_that_the_program_has_taken_over_is_left_alone() {
	preloaded
	listen
	order usurp
	order spend
	leave
	order descriptors 997
	order slots "$DORMANT"
	expect ! -s own
	allocated
	bytes_are 'spend ' $((64 * MIB))
}

test_a_process_with_no_probe_gets_no_signal() {
	compile_server
	serve ./server catch_all
	echo kept >log
	run 69 pmclog-record --allocations -O log -t "$target"
	has err "cannot record process $target (server): it has no probe; start it with LD_PRELOAD"
	echo kept | is log
	order caught 0
}

test_a_probe_that_cannot_hear_is_reported() {
	preloaded
	kill -STOP "$target"
	run 69 pmclog-record --allocations -O log -t "$target"
	has err 'its probe does not answer'
	kill -CONT "$target"
	order slots "$DORMANT"
	order ignore_urgent
	run 69 pmclog-record --allocations -O log -t "$target"
	has err "it has removed the probe's SIGURG handler"
}

test_a_process_that_is_just_starting_is_waited_for() {
	compile_server
	mkfifo orders go
	in_background sh -c 'read -r _ <go; exec "$@" <>orders' sh env LD_PRELOAD="$PROBE" ./server
	target=$job
	in_background pmclog-record --allocations -O log -t "$target" -l 0.1
	await is_blocked "$job"
	echo >go
	wait "$job" || fail "the recorder exited with status $?"
	run 0 pmclog-print log
	matches out "^map-in  *$target .*server"
}

test_a_child_that_cannot_hear_is_warned_of() {
	preloaded hand_over ignore_urgent
	heap -t "$target" -l 1
	has recorder.err "(server) is not recorded: it has removed the probe's SIGURG handler"
}

test_a_request_from_nowhere_leaves_errno_alone() {
	compile stranger stranger
	preloaded
	order watch_errno
	for _ in 1 2 3; do
		./stranger ask "$target" "$target"
	done
	kill -USR1 "$target"
	dismiss
}

test_the_marker_kills_as_it_would_have() {
	[ "$(uname -s)" = Linux ] || skip_even_in_ci "its number is Linux's"
	preloaded
	kill -61 "$target"
	wait "$target" || echo $? >status
	echo $((128 + 61)) | is status
}

test_a_user_records_a_process_whose_map_is_closed_to_that_user() {
	compile_server
	share_with_nobody
	serve ./nobody env LD_PRELOAD="$PROBE" ./server secretive
	[ "$(uname -s)" != Linux ] || run 1 ./nobody cat "/proc/$target/maps"
	listen ./nobody ./pmclog-record
	order spend
	leave
	allocated
	bytes_are 'main;spend ' $((64 * MIB))
	dismiss
	serve ./nobody ./server secretive catch_all
	run 69 ./nobody ./pmclog-record --allocations -O log -t "$target"
	has err 'it has no probe'
	order caught 0
}

test_root_records_another_user_but_not_the_other_way_round() {
	compile_server
	share_with_nobody
	serve env LD_PRELOAD="$PROBE" ./server
	run 77 ./nobody ./pmclog-record --allocations -O log -t "$target"
	has err "it belongs to another user"
	order become_nobody
	listen
	order offspring
	leave
	allocated
	bytes_are 'offspring;spend ' $((64 * MIB))
}

# overhears [COMMAND]...: what one who listens in a recorder's place is given.
overhears() {
	in_background "$@" ./stranger listen "$target" >heard
	await grep -q listening heard
	./stranger ask "$target" "$target"
	wait "$job"
}

test_a_probe_gives_nothing_to_another_user() {
	compile_server
	compile stranger stranger
	share_with_nobody
	serve env LD_PRELOAD="$PROBE" ./server open_first
	overhears ./nobody
	printf '%s\n' listening '0 bytes' | is heard
	order slots "$DORMANT"
	overhears
	has heard '56 bytes'
}
