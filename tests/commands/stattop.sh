# shellcheck shell=sh
# pmclog-stat -T as plain lines. tests/unit/live.c has it on a terminal.

# Starts the view on a pipe, which is descriptor 3.
watch() {
	mkfifo pipe
	timeout 120 pmclog-stat -R pipe -r "$ROOT" -T -w 0.05 >out 2>err &
	viewer=$!
	exec 3>pipe
}

# finish: ends the log, and leaves the rows of all drawings in the file rows.
finish() {
	exec 3>&-
	wait "$viewer"
	awk '/^ *[0-9]/ { print $1, $3 }' out >rows
}

test_a_file_is_drawn_once_with_its_counters_merged() {
	mklog >log <<-END
		$(two_cpus)
		pmcallocatedyn pmcid=1 event=0xc0 text=instructions
		callchain flags=1 pid=1 pmcid=1 pcs=main count=12
		callchain flags=1 pid=2 pcs=main count=4
	END
	pmcstat -T -q
	sed 's/$/|/' out >lines
	is lines <<-END
		# |
		PMC: [cycles] Samples: 20 (62.5%) , 4 unresolved|
		|
		%SAMP IMAGE      FUNCTION                       CALLERS|
		 68.8 pie        leaf_a                         walk:31.2 parse:25.0 compute:12.5|
		 25.0 pie        parse                          main|
		  6.2 libwork.so lib_inner                      lib_work|
		---|
	END
}

# top_is FLAG...
top_is() {
	pmcstat -T -q "$@"
	sed -n 's/^ *\([0-9]\)/\1/p' out | tr -s ' ' | sed 's/ $//' >rows
	is rows
}

test_flags_choose_the_rows() {
	two_cpus | mklog >log
	echo '68.8 pie leaf_a walk' | top_is -f threshold=30
	printf '%s\n' '68.8 pie leaf_a' '25.0 pie parse' | top_is -z 1 -f threshold=25
	printf '%s\n' '71.4 pie 0x1354 walk' '28.6 pie 0x135c compute' | top_is -i 10 -A -I
	printf '%s\n' '71.4 pie leaf_a+0x4 walk' '28.6 pie leaf_a+0xc compute' | top_is -i 10 -I
	pmcstat -T -q -c 9
	printf '%s\n' '# ' 'PMC: [cycles] Samples: 0 (0.0%) , 0 unresolved' '' --- | is out
}

test_a_name_is_demangled_and_keeps_its_offset() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/names 0x5000000)
		callchain flags=1 pid=1 pcs=0x5001480,0x5001484
	END
	echo '100.0 names demo::parser::next demo::parser::next' | top_is
	echo '100.0 names demo::parser::next+0' | top_is -I -z 1
}

# piped NAME ROOT STATUS
piped() {
	log=$TOP/testdata/cases/$1.pmclog
	run "$3" pmclog-stat -R "$log" -r "$TOP/testdata/roots/$2" -T -v
	mv out expected
	# shellcheck disable=SC2002 # it must be a pipe
	cat "$log" | run "$3" pmclog-stat -R - -r "$TOP/testdata/roots/$2" -T -v -w 1000
	has out 'Samples: '
	is out <expected
}

cases | while read -r case tree status; do
	report "$case is the same through a pipe" piped "$case" "$tree" "$status"
done

test_each_drawing_has_the_samples_since_the_last() {
	watch
	send "$(opening)
		$(pie 1 /bin/pie 0x5000000)
		map_in pid=1 start=0x70000000 text=/lib/absent.so
		callchain flags=1 pid=1 pcs=leaf_a,0x70000120"
	await grep -qF leaf_a out
	await grep -qF 'Cannot open' err
	send 'callchain flags=1 pid=1 pcs=leaf_b' closelog
	await grep -qF leaf_b out
	finish
	printf '%s\n' '100.0 leaf_a' '100.0 leaf_b' | is rows
	expect "$(grep -c '^# $' out) $(grep -c '' err)" = '1 1'
	grep -A 2 -e --- out | sed -n 1,3p | cut -c 1-4 >between
	printf '%s\n' --- '' PMC: | is between
	tail -n 2 out | xargs >statistics
	echo '#exec/elf 1 #samples/total 2' | is statistics
}

