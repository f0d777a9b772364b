# shellcheck shell=sh
# Logs that are large enough for every thread to have a share, and caches to fill.

# same_for_all_jobs COMMAND...: leaves the output in the file out.
same_for_all_jobs() {
	run 0 "$@" --jobs 1
	cat out err >one
	for jobs in 2 7; do
		run 0 "$@" --jobs $jobs
		cat out err | cmp one -
	done
}

test_no_command_depends_on_the_threads() {
	"$BUILD/tests/bench/biglog" build 60000 "$ROOT" /bin/pie >log
	for command in pmclog-print pmclog-json pmclog-info 'pmclog-filter --cpu 3 -o -' \
		"pmclog-stat -r $ROOT -G - -R" "pmcgraph -r $ROOT -f flame"; do
		# shellcheck disable=SC2086 # a word for each option
		same_for_all_jobs $command log
	done
	same_for_all_jobs pmcgraph log -r "$ROOT" -f folded --split process
	lacks out '[unknown'
	lacks out pie+
	awk '{ sum += $NF } END { print sum, (NR > 10000) }' out >sum
	echo 60000 1 | is sum
}

test_no_view_depends_on_the_threads() {
	"$BUILD/tests/bench/biglog" build 30000 "$ROOT" /bin/pie >log
	for view in 'pprof' 'callgrind' 'firefox' 'html' 'dot' 'top --by line' \
		'tree --split cpu' 'folded --lines'; do
		# shellcheck disable=SC2086 # a word for each option
		same_for_all_jobs pmcgraph log -r "$ROOT" -f $view
	done
}

# Each piece of 512 KiB is compressed apart, and eight at a time.
test_gzip_is_one_member_on_any_number_of_threads() {
	mklog >log <<-END
		$(opening)
		map_in pid=1 start=0x1000000 text=/$(printf 'absent%.0s' $(seq 20))
		callchain flags=1 pid=1 pcs=0x1000000,0x1000010 stride=1 count=40000
	END
	run 0 pmcgraph log -r "$ROOT" -o plain.folded
	[ "$(wc -c <plain.folded)" -gt 9000000 ]
	for jobs in 1 3; do
		run 0 pmcgraph log -r "$ROOT" --jobs $jobs -o $jobs.folded.gz
	done
	cmp 1.folded.gz 3.folded.gz
	gzip -dc 3.folded.gz | cmp - plain.folded
	tail -c 4 3.folded.gz >ours # the length of the last member
	gzip -1 <plain.folded | tail -c 4 | cmp - ours
}

test_chains_that_never_repeat_are_each_counted() {
	mklog >log <<-END
		$(opening)
		map_in pid=1 start=0x1000000 text=/absent
		callchain flags=1 pid=1 pcs=0x1000000,0x1000010 stride=1 count=100000
		callchain flags=1 pid=1 count=3
		callchain flags=1 pid=1 pcs=0x1000000,0x1000010 stride=2 count=50000
	END
	same_for_all_jobs pmcgraph log -r "$ROOT" -f folded
	sort out >stacks
	awk 'BEGIN {
		print "[unknown] 3"
		for (i = 0; i < 100000; i++)
			printf "absent+0x10;absent+0x%x %d\n", i, 2 - i % 2
	}' | sort | is stacks
}

test_stacks_are_the_same_on_any_number_of_threads() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,main count=60000
		$(pie 1 /bin/pie 0x6000000)
		callchain flags=1 pid=1 pcs=leaf_b,main count=50000
		callchain flags=1 pid=1 pcs=leaf_a+1,main count=40000
	END
	for jobs in 1 2 7; do
		printf '%s\n' 'main;leaf_a 100000' 'main;leaf_b 50000' |
			stacks_are --jobs "$jobs"
		run 0 pmcgraph log -r "$ROOT" --jobs "$jobs" -o "$jobs.svg"
		cmp 1.svg "$jobs.svg"
	done
}
