# shellcheck shell=sh
# What a log has that is not known, and what it has lost.

one_sample() {
	printf '%s\n' "$(opening "$@")" 'callchain pcs=0x10' | mklog
}

# Makes the log on standard input one of version 11.0.
from_the_future() {
	cat >future
	printf '\013' | overwrite future 19
	cat future
}

test_an_unknown_minor_version_is_read_and_noted_once() {
	{ one_sample version=0x0a070000 && one_sample version=0x0a070000; } >log
	echo '[unknown] 2' | stacks_are -q
	echo 'pmcgraph: log: version 10.7 is newer than any known; it is read as version 10' | is err
}

test_an_unknown_major_version_is_refused_by_name() {
	one_sample | from_the_future >log
	run 65 pmclog-print log
	has err 'is of version 11.0; only 3, 9 and 10 can be read'
	is out </dev/null
}

test_it_does_not_cost_the_logs_that_it_is_joined_to() {
	{ one_sample && one_sample | from_the_future && one_sample; } >log
	run 65 pmcgraph log -f folded
	has err 'the log at offset 256 is of version 11.0'
	echo '[unknown] 2' | is out
}

test_a_header_does_not_pass_to_another_log() {
	{
		one_sample
		head -c 240 "$TOP/testdata/cases/record-header.pmclog"
		one_sample | from_the_future
		one_sample
	} >log
	run 65 pmclog-info log
	lacks out 16.0-CURRENT
}

test_a_path_may_spell_the_magic_of_a_header() {
	printf '%s\n' initialize 'map_in text=/PMCLib/LCMP.so' | mklog >log
	run 0 pmclog-print log
	has out /PMCLib/LCMP.so
	run 0 analyzer <log
}

test_text_before_a_log_is_skipped() {
	{ echo 'Welcome to FreeBSD!' && one_sample; } >log
	run 65 pmcgraph log -f folded
	has err 'damaged: skipped 20 bytes at offset 0'
	echo '[unknown] 1' | is out
}

test_a_log_without_its_start_is_named_as_such() {
	tail -c 5000 "$DEMO" >log
	run 65 pmclog-print log
	has err 'a fragment of a log: the first record'
}

test_other_outputs_are_named_as_such() {
	printf 'PERFILE2\150\0\0\0' >log
	run 65 pmclog-info log
	has err 'but a Linux perf.data file'
	printf '@ cycles [5 samples]\n\n100.0%%  [5]  main @ /bin/sh\n' >log
	run 65 pmclog-filter log -o new
	has err 'but a call graph written by pmcstat -G'
	expect ! -e new
}

test_dropped_samples_are_reported_by_every_command() {
	mklog >log <<-END
		$(opening)
		callchain pcs=0x10
		dropnotify time=5 pmcid=0x11 cpu=2 flags=1 dropped=4000000000
		dropnotify dropped=7
		dropnotify
	END
	for command in pmclog-filter pmcgraph pmclog-print; do
		run 0 "$command" log -q
		has err 'dropped 4000000007 samples, and more, but did not log how many'
	done
	has out 'drop      0x11 2 0x1 4000000000'
	run 0 pmclog-json log
	has out '{"type": "dropnotify", "tsc": "5", "pmcid": "0x00000011", "cpu": "2", "flags": "0x00000001", "count": "4000000000"}'
}