# The second drawing's one sample is too little to refuse the file by itself.
test_a_file_that_one_drawing_has_refused_stays_so() {
	watch
	send "$(opening)
		procexec pid=1 text=/bin/rebuilt-added
		callchain flags=1 pid=1 pcs=0x201040,0x201015
		callchain flags=1 pid=1 pcs=0x201070,0x201024"
	await grep -qF '2 unresolved' out
	send 'callchain flags=1 pid=1 pcs=0x201040'
	finish
	has out '1 unresolved'
	lacks out log_it
	has err "WARNING: $ROOT/bin/rebuilt-added is a stale build"
}

test_another_log_may_follow_a_closed_one_with_other_counters() {
	printf '%s\n' "$(two_cpus)" closelog | mklog >first
	mklog >second <<-END
		initialize cputype=0x98
		pmcallocate pmcid=5 event=0x6a
		pmcallocatedyn pmcid=0 event=0x3c text=cycles
		$(kernel)
		callchain pmcid=5 pcs=cpu_idle count=12
		callchain pcs=1 count=4
	END
	cat first second | run 0 pmclog-stat -R - -r "$ROOT" -T -w 1000
	has out 'PMC: [cycles] Samples: 20 (62.5%) , 4 unresolved'
	lacks out cpu_idle
	gzip <second | run 0 pmclog-stat -R - -T --event-name 0x6a=stalls
	has out 'PMC: [stalls] Samples: 12 '
	watch
	cat first >&3
	await grep -qF leaf_a out
	cat second >&3
	finish
	has out '#samples/total                           32'
}

test_a_sample_whose_process_never_shows_is_unresolved_in_the_end() {
	watch
	send "$(opening)
		callchain flags=1 pid=1 pcs=0x10"
	await grep -qF 'Samples: 1 (100.0%) , 1 unresolved' out
	finish
}

test_an_interrupt_ends_it_with_the_statistics() {
	two_cpus | mklog >log
	mkfifo pipe
	(
		cat log
		await grep -qF leaf_a out
		kill -INT "$(cat pid)"
		await grep -qF CONVERSION out
	) >pipe &
	# shellcheck disable=SC2016 # the inner shell expands them
	run 0 sh -c 'echo $$ >pid; exec pmclog-stat -R pipe -r "$0" -T -w 0.05' "$ROOT"
	wait $!
	has out '#samples/total                           16'
}

# It has more than a backlog holds, of samples and of processes.
test_a_long_pipe_loses_nothing() {
	{
		two_cpus
		for pid in $(seq 2 30001); do
			echo "procfork pid=1 child=$pid
				procexec pid=$pid dynaddr=0x5000000 text=/bin/pie
				callchain flags=1 pid=$pid pcs=leaf_b,main.1 count=30
				sysexit pid=$pid"
		done
		echo 'callchain flags=1 pid=1 pcs=lib_inner count=100000'
		echo 'callchain flags=1 pid=99999 pcs=1 count=500000'
		two_cpus
	} | mklog >log
	pmcstat -T
	has out 'Samples: 1500032 (100.0%) , 500000 unresolved'
	mv out expected
	gzip -1 <log | run 0 pmclog-stat -R - -r "$ROOT" -T -w 1000
	is out <expected
}

test_a_pipe_with_flaws_is_explained() {
	: | run 65 pmclog-stat -R - -T
	has err 'standard input: is empty'
	yes | run 65 pmclog-stat -R - -T -o new
	has err 'standard input: not a hwpmc log'
	expect ! -e new
	printf '%s\n' "$(opening)" 'callchain pcs=0x10 count=3' 'dropnotify dropped=7' |
		mklog >log
	head -c 330 log | run 0 pmclog-stat -R - -T
	has err 'the log ends inside a record at offset 296'
	gzip <log >log.gz
	head -c "$(($(wc -c <log.gz) - 4))" log.gz | run 65 pmclog-stat -R - -T
	has err 'the compressed data is cut short'
	damage log 256
	# shellcheck disable=SC2002 # it must be a pipe
	cat log | run 65 pmclog-stat -R - -T
	has err 'damaged at offset 256'
	has err 'the kernel dropped 7 samples'
	has out 'Samples: 2 '
}

test_beside_another_output_a_pipe_is_read_to_its_end() {
	two_cpus | mklog | run 0 pmclog-stat -R - -r "$ROOT" -T -G graph
	has err '-T is drawn only when the log ends'
	has out 'Samples: 16 '
	has graph leaf_a
}
