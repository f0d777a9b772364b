# shellcheck shell=sh
# pmclog-ring and the live view, on logs with wrong stamps and clocks that jump.

# start SECOND [KEY=VALUE]...: a log's start. The clock has a million ticks a second.
start() {
	second=$1
	shift
	opening "time=${second}000000" step=0 "$@"
	pie 1 /bin/pie 0x5000000
}

# at SECOND COUNT LEAF [KEY=VALUE]...: samples from then on, 100 in a second.
at() {
	echo "callchain flags=1 pid=1 time=${1}000000 step=10000 count=$2 pcs=$3 ${4-}"
}

count_of() {
	awk -v leaf="$1" '$1 == leaf { count = $2 } END { print count + 0 }' out
}

# keeps LEAST MOST [OPTION]...: the ring of the file log has so many of leaf_b, none of
# leaf_a, and accounts for all samples.
keeps() {
	least=$1 most=$2
	shift 2
	run 0 pmclog-ring "$@" -o cut <log
	run 0 pmclog-info cut --json -r "$ROOT"
	[ "$(jq '[.logs[] | .samples + .overwritten] | add' out)" = \
		"$(pmclog-print log 2>/dev/null | grep -c ^callchain)" ] ||
		fail "samples are not accounted for"
	run 0 pmcgraph cut -r "$ROOT" -f folded
	lacks out leaf_a
	kept=$(count_of leaf_b)
	[ "$kept" -ge "$least" ] || fail "$*: it kept $kept, not $least or more"
	[ "$kept" -le "$most" ] || fail "$*: it kept $kept, not $most or fewer"
}

# The last 10 s have 1,001 samples, and 256K hold over 3,000 of 64 bytes each.
keeps_the_end() {
	mklog >log
	keeps 1001 1001 --keep 10s
	keeps 3000 4096 --size 256K
	# shellcheck disable=SC2002 # it must be a pipe
	cat log | run 0 pmclog-stat -R - -T -w 1000 -r "$ROOT"
	has out "Samples: $(pmclog-print log 2>/dev/null | grep -c ^callchain) "
}

# strays_at PLACE LINE: 100 s of samples, with this line among them.
strays_at() {
	{
		start 5000
		[ "$1" != first ] || echo "$2"
		at 5000 5000 leaf_a
		[ "$1" != middle ] || echo "$2"
		at 5050 4990 leaf_b
		[ "$1" != late ] || echo "$2"
		at 5099 10 leaf_b time=5099900000
		[ "$1" != last ] || echo "$2"
	} | keeps_the_end
}

for place in first middle late last; do
	report "a stamp an hour ahead, $place" strays_at $place "$(at 8600 1 parse)"
	report "and 30 s ahead" strays_at $place "$(at 5130 1 parse)"
	report "and at the end of time" strays_at $place "$(at 0 1 parse time=0xffffffffffffffff)"
	report "and five of them" strays_at $place "$(at 8600 5 parse)"
	report "and on another CPU" strays_at $place "$(at 8600 5 parse cpu=7)"
	report "and in the past" strays_at $place "$(at 0 5 parse)"
	report "and in a fork" strays_at $place 'procfork pid=8 child=9 time=8600000000'
done
report "400 stamps ahead in a row" strays_at middle "$(at 8600 400 parse)"
report "and 400 behind" strays_at middle "$(at 1 400 parse)"
report "a ring's note that is stamped ahead" strays_at middle \
	'userdata data=0x45544f4e time=8600000000 text=overwritten=0'

test_a_wrong_sample_ages_with_those_that_came_with_it() {
	{ start 0 && at 0 100 leaf_b && at 3600 1 leaf_a && at 1 9900 leaf_b; } | mklog >log
	keeps 1001 1001 --keep 10s
}

test_a_note_that_is_stamped_ahead_does_not_shut_out_the_samples() {
	{ start 0 && note overwritten=5 | sed 's/ / time=3600000000 /' && at 1 100 leaf_b; } |
		mklog | run 0 pmclog-ring -o cut
	has err '100 samples'
	has err 'older samples overwritten: 5'
}

# wrong_start SECOND
wrong_start() {
	{
		opening "time=${1}000000"
		pie 1 /bin/pie 0x5000000 | sed '1s/ / time=5000000000 /'
		at 5001 5000 leaf_a
		at 5051 5000 leaf_b
	} | keeps_the_end
}

report "a log's start that is stamped ahead" wrong_start 9000
report "and far behind" wrong_start 0

# jump SECOND: the clock is set to that, at 5,050 s.
jump() {
	{ start 0 && at 5000 5000 leaf_a && at "$1" 5000 leaf_b; } | keeps_the_end
}

report "a clock that is set forward" jump 90000
report "and one that is set back" jump 1
report "and back by less than has been logged" jump 5020

test_a_clock_that_is_set_forward_and_back_again() {
	{ start 0 && at 0 3000 leaf_a && at 9000 3000 leaf_a && at 60 5000 leaf_b; } | keeps_the_end
}

test_the_window_goes_on_across_a_jump_back() {
	{ start 0 && at 5000 5000 leaf_b && at 1 500 leaf_b; } | mklog >log
	keeps 1001 1002 --keep 10s
}

test_another_cpu_may_send_the_old_clock_after_a_jump_back() {
	{
		start 0 && at 5000 5000 leaf_a && at 1 2000 leaf_a
		at 5030 2000 leaf_a cpu=1 && at 21 5000 leaf_b
	} | keeps_the_end
}

test_a_late_buffer_is_no_jump_back() {
	{ start 0 && at 50 5000 leaf_b && at 1 3000 leaf_a cpu=1; } | mklog >log
	keeps 1001 1001 --keep 10s
}

# joined FIRST SECOND: two logs of 6 s, which start at those seconds.
joined() {
	{ start "$1" && at "$1" 601 leaf_b && at 99999 1 parse && start "$2" && at "$2" 601 leaf_b; } |
		mklog >log
	keeps 1002 1002 --keep 10s
}

report "a joined log with a later clock" joined 10 50000
report "and with an earlier one" joined 50000 10

test_a_stamp_ahead_in_a_log_of_abi_3() {
	mklog <<-END | run 0 pmclog-ring --keep 10s -o cut
		initialize cputype=0x98 abi=3 time=0 step=1000000000
		callchain pcs=0x10 count=50
		callchain pcs=0x20 time=9000000000000
		callchain pcs=0x10 time=51000000000 count=50
	END
	has err '11 samples in about 10 s; older samples overwritten: 90'
}
