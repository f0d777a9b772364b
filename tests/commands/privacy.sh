# shellcheck shell=sh
# No output is more readable than its most private input.
. "$TOP/tests/recording.sh"

# has_mode MODE FILE...
has_mode() {
	mode=$1
	shift
	for file; do
		[ -n "$(find "$file" -prune -perm "$mode")" ] ||
			fail "not of mode $mode: $(ls -ld "$file")"
	done
}

# inputs MODE: the file log with that mode, and a root that all may read.
inputs() {
	umask 022
	server | mklog >log
	chmod "$1" log
	cp -R "$ROOT" root
	chmod -R a+rX root
}

# gives MODE COMMAND...: the command writes a new file with that mode.
gives() {
	expected=$1
	shift
	rm -f result
	run 0 "$@" -o result
	has_mode "$expected" result
}

# every_output LOG_MODE UMASK FILE_MODE DIRECTORY_MODE
every_output() {
	inputs "$1"
	umask "$2"
	for format in flame top tree dot folded pprof firefox callgrind; do
		gives "$3" pmcgraph log -r root -f $format
	done
	for command in print json info filter archive; do
		gives "$3" pmclog-$command log -r root
	done
	gives "$3" pmclog-ring log
	gives "$3" pmclog-stat -R log -r root -G graph -F tree.gz -M map -g --gmon-symbols
	gives "$3" pmclog-stat -R log -r root -m pcs -a chains
	run 0 pmclog-stat filter log copy
	has_mode "$3" graph tree.gz map pcs chains copy cycles/*
	has_mode "$4" cycles
}

report 'a private log gives private outputs' every_output 600 022 600 700
report 'a log for a group gives outputs for that group' every_output 640 002 640 750
report 'a public log gives public outputs' every_output 444 022 644 755
report 'the umask still holds' every_output 644 027 640 750
report 'a group that is shut out stays out' every_output 604 022 600 700

test_the_most_private_of_several_logs_decides() {
	inputs 644
	cp log private
	chmod 600 private
	gives 600 pmcgraph log private log -r root -f top
	gives 600 pmcgraph log --base private -r root -f top
	ln -s private link
	gives 600 pmclog-print link
}

test_another_group_gets_nothing() {
	needs_root
	inputs 640
	chgrp 65534 log
	gives 600 pmclog-print log
	chmod 640 result
	chgrp 65534 result
	run 0 pmclog-print log -o result
	has_mode 640 result
	expect -n "$(find result -group 65534)"
}

test_an_old_output_is_narrowed_and_never_widened() {
	inputs 600
	echo old >result
	run 0 pmclog-print log -o result
	has_mode 600 result
	chmod 644 log
	run 0 pmclog-print log -o result
	has_mode 600 result
}

test_standard_input_is_a_file_or_is_private() {
	inputs 644
	gives 644 pmclog-print - <log
	gzip <log | gives 600 pmclog-print -
	gzip <log | gives 600 pmclog-ring
	gzip <log | gives 600 pmclog-stat -R - -r root -T
	chmod 600 log
	gives 600 pmclog-print - <log
}

test_standard_output_that_is_a_file() {
	enter_commons
	inputs 644
	pmclog-print log >public
	has_mode 644 public
	chmod 600 log
	pmclog-print log >listing
	pmcgraph log -r root -q >table
	has_mode 600 listing table
}

test_a_closed_directory_makes_its_files_private() {
	enter_commons
	inputs 644
	mkdir -m 700 closed other
	mkdir closed/below
	cp log closed/below
	gives 644 pmclog-print log
	gives 600 pmclog-print closed/below/log
	gives 600 pmclog-print - <closed/below/log
	cd other || exit
	gives 644 pmclog-print ../closed/below/log
}

test_private_images_count_if_they_are_sampled() {
	inputs 644
	chmod 600 root/bin/split
	gives 644 pmclog-archive log -r root
	chmod 700 root/bin/pie
	gives 600 pmclog-archive log -r root
	gives 600 pmcgraph log -r root
	gives 600 pmclog-json log -r root --symbols
	gives 600 pmclog-stat -R log -r root -g
	has_mode 600 cycles/*
	gives 644 pmclog-json log -r root
}

test_private_debug_files_and_tarballs_count() {
	inputs 644
	printf '%s\n' "$(opening)" "$(pie 1 /bin/pie 0x5000000)" \
		'procexec pid=1 dynaddr=0x5000000 text=/bin/split' \
		'callchain flags=1 pid=1 pcs=leaf_b' | mklog >log
	tar -cf root.tar -C root .
	gives 644 pmcgraph log -r root.tar
	chmod 600 root.tar
	gives 600 pmcgraph log -r root.tar
	find root -name split.debug -exec chmod 600 {} +
	gives 600 pmcgraph log -r root
}

test_private_source_and_jit_files_count() {
	inputs 644
	cp -R "$TOP/testdata/roots/source" source
	chmod -R a+rX source
	gives 644 pmcgraph log -r root --annotate '^compute$' --source-dir source
	has result 'leaf_a(n)'
	chmod 600 source/app.c
	gives 600 pmcgraph log -r root --annotate '^compute$' --source-dir source
	printf '%s\n' "$(opening)" 'callchain flags=1 pid=7 pcs=0x70001010' | mklog >log
	echo '70001000 20 f' >perf-7.map
	gives 644 pmcgraph log --jit-dir .
	chmod 600 perf-7.map
	gives 600 pmcgraph log --jit-dir .
}

test_the_members_of_an_archive_are_private() {
	inputs 600
	run 0 pmclog-archive log -r root -o archive
	tar -xpf archive
	has_mode 600 pmckit-archive/manifest pmckit-archive/log.pmclog pmckit-archive/files/*
}

has_temporary_file() {
	[ -n "$(find . -name '.pmckit-*')" ]
}

test_an_unfinished_output_is_private() {
	inputs 600
	mkfifo pipe
	pmcgraph - -r root -q -o result <pipe &
	exec 3>pipe
	await has_temporary_file
	has_mode 600 .pmckit-*
	cat log >&3
	exec 3>&-
	wait $!
}

test_recording_over_an_old_file_makes_it_private() {
	needs_perf_events
	umask 022
	echo old >real
	ln -s real log
	exec 3<real
	record true
	has_mode 600 real
	run 0 pmclog-print real
	echo old >expected
	is expected <&3 # a reader that had it open sees nothing new
	pmclog-record -O - -P cpu-clock true >redirected 2>err
	has_mode 600 redirected
}

test_recording_over_another_users_file() {
	needs_perf_events
	open_to_nobody
	echo old >log
	chmod 666 log
	run 73 env SUDO_UID=65534 SUDO_GID=65534 pmclog-record -O log true
	has err "log: belongs to another user"
	chown 65534 log
	record true
	has_mode 600 log
	expect -n "$(find log -user 0)"
}
