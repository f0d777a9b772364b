# shellcheck shell=sh
# The table of top functions.

recursion() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 time=500000 pcs=leaf_a,walk,walk,main count=5
		callchain flags=1 pid=1 pcs=walk,walk,main count=2
		callchain flags=1 pid=1 time=2000000 cpu=5 pcs=leaf_b,main
	END
}

test_recursion_counts_once_in_a_total() {
	recursion
	run 0 pmcgraph log -r "$ROOT"
	is out <<-END
		cycles: 8 samples over 1.50 s on 2 CPUs

		  self%      self   total%     total  image  function
		 62.50%         5   62.50%         5  pie    leaf_a
		 25.00%         2   87.50%         7  pie    walk
		 12.50%         1   12.50%         1  pie    leaf_b
		  0.00%         0  100.00%         8  pie    main
	END
}

test_rows_are_the_first_by_self_and_by_total_and_the_rest_add_up() {
	recursion
	run 0 pmcgraph log -r "$ROOT" --rows 1
	tail -n +4 out >rows
	is rows <<-END
		 62.50%         5   62.50%         5  pie    leaf_a
		  0.00%         0  100.00%         8  pie    main
		 37.50%         3        -         -  -      [2 more]
	END
}

test_with_no_clock_rate_there_are_no_seconds() {
	printf '%s\n' "$(opening tsc_freq=0)" 'callchain pcs=1 count=3' | mklog >log
	run 0 pmcgraph log
	has out 'cycles: 3 samples over 2000 ticks on 1 CPU'
}
