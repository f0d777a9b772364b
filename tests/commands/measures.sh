# shellcheck shell=sh
# --measure, and which measure a comparison has by default.
. "$TOP/tests/comparing.sh"
. "$TOP/tests/readers.sh"

# leaf_a has 95%, so its share can grow by less than 5 points.
slowdown() {
	whole 1000 950 50 | mklog >old
	whole 1000 2850 50 | mklog >log
}

test_whole_runs_are_compared_by_total() {
	slowdown
	gate 1 log --base old
	has out "compared by total, as each log holds a command's whole run"
	has out 'the whole: +190.00%, from 1000 to 2900 samples'
	has err 'leaf_a: self from 950 to 2850 samples (+190.00%)'
	rows_are <<-END
		95.00% 950 285.00% 2850 +190.00 95.00% 285.00% +190.00 leaf_a
		0.00% 0 0.00% 0 +0.00~ 100.00% 290.00% +190.00 main
		5.00% 50 5.00% 50 +0.00~ 5.00% 5.00% +0.00~ leaf_b
	END
	gate 0 log --base old --measure share
	has out 'compared by share'
	has out 'the whole: +190.00%'
}

test_a_function_that_got_faster_makes_no_other_a_regression() {
	whole 1000 1000 1000 | mklog >old
	whole 1000 100 1000 | mklog >log
	gate 0 log --base old
	gate 1 log --base old --measure share
}

test_the_flame_graph_follows_the_measure() {
	whole 1000 500 250 250 | mklog >old
	whole 1000 1500 250 | mklog >log
	graph --base old -o out.svg
	has out.svg 'compared by total'
	has out.svg 'the whole: +75.00%'
	expect "$(of leaf_b rect/@fill)" = '#dcdcdc'
	expect "$(of leaf_a title | head -n 1)" = 'leaf_a (1500 samples, 85.71%; from 500 to 1500 samples, +100.00% of the base)'
	# What has vanished is drawn to the same scale.
	expect "$(of parse rect/@width)" = "$(of leaf_b rect/@width)"
}

test_totals_are_of_events_and_of_one_run() {
	whole 1000 800 200 | mklog >old
	whole 250 3200 800 | mklog >log
	gate 0 log --base old --base old --base old
	has out 'the whole: +0.00%, from 1000000 to 1000000 events a run'
	has out 'nothing changed'
	printf '%s\n' 'main;leaf_a 1600000 1600000' 'main;leaf_b 400000 400000' |
		stacks_are log --base old --base old --base old
	has err 'compared by total'
	# As many samples as before, and each stands for twice the events.
	whole 2000 800 200 | mklog >log
	gate 1 log --base old
	has out 'the whole: +100.00%'
}

test_joined_logs_are_runs() {
	whole 1000 800 200 | mklog >old
	cat old old old >log
	gate 0 log --base old
	has out 'from 1000 to 1000 samples a run'
	mv out joined
	gate 0 old old old --base old
	is out <joined
}

test_folded_counts_keep_their_sum_when_they_are_scaled() {
	whole 1000 1 1 1 | mklog >log
	whole 1000 1 0 0 | mklog >one
	whole 1000 0 1 0 | mklog >two
	whole 1000 0 0 1 | mklog >three
	graph -f folded --base one --base two --base three
	expect "$(awk '{ sum += $2 } END { print sum }' out)" = 1
	slowdown
	printf '%s\n' 'main;leaf_a 2755 2850' 'main;leaf_b 145 50' |
		stacks_are --base old --measure share
}

test_per_second_compares_logs_of_any_length() {
	# 4000 samples in 4 s, in 8 s at the same pace, and in 2 s.
	window 1000 3000 1000 | mklog >old
	window 1000 6000 2000 | mklog >log
	gate 0 log --base old --measure per-second
	has out 'compared per second'
	has out 'nothing changed'
	window 1000 3000 1000 | sed 's/^initialize.*/& step=500/' | mklog >log
	gate 0 log --base old
	has out 'the whole: +0.00%, from 4000 to 4000 samples; per second +100.00%'
	gate 1 log --base old --measure per-second
	has err 'leaf_a: self from 750 to 1499 samples a second'
	printf '%s\n' 'main;leaf_a 1500 3000' 'main;leaf_b 500 1000' |
		stacks_are --base old --measure per-second
}

test_growth_that_is_spread_over_all_fails_too() {
	for count in 10000 11000; do
		mklog >$count <<-END
			$(started 1000)
			callchain flags=1 pid=1 pmcid=0xfff20000 pcs=leaf_a count=$count
			callchain flags=1 pid=1 pmcid=0xfff20000 pcs=leaf_b count=$count
			closelog
		END
	done
	gate 1 11000 --base 10000
	has err 'the whole: total from 20000 to 22000 samples (+10.00%)'
}

# compared_by MEASURE SCRIPT [OPTION]...: for a log that sed has changed so.
compared_by() {
	whole 1000 95 5 | sed "$2" | mklog >log
	measure=$1
	shift 2
	graph --base old "$@"
	has out "compared by $measure"
}

test_a_part_of_a_run_is_compared_by_share() {
	slowdown
	noted="$(note system=Linux amd64 6.1)"
	compared_by total ''
	compared_by share '' --to 50ms
	compared_by share /closelog/d
	compared_by share s/0xfff20000/0/
	compared_by share 's/^closelog/pmcattach pid=9 text=\/bin\/pie\
&/'
	compared_by share 's/^closelog/dropnotify dropped=50\
&/'
	# pmclog-record logs the exit, unless -l has ended the recording.
	compared_by share "s/^closelog/$noted\\
&/"
	compared_by total "s/^closelog/$noted\\
sysexit pid=1\\
&/"
}

test_a_measure_that_the_logs_cannot_give_is_refused() {
	slowdown
	run 64 pmcgraph log --measure total
	run 64 pmcgraph log --base old --measure sum
	whole 0 950 50 | mklog >old
	graph --base old
	has out 'compared by share, as not every log gives its rate'
	gate 65 log --base old --measure total
	has err 'needs the sampling rate of cycles'
	whole 1000 950 50 | sed s/tsc_freq=1000000// | mklog >old
	gate 65 log --base old --measure per-second
	has err --tsc-freq
	gate 0 log --base old --measure per-second --tsc-freq 1000000
}
