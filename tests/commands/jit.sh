# shellcheck shell=sh
# Names for JIT code, from perf maps and jitdump files.
. "$TOP/tests/jitdump.sh"

# At 1000 ns, and at 3000 ns and later.
samples() {
	mkdir jit
	mklog >log <<-END
		$(opening "tsc_freq=${1:-1000000000}" step=0)
		$(pie 7 /bin/pie 0x5000000)
		map_in pid=7 start=0x70000000 text=/lib/absent.so
		callchain flags=1 pid=7 time=1000 pcs=0x70001010,0x70002020,main
		callchain flags=1 pid=7 time=3000 pcs=0x70001010 count=2
		callchain flags=1 pid=8 pcs=0x70001010 count=4
	END
}

test_a_perf_map_names_its_own_process_alone() {
	samples
	printf '%s\n' '70001000 20 JS:*fib /app/a.js:1:2' '0x70002000 0x20 _ZN2vm3runEv' \
		'5001000 1000 not over a file' >jit/perf-7.map
	stacks_are --jit-dir jit <<-END
		main;vm::run;JS:*fib /app/a.js:1:2 1
		JS:*fib /app/a.js:1:2 2
		[unknown] 4
	END
	lacks err warning
	run 0 pmclog-json log -r "$ROOT" --symbols --jit-dir jit
	has out '{"name": "vm::run", "image": "perf-7.map", "vaddr": null}'
}

test_a_process_with_nothing_but_samples_has_names() {
	samples
	printf '\357\273\27770001000\t20  f \r\n\r\n' >jit/perf-8.map
	run 0 pmcgraph log -f folded --jit-dir jit --pid 8
	echo 'f 4' | is out
}

test_bad_lines_are_skipped_aloud() {
	samples
	printf '%s\n' '70001000 20 f' 'nonsense' '70001000' >jit/perf-8.map
	echo 'f 4' | stacks_are --jit-dir jit --pid 8
	has err 'jit/perf-8.map: lines that are not START SIZE NAME were skipped, the first at line 2'
}

test_an_address_that_a_map_gives_to_several_functions_has_no_name() {
	mkdir jit
	printf '%s\n' '1000 20 old' '1010 20 new' '1010 20 new' '2000 10 same' '2000 10 same' \
		'3000 10 a' '3000 10 b' '3000 10 a' >jit/perf-8.map
	printf '%s\n' "$(opening)" 'callchain flags=1 pid=8 pcs=0x100f' \
		'callchain flags=1 pid=8 pcs=0x1010 count=2' 'callchain flags=1 pid=8 pcs=0x1020 count=4' \
		'callchain flags=1 pid=8 pcs=0x2000 count=8' 'callchain flags=1 pid=8 pcs=0x3000 count=16' |
		mklog >log
	printf '%s\n' 'old 1' 'new 4' 'same 8' '[unknown] 18' | stacks_are --jit-dir jit
	has err 'jit/perf-8.map has 3 functions at reused addresses'
}

# reused FLAGS TSC_FREQ
reused() {
	samples "$2"
	{
		header "$1"
		load 10 0x70001000 1 first
		words 4 24 0 0 0 0 # unwinding data
		load 20 0x70008000 2 mover
		move 30 0x70008000 0x70002000 2
		load 2000 0x70001000 3 second
		words 0 500 0 0 # still being written
	} >jit/jit-7.dump
	echo '70001000 20 from the map' >jit/perf-7.map
	printf '%s\n' 'main;mover;first 1' 'second 2' | stacks_are --jit-dir jit --pid 7
	lacks err warning
}

big_endian() {
	SHIFTS='24 16 8 0'
	"$@"
}

report "a jitdump's nanoseconds tell which function was there" reused 0 1000000000
report "and so do its ticks" reused 1 2500000000
report "a big-endian jitdump" big_endian reused 0 1000000000

test_a_clock_that_may_differ_settles_nothing() {
	samples 2000000000
	{ header && load 10 0x70001000 1 first && load 1000 0x70001000 2 second; } >jit/jit-8.dump
	echo '[unknown] 4' | stacks_are --jit-dir jit --pid 8
	has err "no timestamps on the log's clock"
}

test_a_dump_that_will_not_do_leaves_the_map() {
	samples
	echo '70001000 20 f' >jit/perf-8.map
	for start in 'echo text' 'header 0 183'; do
		{ $start && load 10 0x70001000 1 wrong; } >jit/jit-8.dump
		echo 'f 4' | stacks_are --jit-dir jit --pid 8
		has err "jit/jit-8.dump is not a jitdump file of the log's architecture"
	done
}

test_damage_costs_the_records_after_it() {
	samples
	{ header && load 10 0x70001000 1 f && words 0 3 0 0 0 0; } >jit/jit-8.dump
	echo 'f 4' | stacks_are --jit-dir jit --pid 8
	has err 'jit/jit-8.dump is damaged from offset 130 on'
}
