# shellcheck shell=sh
# Tables by time and by several things, and comparisons of two spans.

# phases: 3 s with a sample each 10 ms. CPU 0 runs leaf_a for a second, is silent for one, and
# runs leaf_b for one. CPU 1 runs parse during the first.
phases() {
	mklog >log <<-END
		$(opening time=0 step=0)
		$(pie 1 /bin/pie 0x5000000)
		$(for time in $(seq 0 10000 990000); do
			echo "callchain flags=1 pid=1 time=$time pcs=leaf_a,compute.1,main.2"
			echo "callchain flags=1 pid=1 time=$time cpu=1 pcs=parse,main.1"
			echo "callchain flags=1 pid=1 time=2000000+$time pcs=leaf_b,compute.2,main.2"
		done)
		closelog time=3000000
	END
}

test_by_time_has_each_slice_in_order_even_if_empty() {
	phases
	graph --by time --step 1s
	rows_are <<-END
		66.67% 200 66.67% 200 0s to 1s
		0.00% 0 0.00% 0 1s to 2s
		33.33% 100 33.33% 100 2s to 3s
	END
	graph --by time
	expect "$(grep -c 's to ' out)" = 15
	matches out ' 40  0.8s to 1.0s$'
	graph --by time --from 2.5s --step 250ms
	printf '50.00%% 25 50.00%% 25 %s\n' '2.50s to 2.75s' '2.75s to 3.00s' | rows_are
	printf '%s\n' '0s to 2s;main;parse 100' '0s to 2s;main;compute;leaf_a 100' \
		'2s to 4s;main;compute;leaf_b 100' | stacks_are --split time --step 2 --no-inlines
}

test_a_wild_stamp_does_not_choose_the_step() {
	printf '%s\n' "$(opening time=0 step=10000)" 'callchain pcs=1 count=100' closelog \
		'callchain pcs=1 time=9000000000' | mklog >log
	graph --by time
	has out '0.9s to 1.0s'
}

test_by_a_list_has_a_row_for_each_combination() {
	phases
	graph --by cpu,function --no-inlines
	matches out ' image  cpu    function$'
	rows_are <<-END
		33.33% 100 33.33% 100 pie CPU 0 leaf_a
		33.33% 100 33.33% 100 pie CPU 0 leaf_b
		33.33% 100 33.33% 100 pie CPU 1 parse
		0.00% 0 66.67% 200 pie CPU 0 main
		0.00% 0 66.67% 200 pie CPU 0 compute
		0.00% 0 33.33% 100 pie CPU 1 main
	END
	graph --by time,cpu --step 2s
	printf '33.33%% 100 33.33%% 100 %s\n' '0s to 2s CPU 0' '0s to 2s CPU 1' '2s to 4s CPU 0' | rows_are
	run 64 pmcgraph log --by line,image
	run 64 pmcgraph log --step 1s
	has err '--step needs --by time'
}

test_the_base_may_be_another_span_of_the_same_log() {
	phases
	printf '%s\n' 'main;compute;leaf_a 50 0' 'main;parse 50 0' 'main;compute;leaf_b 0 100' |
		stacks_are --no-inlines --from 2s --base-to 0.5s
	cp log old
	printf '%s\n' 'main;compute;leaf_b 25 100' | stacks_are --no-inlines --from 1s --base old --base-from 2.75s
	run 64 pmcgraph - --base-to 1s
	has err 'standard input can be read only once'
}

test_trees_and_callers_compare() {
	phases
	graph --no-inlines --from 2s --base-to 1s -f tree
	rows_are <<-END
		0.00% 0 0.00% 0 +0.00~ 100.00% 100.00% +0.00~ main
		0.00% 0 0.00% 0 +0.00~ 50.00% 100.00% +50.00 |- compute
		0.00% 0 100.00% 100 +100.00 0.00% 100.00% +100.00 | |- leaf_b
		50.00% 100 0.00% 0 -50.00 50.00% 0.00% -50.00 | \`- leaf_a
		50.00% 100 0.00% 0 -50.00 50.00% 0.00% -50.00 \`- parse
	END
	graph --no-inlines --from 2s --base-to 1s --callers '^compute$'
	rows_are <<-END
		0.00% 0 0.00% 0 +0.00~ 50.00% 100.00% +50.00 compute in /bin/pie
		0.00% 0 0.00% 0 +0.00~ 50.00% 100.00% +50.00 main
		50.00% 100 0.00% 0 -50.00 50.00% 0.00% -50.00 |- leaf_a
		0.00% 0 100.00% 100 +100.00 0.00% 100.00% +100.00 \`- leaf_b
	END
}

test_lines_compare_only_within_one_build() {
	phases
	graph --from 2s --base-to 1s --annotate '^compute$'
	rows_are <<-END
		0.00% 0 0.00% 0 +0.00~ 50.00% 100.00% +50.00 compute in /bin/pie
		0.00% 0 0.00% 0 +0.00~ 50.00% 0.00% -50.00 27
		0.00% 0 0.00% 0 +0.00~ 0.00% 100.00% +100.00 28
	END
	cp -R "$ROOT" old
	graph --from 2s --base-to 1s --base-root old --annotate '^compute$'
	has out "the lines of the base's build"
	matches out '^ *-  *-  *0.00%  *0  *-  *- 100.00%  *-  *28$'
	expect "$(grep -c ' +50.00  compute in ' out)" = 2
}

test_kernel_or_user_frames_are_hidden() {
	server | mklog >log
	echo 'sys_read;copyout 1' | stacks_are --hide-user --pid 2
	has err '2 by --hide-user'
	printf '%s\n' 'main;parse;lib_work 1' 'main;parse;lib_work;lib_inner 2' | stacks_are --hide-kernel --pid 2
}

test_a_path_that_has_moved_is_told_from_a_new_function() {
	leaves 1000 100 0 | mklog >base
	{ leaves 1000 0 100 && echo 'callchain flags=1 pid=1 pcs=leaf_a,compute.1,main.2 count=100'; } | mklog >log
	graph --base base -o out.svg
	has out.svg 'new path: the base has this function under other callers'
	has out.svg 'vanished path: the function is still sampled under other callers'
	has out.svg 'new: the base does not have this function'
	has out.svg '>new or vanished path</text>'
}

test_a_page_is_the_same_for_any_jobs_and_wants_a_request_for_source() {
	run 0 pmcgraph "$TOP/testdata/stall.pmclog.xz" -r "$ROOT" -o one.html --jobs 1
	run 0 pmcgraph "$TOP/testdata/stall.pmclog.xz" -r "$ROOT" -o many.html --jobs 5
	cmp one.html many.html
	run 64 pmcgraph "$DEMO" -o out.html --source-dir .
	has err '--source-dir needs --with-source'
}
