# shellcheck shell=sh
# What pmclog-record makes of hwpmc. It runs on FreeBSD, as root.
# shellcheck disable=SC2016,SC2119 # the commands have shells of their own
. "$TOP/tests/recording.sh"

# has_split [OPTION]...: each share is right to 5 in 100. An emulator delivers
# fewer ticks when more of its CPUs are busy, so the workload gets only one.
has_split() {
	stacks "$@"
	for part in 'worker;sixty 60' 'main;thirty 30' 'main;ten 10'; do
		within $((100 * $(count "${part% *}[; ]") / $(count 'sixty|thirty|;ten[; ]'))) \
			$((${part#* } - 5)) $((${part#* } + 5)) "${part% *}"
	done
}

test_a_launched_program_shows_its_split() {
	portable_workload
	record cpuset -l 0 ./split ./plugin 6000
	has_split
	stacks --split thread
	has stacks 'split{'
	run 0 pmclog-info log
	has out "release       $(uname -r)"
	has out 'Event cpu-clock'
	run 0 pmcgraph log --base log
	has out 'by total'
}

test_an_attached_program_shows_its_split() {
	portable_workload
	waiting 6000
	cpuset -l 0 -p "$target"
	attach -t "$target"
	: >go
	wait "$recorder"
	has_split
	stacks --split thread
	has stacks 'split{early}'
}

test_the_whole_system_shows_the_split_and_pmcstat_reads_it() {
	portable_workload
	run 0 pmclog-record -O log -S cpu-clock cpuset -l 0 ./split ./plugin 6000
	has_split --process split
	run 0 pmcstat -R log -G graph
	for function in sixty thirty ten; do
		awk -v name=$function '/^[0-9]/ && $3 == name { gsub(/[][]/, "", $2); print $2 }' graph >theirs
		count ";$function [0-9]" | is theirs
	done
	run 0 pmcstat -R log
	grep -c '^callchain' out >theirs
	pmclog-print log | grep -c '^callchain' | is theirs
}

# Each program ends with 30 ms in ten(), on each CPU in turn.
test_no_short_recording_loses_its_end() {
	portable_workload
	for trial in $(seq 50); do
		[ $((trial % 2)) = 0 ] && mode=-P || mode=-S
		run 0 pmclog-record -O log "$mode" cpu-clock \
			cpuset -l $((trial / 2 % $(getconf _NPROCESSORS_ONLN))) ./split child 300
		stacks
		has stacks 'main;ten'
		lacks err 'closing record'
	done
}

# make_jail: the directory jail has ./split at its own path, with inside() for ten().
make_jail() {
	portable_workload -Dten=inside
	here=$(pwd -P)
	mkdir -p "jail$here"
	mv split "jail$here"
	{ printf '%s\n' /libexec/ld-elf.so.1 /bin/sh && ldd -f '%p\n' "jail$here/split" /bin/sh | grep '^/.*[^:]$'; } |
		sort -u | xargs tar -cLf - 2>/dev/null | tar -xf - -C jail
	build split -pie -O0
}

# jailed MODE LAUNCHER JAIL: the launcher is a line for a shell.
jailed() {
	make_jail
	jail -c name=test$$ path="$here/jail" persist
	trap 'jail -r test$$' EXIT
	run 0 pmclog-record -O log "$1" cpu-clock \
		sh -c "./split child 3000; $2 $here/split child 3000; ./split child 3000"
	stacks --process split --split jail
	within "$(count "^$3;.*main;inside")" 20 1000 'in the jail'
	within "$(count '^.host.;.*main;ten')" 40 1000 'on the host'
	within "$(count '^test.*main;ten')" 0 0 "in the jail, with the host's names"
}

report "a program that jexec starts" jailed -P "jexec test$$" "test$$"
report "the same, on all CPUs" jailed -S "jexec test$$" "test$$"
report "a program that chroot starts" jailed -P 'chroot jail' '.host.'
report "one that a shell starts in a jail" jailed -S "jexec test$$ sh -c '\"\$@\"; :' sh" "test$$"

test_a_program_that_changes_its_own_root() {
	make_jail
	cat >enter.c <<-END
		#include <unistd.h>
		int main(int c, char **v) { return chroot(v[1]) || execv(v[2], v + 2); }
	END
	cc -o enter enter.c
	record ./enter jail "$here/split" child 3000
	stacks
	has stacks 'main;inside'
	lacks stacks 'main;ten'
}

test_a_process_that_was_in_a_jail_before() {
	make_jail
	mv plugin "jail$here"
	mkfifo jail/go
	in_background jail -c name=test$$ path="$here/jail" \
		command="$here/split" "$here/plugin" 2000 /go >said
	await grep -q waiting said
	run 0 pmclog-record -O log -S cpu-clock \
		sh -c ": >jail/go; while jls -j test$$ >/dev/null 2>&1; do sleep 0.2; done"
	stacks --jail "test$$"
	has stacks 'worker;sixty'
	has stacks 'main;thirty'
	has stacks 'main;inside'
}

test_jit_code_is_named_by_its_perf_map() {
	needs_hwpmc
	[ "$(uname -m)" = amd64 ] || skip_even_in_ci "its code is for amd64"
	cat >jit.c <<-'END'
		#include <sys/mman.h>
		#include <stdio.h>
		#include <string.h>
		#include <time.h>
		#include <unistd.h>
		int main(void) {
			char name[32], *code = mmap(0, 4096, 7, MAP_ANON, -1, 0);
			FILE *map;
			memcpy(code, "\xff\xcf\x75\xfc\xc3", 5); /* counts its argument down */
			sprintf(name, "/tmp/perf-%d.map", getpid());
			fprintf(map = fopen(name, "w"), "%lx 5 compiled\n", (long)code);
			fclose(map);
			while (clock() < CLOCKS_PER_SEC)
				((void (*)(int))code)(1000000);
			return puts(name) < 0;
		}
	END
	cc -o jit jit.c
	record ./jit
	map=$(cat out)
	trap 'rm -f "$map"' EXIT
	stacks
	within $((100 * $(count compiled) / $(count .))) 50 100 'percent in compiled code'
}

test_the_shell_that_runs_the_recorder_can_be_its_target() {
	portable_workload
	run 0 sh -c 'pmclog-record -O log -P cpu-clock -t $$ -l 3 &
		until [ -s log ]; do sleep 0.1; done; ./split child 3000; wait'
	stacks
	has stacks 'main;ten'
}

counters_in_use() {
	pmccontrol -l | grep -Ec 'THREAD|STANDALONE' || true
}

test_a_killed_recorder_leaves_no_counter() {
	needs_hwpmc
	in_background pmclog-record -O log -S cpu-clock
	await test -s log
	[ "$(counters_in_use)" -gt 0 ] || fail "no counter is in use while it records"
	kill -9 "$job"
	wait "$job" || true
	counters_in_use >used
	echo 0 | is used
	run 0 pmclog-info log
	has out 'pmclog-record was killed'
}

test_counters_that_are_taken() {
	portable_workload
	# shellcheck disable=SC2046 # a word for each
	in_background pmclog-record -O other $(seq 16 | sed 's/.*/-S page_fault.write/')
	await test -s other
	run 69 pmclog-record -O log -S cpu-clock true
	has err "its counters are in use; stop process $job (pmclog-record)"
	kill "$job"
	wait "$job"
	waiting 100
	attach -t "$target"
	run 69 pmclog-record -O second -P cpu-clock -t "$target"
	has err 'another recorder is sampling it'
}

test_a_user_is_told_what_needs_root() {
	portable_workload
	open_to_nobody
	run 0 ./nobody ./pmclog-record -O log -P cpu-clock ./split child 2000
	stacks
	has stacks 'main;ten'
	run 77 ./nobody ./pmclog-record -O log -S cpu-clock true
	has err 'sysctl security.bsd.unprivileged_syspmcs=1'
	run 77 ./nobody ./pmclog-record -O log -t $$
	has err "it belongs to another user"
	run 64 pmclog-record -O log -P nonsense true
	has err "there is no event 'nonsense'"
}

# A stopped recorder reads nothing, and each exec takes one of the kernel's buffers.
test_a_program_whose_exec_was_lost_gets_its_names() {
	portable_workload
	record sh -c 'recorder=$PPID; kill -STOP $recorder
		for i in $(seq $((400 + 40 * $(sysctl -n hw.ncpu)))); do /usr/bin/true; done
		(sleep 1; kill -CONT $recorder) & exec ./split child 50000'
	has err 'the kernel dropped'
	stacks --process split
	has stacks 'main;ten'
	run 0 pmclog-info log --json
	within "$(jq '.logs[0].dropped' out)" 100 100000 dropped
	run 0 pmcstat -R log
	grep -c '^callchain' out >theirs
	pmclog-print log | grep -c '^callchain' | is theirs
}
