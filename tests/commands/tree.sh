# shellcheck shell=sh
# The call tree, and --callers.

test_a_tree_is_indented_only_where_it_forks() {
	server | mklog >log
	graph -f tree --no-idle
	sed '1,/^  self%/d' out >rows
	is rows <<-'END'
		      .         .   51.61%        16  |- fork_exit
		 51.61%        16   51.61%        16  |  ithread_loop
		      .         .   48.39%        15  `- main
		      .         .   38.71%        12     |- compute
		 25.81%         8   25.81%         8     |  |- leaf_a
		      .         .   12.90%         4     |  `- mix
		      .         .   12.90%         4     |     scramble
		 12.90%         4   12.90%         4     |     leaf_b
		      .         .    9.68%         3     `- parse
		      .         .    9.68%         3        lib_work
		  6.45%         2    6.45%         2        |- lib_inner
		      .         .    3.23%         1        `- sys_read
		  3.23%         1    3.23%         1           copyout
	END
}

test_what_a_threshold_prunes_is_counted() {
	leaves 1 89 10 1 | mklog >log
	graph -f tree --threshold 10
	has out leaf_b
	lacks out parse
	tail -n 1 out >last
	matches last '^ *1.00%  *1 '
}

test_a_reversed_tree_has_self_at_its_roots() {
	leaves 1 3 1 | mklog >log
	graph -f tree --reverse
	rows_are <<-'END'
		75.00% 3 75.00% 3 |- leaf_a
		. . 75.00% 3 | main
		25.00% 1 25.00% 1 `- leaf_b
		. . 25.00% 1 main
	END
}

test_callers_and_callees_have_each_sample_once_under_recursion() {
	mklog >log <<-END
		$(opening)
		$(pie 1 /bin/pie 0x5000000)
		callchain flags=1 pid=1 pcs=leaf_a,walk.2,walk.1,main.3 count=5
		callchain flags=1 pid=1 pcs=walk,parse.1 count=3
		callchain flags=1 pid=1 pcs=leaf_a,compute.1 count=2
	END
	graph --callers '^walk$'
	tail -n +4 out >rows
	is rows <<-'END'
		 30.00%         3   80.00%         8  walk in /bin/pie
		                                      callers:
		      .         .   50.00%         5    |- walk
		      .         .   50.00%         5    |  main
		      .         .   30.00%         3    `- parse
		                                      callees:
		      .         .   50.00%         5    walk
		 50.00%         5   50.00%         5    leaf_a
	END
}

test_matches_come_by_weight_up_to_the_rows() {
	leaves 1 1 3 | mklog >log
	graph --callers leaf
	expect "$(grep -o 'leaf_. in' out | paste -s -d ' ' -)" = 'leaf_b in leaf_a in'
	graph --callers leaf --rows 1
	lacks out 'leaf_a in'
	has out '1 more'
}

test_a_function_with_no_samples_is_an_error() {
	leaves 1 1 3 | mklog >log
	run 65 pmcgraph log -r "$ROOT" --callers walk -o out.txt
	has err "--callers 'walk' matches no sampled function"
	expect ! -e out.txt
}
