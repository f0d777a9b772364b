# shellcheck shell=sh
# The command lines of pmclog-stat, and where its outputs go.

test_a_log_alone_is_printed_whatever_is_selected() {
	two_cpus | mklog >log
	pmclog-print log >records
	has records 'callchain 1 0x100000 1 2 u'
	pmcstat -c 5 -i 5
	is out <records
	gzip <log | run 0 pmclog-stat -R - -o listing
	is out </dev/null
	is listing <records
}

test_o_takes_all_that_would_go_to_standard_output() {
	two_cpus | mklog >log
	pmcstat -G graph
	mv out statistics
	pmcstat -o both -G -
	is out </dev/null
	cat graph statistics | is both
	pmcstat -o same -G same
	is same <both
	pmcstat -G /dev/stdout
	is out <both
	pmcstat -G first -o rest -G second
	expect ! -e first
	is second <graph
	is rest <statistics
	pmcstat -q -G first -o rest
	is rest </dev/null
}

test_outputs_are_the_same_together_as_alone() {
	mkdir alone together
	two_cpus | mklog >log
	pmcstat -G alone/graph
	pmcstat -F alone/tree
	pmcstat -g -D alone
	pmcstat -gD together -Gtogether/graph -F together/tree
	diff -r alone together
}

test_the_last_root_is_tried_first() {
	mkdir -p other/bin
	objcopy --redefine-sym leaf_a=leaf_z "$ROOT/bin/pie" other/bin/pie
	two_cpus | mklog >log
	pmcstat -r other -G -
	has out leaf_z
	has out lib_inner
}

# More than a pipe holds comes first, so the reader has started. The pipe stays open.
test_an_interrupt_ends_a_pipe_and_its_samples_count() {
	printf '%s\n' "$(opening)" 'callchain pcs=0x10 count=50000' | mklog >log
	mkfifo pipe
	{
		cat log
		kill -INT "$(cat pid)"
		tail -c 80 log
		exec sleep 200
	} >pipe &
	# shellcheck disable=SC2016 # the inner shell expands it
	run 0 sh -c 'echo $$ >pid; exec pmclog-stat -R pipe -G -'
	kill $!
	has out '[50002 samples]'
	has err 'WARNING: pipe: was interrupted'
}

test_an_archive_needs_no_root() {
	two_cpus | mklog >log
	run 0 pmclog-archive log -r "$ROOT" -o log.tar.gz
	pmcstat -G - -F - -g -M -
	mv out expected
	mv cycles gmons
	run 0 pmclog-stat -R log.tar.gz -G - -F - -g -M -
	is out <expected
	diff -r gmons cycles
}

test_a_link_speaks_under_its_own_name() {
	ln -s "$BUILD/bin/pmclog-stat" pmcstat
	run 66 ./pmcstat -R absent -G -
	echo 'pmcstat: ERROR: absent: No such file or directory' | is err
}

# refused MESSAGE FLAG...
refused() {
	message=$1
	shift
	run 64 pmclog-stat "$@"
	has err "pmclog-stat: ERROR: $message"
}

test_a_wrong_command_line_is_explained() {
	refused 'name a log with -R' -G -
	refused '-R may be given only once' -R a -R b
	refused '-R needs a value' -R
	refused 'unknown option -y' -R log -y
	refused "-R cannot be used with a command, such as 'ls'" -R log ls
	refused '-S is for recording' -S cycles -R log
	refused '-t is for recording' -R log -t 1
	refused '-m and -a cannot be used with' -R log -m a -G b
	refused '-m and -a cannot be used with' -R log -g -a a
	refused '-D, -e and --gmon-symbols need -g' -R log -D .
	refused '-D, -e and --gmon-symbols need -g' -R log -e -G -
	refused "-D $DEMO: is not a directory" -R log -g -D "$DEMO"
	for value in 0 -1 x 3x nan; do
		refused '-z takes a depth' -R log -G - -z "$value"
		refused '-w takes a number of seconds' -R log -T -w "$value"
	done
	for value in x 1x ',' 3-1 65536; do
		refused '-c takes numbers' -R log -G - -c "$value"
	done
	refused '-f takes NAME=NUMBER' -R log -T -f threshold
}

test_a_line_that_records_is_not_parsed_further() {
	[ "$(uname -s)" != FreeBSD ] || skip_even_in_ci "here it would record"
	for line in '-S cycles -O log ls -R' '-w 0 -Pcycles -T' '-b -s cycles' -L; do
		# shellcheck disable=SC2086 # several words
		run 64 pmclog-stat $line
		has err 'record with pmclog-record'
	done
	expect ! -e log
}

test_outputs_spare_the_inputs() {
	two_cpus | mklog >log
	tar -cf root.tar -C "$ROOT" bin/pie
	cp "$ROOT/bin/pie" pie
	cksum log root.tar pie >before
	for flag in -G -F -m -a -M -o; do
		for file in log root.tar pie absent/file; do
			run 73 pmclog-stat -R log -r root.tar -T "$flag" "$file"
		done
	done
	cksum log root.tar pie | is before
	run 73 pmclog-stat -R log -g -D absent
	: >cycles
	run 73 pmclog-stat -R log -r "$ROOT" -g
	has err './cycles/pie.gmon: cannot create'
}

test_a_cut_log_is_ordinary_and_a_damaged_one_gives_the_rest() {
	printf '%s\n' "$(opening)" 'callchain pcs=0x10 count=3' | mklog >whole
	head -c 330 whole >log
	pmcstat -G -
	has err 'WARNING: log: the log ends inside a record at offset 296'
	has out '[2 samples]'
	damage whole 256
	run 65 pmclog-stat -R whole -G graph
	has err 'ERROR: whole: damaged: skipped 40 bytes at offset 256'
	has graph '[2 samples]'
	run 65 pmclog-stat -R "$ROOT/bin/pie" -G new
	expect ! -e new
}

test_a_log_with_no_samples_has_empty_outputs() {
	for story in "$(opening)" initialize; do
		echo "$story" | mklog >log
		pmcstat -G graph -F tree -g
		is graph </dev/null
		has tree fn=root
		echo 'CONVERSION STATISTICS:' | is out
	done
}
