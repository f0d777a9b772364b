# shellcheck shell=sh
# Several logs on pmcgraph's command line.

test_each_log_has_its_own_timeline() {
	leaves 1000 3 1 | mklog >log
	# The same pid at the same time, with another program at another address.
	mklog >other <<-END
		$(leaves 1000 0 0 | head -n 2)
		$(pie 1 /bin/pie-2m 0x4f00000)
		callchain flags=1 pid=1 pcs=walk,main count=2
		$(pie 2 /bin/pie 0x9000000)
		callchain flags=1 pid=2 pcs=leaf_a,main.4 count=4
	END
	printf '%s\n' 'main;leaf_a 7' 'main;leaf_b 1' 'main;walk 2' | stacks_are other
	graph other
	has out 'cycles: 10 samples over'
	has out 'in 2 logs'
}

test_logs_of_several_rates_are_summed_as_events() {
	leaves 1000 3 1 | mklog >log
	leaves 4000 1 2 | mklog >other
	printf '%s\n' 'main;leaf_a 7000' 'main;leaf_b 9000' | stacks_are other
	graph other
	has out 'cycles: 7 samples (weighted by rate, and counted as 16000 events)'
	graph other -f flame
	has out 'leaf_b (9000 events, 56.25%)'
}

test_weights_do_not_make_noise_look_like_proof() {
	leaves 1000000 3 0 | mklog >log
	leaves 2000000 3 1 | mklog >other
	leaves 1000000 500 500 | mklog >old
	graph other --base old --fail-above 1
}

test_what_cannot_be_weighted_is_said() {
	leaves 1000 3 0 | mklog >log
	leaves 0 0 2 | mklog >other
	printf '%s\n' 'main;leaf_a 3' 'main;leaf_b 2' | stacks_are other -q
	has err 'some logs do not record the sampling rate of cycles'
	cat other >>log
	printf '%s\n' 'main;leaf_a 3' 'main;leaf_b 2' | stacks_are -q
	has err 'some logs do not record the sampling rate of cycles'
}

test_joined_logs_give_what_they_give_apart() {
	leaves 1000 900 0 | mklog >one
	leaves 1000000 0 100 | mklog >two
	cat one two >log
	printf '%s\n' 'main;leaf_a 900000' 'main;leaf_b 100000000' | stacks_are
	for format in top tree flame callgrind dot pprof; do
		title=
		case $format in flame | callgrind | dot) title=--title=t ;; esac
		run 0 pmcgraph one two -r "$ROOT" -f $format $title -o apart.out
		graph -f $format $title -o joined.out
		cmp apart.out joined.out
	done
}

test_pmcstat_views_do_not_sum_two_rates_as_one() {
	{ leaves 1000 900 0 && leaves 1000000 0 100; } | mklog >log
	pmcstat -G -
	has out '[900 samples]'
	has out '[100 samples]'
	pmcstat -T
	has out 'Samples: 1000 (100.0%) , 0 unresolved'
	has out ' 99.1 pie        leaf_b'
}

test_the_rates_within_one_log_are_weighted() {
	# The counter is allocated again, or a second one counts the same event.
	for pmcid in 0 1; do
		mklog >log <<-END
			$(leaves 1000 9 0)
			pmcallocatedyn pmcid=$pmcid flags=0x80 rate=50000 text=cycles
			callchain flags=1 pid=1 pmcid=$pmcid pcs=leaf_b,main.4 count=2
		END
		printf '%s\n' 'main;leaf_a 9000' 'main;leaf_b 100000' | stacks_are
	done
}

test_more_events_than_can_be_counted_are_refused() {
	leaves 1 1 0 | mklog >log
	leaves 0x4000000000000000 2 0 | mklog >other
	run 65 pmcgraph log other -f folded
	is out </dev/null
}

test_events_are_matched_by_name_and_never_mixed() {
	two_events | mklog >log
	leaves 2000 0 0 1 | sed s/cycles/instructions/ | mklog >other
	printf '%s\n' 'main;leaf_a 50' 'main;leaf_b 300' 'main;parse 51' |
		stacks_are other -e instructions
	run 65 pmcgraph log other -f folded
	has err 'other: has no event cycles'
	graph other
	has out 'cycles: 800 samples, instructions: 401 samples'
}

test_numbered_events_of_unlike_machines_get_a_warning() {
	for type in 0x98 0x99; do
		printf '%s\n' "initialize cputype=$type" 'pmcallocate event=0x7777 rate=1' 'callchain pcs=1' |
			mklog >$type
	done
	run 0 pmcgraph 0x98 0x99 -q
	has err '0x99: is from a different CPU or release than the first log'
	run 0 pmcgraph 0x98 0x98 -q
	is err </dev/null
}

test_archives_bring_their_own_files() {
	leaves 1000 3 0 | mklog >log
	mkdir -p root/bin
	cp "$ROOT/bin/pie-2m" root/bin/pie
	mklog >other <<-END
		$(leaves 1000 0 0)
		$(symbols /bin/pie-2m 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a count=2
	END
	run 0 pmclog-archive log -r "$ROOT" -o one.tar
	run 0 pmclog-archive other -r root -o two.tar
	run 0 pmcgraph one.tar two.tar --rows 1
	has out '100.00%         5  100.00%         5  pie    leaf_a'
}

test_one_log_may_be_empty_of_samples_but_none_may_be_missing() {
	leaves 1000 3 0 | mklog >log
	leaves 1000 0 0 | mklog >other
	run 0 pmcgraph other log -r "$ROOT" -f folded
	echo 'main;leaf_a 3' | is out
	has err 'other: has no samples to show'
	run 66 pmcgraph log absent -o out.svg
	expect ! -e out.svg
	run 73 pmcgraph log other -o other
}

test_many_logs() {
	leaves 1000 3 1 | mklog >log
	# shellcheck disable=SC2046 # a word for each log
	printf '%s\n' 'main;leaf_a 900' 'main;leaf_b 300' | stacks_are $(yes log | head -n 299)
}
