# shellcheck shell=sh
# The noise of a comparison, from runs and from slices of time.
. "$TOP/tests/comparing.sh"
. "$TOP/tests/readers.sh"

test_a_burst_in_one_log_is_noise() {
	# A warm-up with 6% of the samples, at the start and in the middle.
	window 1000 6000 4000 | mklog >old
	{ leaves 1000 0 0 600 && mixed 5640 3760; } | mklog >start
	{ window 1000 2820 1880 && leaves 1000 0 0 600 | tail -n 1 && mixed 2820 1880; } |
		mklog >middle
	for log in start middle; do
		gate 0 $log --base old
		has out 'nothing changed beyond the noise between slices of time'
		run 0 pmcgraph old --base $log -r "$ROOT" --fail-above 2
	done
	run 0 pmcgraph start --base old -r "$ROOT" -o out.svg
	expect "$(of parse rect/@fill)" = '#dcdcdc'
	# The same samples, all the time.
	window 1000 5640 3760 600 | mklog >log
	gate 1 log --base old
	has err 'parse: self from 0.00% to 6.00%'
}

test_a_log_whose_stamps_are_rough_is_sliced_in_file_order() {
	for burst in 0 600; do
		mklog >$burst <<-END
			initialize abi=3 cputype=0x98 step=0
			pmcallocate event=0x3c flags=0x80
			map_in pid=-1 start=0xffffffff80200000 text=kernel
			$(kernel | tail -n +2)
			callchain pcs=copyout count=$burst
			callchain pcs=cpu_idle count=$((10000 - burst))
		END
	done
	gate 0 600 --base 0
	has out '+6.00~'
}

# bursts SEED: leaf_a or leaf_b runs for 200 samples, by the toss of a coin.
bursts() {
	leaves 1000 0 0
	awk -v x="$1" 'BEGIN {
		for (i = 0; i < 50; i++) {
			x = (x * 75 + 74) % 65537
			print "callchain flags=1 pid=1 pcs=leaf_" (x > 32768 ? "a" : "b") ",main.4 count=200"
		}
	}'
}

test_a_workload_that_comes_in_bursts_does_not_differ_from_itself() {
	bursts 1 | mklog >old
	for seed in 2 3 4 5 6 7 8 9; do
		bursts $seed | mklog >log
		gate 0 log --base old
		has out 'nothing changed'
	done
}

test_phases_that_both_logs_have_hide_nothing() {
	leaves 1000 3000 3000 4000 | mklog >old
	leaves 1000 3000 3700 3300 | mklog >log
	gate 1 log --base old
	has err 'leaf_b: self from 30.00% to 37.00%'
}

test_the_rounds_of_a_whole_run_hide_nothing() {
	for count in 100 200; do
		{
			started 1000
			for _ in 1 2 3 4 5 6; do
				echo "callchain flags=1 pid=1 pmcid=0xfff20000 pcs=leaf_a,main.4 count=$count"
				echo "callchain flags=1 pid=1 pmcid=0xfff20000 pcs=leaf_b,main.4 count=400"
			done
			echo closelog
		} | mklog >$count
	done
	gate 1 200 --base 100
	has err 'leaf_a: self from 600 to 1200 samples'
}

# runs NAME COUNT...: a whole run for each count of leaf_a, joined in one file.
runs() {
	name=$1
	shift
	for count; do
		whole 1000 "$count" 2000 | mklog
	done >"$name"
}

test_several_runs_give_the_noise() {
	# The means are 4000 and 4600 each time.
	runs old 3000 4000 5000
	runs log 3500 4700 5600
	for measure in total share; do
		gate 0 log --base old --measure $measure
		has out 'changed beyond the noise between runs'
		lacks out 'function changed'
	done
	runs old 3950 4000 4050
	runs log 4550 4600 4650
	gate 1 log --base old
	has err 'leaf_a: self from 4000 to 4600 samples a run (+10.00%)'
}

test_a_lone_run_varies_as_the_other_side_does() {
	runs log 5200
	runs old 3000 4000 5000
	gate 0 log --base old
	runs old 3950 4000 4050
	gate 1 log --base old
}

test_two_unsteady_runs_still_show_a_threefold_slowdown() {
	runs old 3700 4300
	runs log 11000 13000
	gate 1 log --base old
}

test_more_runs_than_batches() {
	# shellcheck disable=SC2046 # a word for each run
	runs old $(seq 1 40)
	runs log 20 21
	gate 0 log --base old
	has out 'from 2020 to 2020 samples a run'
}

test_the_result_is_the_same_for_any_jobs() {
	{ window 1000 90000 50000 && leaves 1000 0 0 9000 | tail -n 1; } | mklog >log
	window 1000 80000 60000 | mklog >old
	graph --base old --jobs 1
	mv out one
	graph --base old --jobs 4
	is out <one
}
